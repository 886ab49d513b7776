//! One thread of the engine.

use super::hints::{Choice, Hints};
use super::tree::{Edge, Finding, OPTIONS_AT_ONCE, Place, Status, Tree};
use crate::eval::{Evaluator, Rater, each_option};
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
    evaluator: &'e dyn Evaluator,
    rater: Rater<'e>,
    hints: &'e mut Hints,
    rng: Rng,
    edges: Vec<Edge>,
}

impl<'e> Worker<'e> {
    pub fn new(evaluator: &'e dyn Evaluator, hints: &'e mut Hints, seed: u64) -> Self {
        Self {
            evaluator,
            rater: Rater::new(evaluator),
            hints,
            rng: Rng::new(seed, 0),
            edges: Vec::new(),
        }
    }

    pub fn work(&mut self, shared: &Mutex<&mut Tree>, budget: Budget, nodes: &AtomicU64) {
        let mut trail = Vec::new();
        let mut tree = lock(shared);
        // Whatever the budget, it goes on until it knows a whole move.
        while !(tree.is_proven() || budget.is_spent(nodes.load(Relaxed)) && tree.has_move()) {
            let place = tree.descend(&mut trail, &mut self.edges);
            let best = tree.best_evaluation(trail[trail.len() - 1]);
            drop(tree);
            let finding = place.map(|place| self.examine(&place, trail.len() == 1, best));
            match &finding {
                Some(Finding::Options { rated, .. }) => _ = nodes.fetch_add(*rated as u64, Relaxed),
                Some(Finding::More(edges)) => _ = nodes.fetch_add(edges.len() as u64, Relaxed),
                Some(Finding::Proven { .. }) => _ = nodes.fetch_add(1, Relaxed),
                None => std::thread::yield_now(),
            }
            tree = lock(shared);
            if let Some(finding) = finding {
                tree.ascend(&trail, finding);
                let mut choice = Choice(tree.position.turn(), false);
                for node in trail[1..].iter().map(|&id| tree.node(id)) {
                    if node.status == Status::Open {
                        self.hints.learn(choice, node);
                    }
                    choice = choice.next();
                }
            }
        }
    }

    /// If some of its options were evaluated before, `best` is the best of those.
    fn examine(&mut self, place: &Place, at_root: bool, best: Option<f32>) -> Finding<'_> {
        let Place { position, path } = place;
        if let Some(best) = best {
            self.evaluate(place, self.edges.len(), best);
            return Finding::More(&self.edges);
        }
        if path.is_none()
            && !at_root
            && let Some(proof) = prove(position)
        {
            return Finding::Proven { wins: proof.winner == position.turn() };
        }
        let (choice, edges) = (Choice(position.turn(), path.is_some()), &mut self.edges);
        each_option(position, *path, |squares| {
            let score = (-self.hints.regret(choice, squares) * Edge::SCALE) as i16;
            edges.push(Edge { squares, raw: 0, score });
        });
        let all = at_root || path.is_none() && self.evaluator.needs_every_path(position);
        let rated = if all { edges.len() } else { edges.len().min(OPTIONS_AT_ONCE) };
        if rated < edges.len() {
            Edge::sort(edges);
        }
        self.evaluate(place, rated, -1.0);
        Edge::sort(&mut self.edges[..rated]);
        Finding::Options { edges: &self.edges, rated }
    }

    fn evaluate(&mut self, place: &Place, count: usize, best: f32) {
        let (Place { position, path }, edges) = (place, &mut self.edges[..count]);
        let values = self.rater.rate(position, *path, edges.iter().map(|edge| edge.squares));
        let best = values.iter().copied().fold(best, f32::max);
        for (edge, &value) in edges.iter_mut().zip(values) {
            let choice = Choice(position.turn(), path.is_some());
            let corrected = self.hints.weigh(choice, edge.squares, value, best);
            edge.raw = (value * Edge::SCALE) as i16;
            edge.score = (corrected * Edge::SCALE) as i16 + self.rng.below(JITTER) as i16;
        }
    }
}
