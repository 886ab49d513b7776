//! Reading moves out of a network's tree.

use super::edge::Edge;
use super::tree::{ROOT, Tree};
use crate::rules::{Move, Square};
use crate::search::Variation;

/// Orders the actions of a node: by their proofs, then their visits, then their priors.
fn merit(edge: &Edge) -> (i8, u32, u32) {
    (edge.proof, edge.visits, edge.prior.to_bits())
}

impl Tree {
    /// The best action of a node that has been evaluated. Of equals it is the first.
    pub(super) fn best_edge(&self, id: usize) -> Option<&Edge> {
        self.edges(id).iter().min_by_key(|edge| std::cmp::Reverse(merit(edge)))
    }

    /// The best whole move from a node, which has already chosen some `squares`, and its own node.
    pub fn best_move(&self, mut id: usize, squares: &[Square]) -> Option<(Move, Option<usize>)> {
        let (mut squares, mut next) = (squares.to_vec(), Some(id));
        while squares.len() < 3 {
            id = next?;
            let edge = self.best_edge(id)?;
            squares.push(edge.square);
            next = (edge.child != 0).then_some(edge.child as usize);
        }
        Some((<[Square; 3]>::try_from(squares).ok()?.into(), next))
    }

    /// Up to `count` whole moves from the root, the most searched first.
    pub fn candidates(&self, count: usize) -> Vec<Move> {
        let below = |id| self.edges(id).iter().filter(|edge| edge.child != 0);
        let mut all = Vec::new();
        for origin in below(ROOT) {
            for destination in below(origin.child as usize) {
                all.extend(self.edges(destination.child as usize).iter().map(|arrow| {
                    let prior = origin.prior * destination.prior * arrow.prior;
                    let mv = Move::from([origin.square, destination.square, arrow.square]);
                    (mv, merit(&Edge { prior, ..*arrow }))
                }));
            }
        }
        all.sort_by_key(|&(_, merit)| std::cmp::Reverse(merit));
        all.into_iter().take(count).map(|(mv, _)| mv).collect()
    }

    /// Its visits are those of the tree. The value is that of the last of its nodes that has one.
    pub fn variation(&self, mv: Move) -> Variation {
        let (squares, mover) = (mv.squares(), self.node(ROOT).state.turn());
        let nodes = || (0..=3).rev().filter_map(|depth| self.find(&squares[..depth]));
        let mean = |id| self.mean(id) * f32::from(self.node(id).state.turn().sign(mover));
        let end = self.find(&squares);
        let winner = end.and_then(|id| self.node(id).winner);
        let value = winner.map(|winner| winner.sign(mover).into());
        let value = value.or(nodes().map(mean).find(|mean| !mean.is_nan())).unwrap_or(0.0);
        let later = std::iter::successors(Some((mv, end)), |&(_, id)| self.best_move(id?, &[]));
        let visits = end.map_or(0, |id| 1 + u64::from(self.visits(id)));
        Variation {
            moves: later.map(|(mv, _)| mv).collect(),
            value,
            proven: winner.is_some(),
            visits,
        }
    }
}
