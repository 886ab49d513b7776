//! Reading the best moves out of a tree.

use super::Variation;
use super::node::{Edge, Id, Status};
use super::tree::{ROOT, Tree};
use crate::eval::HalfMove;
use crate::rules::Move;
use std::cmp::Reverse;

/// How much a choice is to be preferred.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Merit {
    /// +1 if it is proven to win, and −1 if to lose.
    proof: i8,
    visits: u32,
    score: i16,
}

/// A whole move in the tree, and its node if it has one.
#[derive(Clone, Copy)]
struct Candidate {
    merit: Merit,
    mv: Move,
    node: Option<Id>,
}

impl Tree {
    /// Whether the tree holds a whole move that is not refuted.
    pub fn has_move(&self) -> bool {
        self.children(ROOT).any(|half| {
            self.node(half).status() == Status::Open
                && (self.untried(half).next().is_some()
                    || self.children(half).any(|id| self.node(id).status() != Status::Lost))
        })
    }

    /// It is proven only if the root is, so a refuted move is given only if all are. It has its
    /// share of the search's `nodes`.
    pub fn best_line(&self, nodes: u64) -> Option<Variation> {
        let first = self.best_move(ROOT)?;
        let line = std::iter::successors(Some(first), |last| self.best_move(last.node?));
        let share =
            f64::from(first.merit.visits.max(1)) / f64::from(self.node(ROOT).visits().max(1));
        Some(Variation {
            moves: line.map(|step| step.mv).collect(),
            value: (f32::from(first.merit.score) / Edge::SCALE).clamp(-1.0, 1.0),
            proven: self.is_proven(),
            visits: (share * nodes as f64) as u64,
        })
    }

    fn best_move(&self, id: Id) -> Option<Candidate> {
        let unrefuted = self.candidates(id).find(|candidate| candidate.merit.proof >= 0);
        unrefuted.or_else(|| self.candidates(id).next())
    }

    /// Each half of the root's turn that has a node, after the amazon's move if it is an arrow, with
    /// its value for the side to move.
    pub fn values(&self) -> Vec<(Option<HalfMove>, HalfMove, f32)> {
        let entry = |path, id| (path, self.node(id).edge.edge().half, self.node(id).value());
        let with_arrows = |half| {
            let path = Some(self.node(half).edge.edge().half);
            self.children(half).map(move |id| entry(path, id)).chain([entry(None, half)])
        };
        self.children(ROOT).flat_map(with_arrows).collect()
    }

    /// The best move, then the others that it knows, with the most searched in front.
    pub fn favourites(&self) -> Vec<Move> {
        let mut candidates: Vec<_> = self.candidates(ROOT).collect();
        if let Some(others) = candidates.get_mut(1..) {
            others.sort_by_key(|candidate| Reverse(candidate.merit));
        }
        candidates.into_iter().map(|candidate| candidate.mv).collect()
    }

    fn merit(&self, id: Id) -> Merit {
        let node = self.node(id);
        let proof =
            i8::from(node.status() == Status::Won) - i8::from(node.status() == Status::Lost);
        Merit { proof, visits: node.visits(), score: (node.value() * Edge::SCALE) as i16 }
    }

    /// The moves from a node between turns, by the merit of the amazon's move and then the arrow's.
    fn candidates(&self, id: Id) -> impl Iterator<Item = Candidate> {
        let mut halves: Vec<_> = self.children(id).collect();
        halves.sort_by_key(|&half| Reverse(self.merit(half)));
        halves.into_iter().flat_map(|half| {
            let [origin, destination] = self.node(half).edge.edge().half;
            let candidate = |[_, arrow]: [_; 2], merit, node| Candidate {
                merit,
                mv: Move { origin, destination, arrow },
                node,
            };
            let tried = self
                .children(half)
                .map(|id| candidate(self.node(id).edge.edge().half, self.merit(id), Some(id)));
            let untried = self.untried(half).map(|edge| {
                candidate(edge.half, Merit { proof: 0, visits: 0, score: edge.score }, None)
            });
            let mut all: Vec<_> = tried.chain(untried).collect();
            all.sort_by_key(|candidate| Reverse(candidate.merit));
            all
        })
    }
}
