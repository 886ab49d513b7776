//! How much a network may search for one move, and among which moves.

use super::Latency;
use crate::eval::Evaluator;
use crate::frozen::Classic;
use crate::rules::{Move, Position, Square};
use crate::support::Budget;
use std::time::Instant;

#[derive(Clone, Debug)]
pub struct Limits {
    /// With 0 there is no search. A search that has no other limit does not use the solver, and
    /// finds the same move whatever the cache holds.
    pub simulations: Option<u64>,
    /// Its nodes are the network's evaluations.
    pub budget: Budget,
    /// Whether the deadline holds even if the network has not chosen a whole move by then.
    pub strict: bool,
    /// The most leaves in one batch.
    pub leaves: usize,
    pub lines: usize,
    /// Legal moves. If there are any, no other is considered.
    pub only: Vec<Move>,
    /// Above 0, each square is drawn in proportion to p^(1 / temperature).
    pub temperature: f32,
}

impl Limits {
    pub fn is_deterministic(&self) -> bool {
        self.simulations.is_some()
            && self.budget.deadline.is_none()
            && self.budget.nodes == u64::MAX
    }

    /// Whether a move that may be played begins with these squares.
    pub fn allows(&self, squares: &[Square]) -> bool {
        self.only.is_empty() || self.only.iter().any(|mv| mv.squares().starts_with(squares))
    }

    /// The largest batch that the network can evaluate before the deadline.
    pub fn batch_in_time(&self, latency: &Latency) -> usize {
        let within =
            |end: Instant| latency.batch_within(end.saturating_duration_since(Instant::now()));
        self.budget.deadline.map_or(usize::MAX, within)
    }

    /// For a strict deadline: the best move by `classic` that begins with the `chosen` squares.
    pub fn fallback(&self, position: &Position, chosen: &[Square]) -> Move {
        let moves = Classic::shared().session(position).evaluate_moves(position).into_iter();
        let open =
            moves.filter(|(mv, _)| mv.squares().starts_with(chosen) && self.allows(&mv.squares()));
        open.max_by(|a, b| a.1.total_cmp(&b.1)).expect("a chosen square begins a move").0
    }
}
