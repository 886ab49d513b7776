//! Reading the best moves out of a tree.

use super::tree::{Edge, Id, ROOT, Status, Tree};
use crate::rules::Move;
use std::cmp::Reverse;

/// A move, and the play that the search expects after it.
#[derive(Clone, Debug, PartialEq)]
pub struct Variation {
    pub moves: Vec<Move>,
    /// The expected result for the side to move, from −1 to 1.
    pub value: f32,
    pub proven: bool,
}

impl Variation {
    /// The value as users see it. Evaluations learn from short searches and random moves, so they
    /// underrate how surely the engine wins from a lead. `benches/strength.py scores` shows the fit.
    pub fn score(&self) -> f32 {
        const SHARPNESS: f32 = 1.55;
        const SUREST: f32 = 0.999;
        if self.proven {
            return self.value.signum();
        }
        libm::tanhf(SHARPNESS * libm::atanhf(self.value.clamp(-SUREST, SUREST)))
            .clamp(-SUREST, SUREST)
    }
}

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
    /// Whether the tree holds a whole move yet.
    pub fn has_move(&self) -> bool {
        self.children(ROOT)
            .any(|child| !matches!(self.node(child).status, Status::Leaf | Status::Busy))
    }

    /// The best move, then the others that it knows, roughly in order.
    pub fn variations(&self) -> impl Iterator<Item = Variation> {
        self.candidates(ROOT).map(|first| self.variation(first))
    }

    /// The first moves of the same, with the most searched in front.
    pub fn favourites(&self) -> Vec<Move> {
        let mut candidates: Vec<_> = self.candidates(ROOT).collect();
        if let Some(others) = candidates.get_mut(1..) {
            others.sort_by_key(|candidate| Reverse(candidate.merit));
        }
        candidates.into_iter().map(|candidate| candidate.mv).collect()
    }

    fn variation(&self, first: Candidate) -> Variation {
        let line = std::iter::successors(Some(first), |last| self.candidates(last.node?).next());
        let value = (f32::from(first.merit.score) / Edge::SCALE).clamp(-1.0, 1.0);
        Variation {
            moves: line.map(|step| step.mv).collect(),
            value,
            proven: first.merit.proof != 0,
        }
    }

    fn merit(&self, id: Id) -> Merit {
        let node = self.node(id);
        let proof = i8::from(node.status == Status::Won) - i8::from(node.status == Status::Lost);
        Merit { proof, visits: node.visits, score: (node.value * Edge::SCALE) as i16 }
    }

    /// The moves from a node between turns, by the merit of the amazon's move and then the arrow's.
    fn candidates(&self, id: Id) -> impl Iterator<Item = Candidate> {
        let mut halves: Vec<_> = self.children(id).collect();
        halves.sort_by_key(|&half| Reverse(self.merit(half)));
        halves.into_iter().flat_map(|half| {
            let [origin, destination] = self.node(half).edge.squares;
            let candidate = |[_, arrow]: [_; 2], merit, node| Candidate {
                merit,
                mv: Move { origin, destination, arrow },
                node,
            };
            let tried = self
                .children(half)
                .map(|id| candidate(self.node(id).edge.squares, self.merit(id), Some(id)));
            let untried = self.untried(half).iter().map(|edge| {
                candidate(edge.squares, Merit { proof: 0, visits: 0, score: edge.score }, None)
            });
            let mut all: Vec<_> = tried.chain(untried).collect();
            all.sort_by_key(|candidate| Reverse(candidate.merit));
            all
        })
    }
}
