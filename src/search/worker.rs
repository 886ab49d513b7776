//! One thread of the engine.

use super::tree::{Edge, Finding, Place, Tree};
use crate::eval::{Evaluator, Rater};
use crate::frozen::prove;
use crate::support::{Budget, Rng};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Added at random to each evaluation, out of [`Edge::SCALE`]. Enough for the seed to choose
/// among equal moves, and too little to cost strength.
const JITTER: u32 = 16;

fn lock<T>(tree: &Mutex<T>) -> MutexGuard<'_, T> {
    // The lock is held for far less time than it takes to wake a thread.
    for _ in 0..1000 {
        if let Ok(tree) = tree.try_lock() {
            return tree;
        }
        std::hint::spin_loop();
    }
    tree.lock().unwrap_or_else(PoisonError::into_inner)
}

/// It holds the tree only to walk it, and evaluates without.
pub(super) struct Worker<'e> {
    rater: Rater<'e>,
    rng: Rng,
    edges: Vec<Edge>,
}

impl<'e> Worker<'e> {
    pub fn new(evaluator: &'e dyn Evaluator, seed: u64) -> Self {
        Self { rater: Rater::new(evaluator), rng: Rng::new(seed, 0), edges: Vec::new() }
    }

    pub fn work(&mut self, shared: &Mutex<&mut Tree>, budget: Budget, nodes: &AtomicU64) {
        let mut trail = Vec::new();
        let mut tree = lock(shared);
        // Whatever the budget, it goes on until it knows a whole move.
        while !(tree.is_proven() || budget.is_spent(nodes.load(Relaxed)) && tree.has_move()) {
            let leaf = tree.descend(&mut trail);
            drop(tree);
            let finding = leaf.map(|place| self.examine(&place, trail.len() == 1));
            match &finding {
                Some(Finding::Options(edges)) => _ = nodes.fetch_add(edges.len() as u64, Relaxed),
                Some(Finding::Proven { .. }) => _ = nodes.fetch_add(1, Relaxed),
                None => std::thread::yield_now(),
            }
            tree = lock(shared);
            if let Some(finding) = finding {
                tree.ascend(&trail, finding);
            }
        }
    }

    fn examine(&mut self, place: &Place, at_root: bool) -> Finding<'_> {
        let position = &place.position;
        if place.path.is_none()
            && !at_root
            && let Some(proof) = prove(position)
        {
            return Finding::Proven { wins: proof.winner == position.turn() };
        }
        self.edges.clear();
        self.edges.extend(self.rater.options(position, place.path).map(|(squares, value)| Edge {
            squares,
            score: (value * Edge::SCALE) as i16 + self.rng.below(JITTER) as i16,
        }));
        // The whole key decides, so that the order does not depend on the sorting algorithm.
        self.edges.sort_unstable_by_key(|edge| {
            (-i32::from(edge.score) << 16)
                + (edge.squares[0].index() << 8 | edge.squares[1].index()) as i32
        });
        Finding::Options(&self.edges)
    }
}
