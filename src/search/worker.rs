//! One thread of the engine.

use super::history::{HistoryTables, Ply};
use super::tree::{Edge, Expansion, OPTIONS_AT_ONCE, Status, Tree};
use crate::eval::{HalfMove, SearchState, Session};
use crate::frozen::prove;
use crate::rules::Move;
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
pub(super) struct Worker<'a> {
    session: Box<dyn Session + 'a>,
    tables: &'a mut HistoryTables,
    rng: Rng,
    /// Whether positions are adjudicated before the end of the game.
    adjudicates: bool,
    /// If there are any, the root has no other moves.
    only: &'a [Move],
    edges: Vec<Edge>,
    options: Vec<HalfMove>,
    values: Vec<f32>,
}

impl<'a> Worker<'a> {
    pub fn new(
        session: Box<dyn Session + 'a>,
        tables: &'a mut HistoryTables,
        seed: u64,
        adjudicates: bool,
        only: &'a [Move],
    ) -> Self {
        let (rng, (edges, options, values)) = (Rng::new(seed, 0), Default::default());
        Self { session, tables, rng, adjudicates, only, edges, options, values }
    }

    pub fn work(&mut self, shared: &Mutex<&mut Tree>, budget: Budget, nodes: &AtomicU64) {
        let mut trail = Vec::new();
        let mut tree = lock(shared);
        // Whatever the budget, it goes on until it knows a whole move that is not refuted.
        while !(tree.is_proven() || budget.is_spent(nodes.load(Relaxed)) && tree.has_move()) {
            let place = tree.descend(&mut trail, &mut self.edges);
            let best = tree.best_evaluation(trail[trail.len() - 1]);
            drop(tree);
            let finding = place.map(|place| self.expand(&place, trail.len() - 1, best));
            match &finding {
                Some(Expansion::Options { rated, .. }) => {
                    _ = nodes.fetch_add(*rated as u64, Relaxed)
                }
                Some(Expansion::More(edges)) => _ = nodes.fetch_add(edges.len() as u64, Relaxed),
                Some(Expansion::Proven { .. }) => _ = nodes.fetch_add(1, Relaxed),
                None => std::thread::yield_now(),
            }
            tree = lock(shared);
            if let Some(finding) = finding {
                tree.ascend(&trail, finding);
                let mut ply = Ply::at(&SearchState::new(tree.position));
                for node in trail[1..].iter().map(|&id| tree.node(id)) {
                    if node.status == Status::Open {
                        self.tables.update(ply, node);
                    }
                    ply = ply.next();
                }
            }
        }
    }

    /// If some of its options were evaluated before, `best` is the best of those.
    fn expand(&mut self, place: &SearchState, depth: usize, best: Option<f32>) -> Expansion<'_> {
        let SearchState { position, path } = place;
        if let Some(best) = best {
            self.evaluate(place, self.edges.len(), best);
            return Expansion::More(&self.edges);
        }
        if path.is_none() && depth > 0 {
            let winner = if self.adjudicates {
                prove(position).map(|p| p.winner)
            } else {
                position.winner()
            };
            if let Some(winner) = winner {
                return Expansion::Proven { wins: winner == position.turn() };
            }
        }
        self.list_options(place, depth);
        let all = depth == 0 || path.is_none() && self.session.needs_every_path();
        let due = self.tables.parameters.options_due(path.is_some(), 1);
        let most = if all { usize::MAX } else { due.next_multiple_of(OPTIONS_AT_ONCE) };
        let rated = self.edges.len().min(most);
        if rated < self.edges.len() {
            self.order_options(place);
        }
        self.evaluate(place, rated, -1.0);
        Edge::sort(&mut self.edges[..rated]);
        Expansion::Options { edges: &self.edges, rated }
    }

    fn list_options(&mut self, place: &SearchState, depth: usize) {
        self.options.clear();
        place.each_action(|half| self.options.push(half));
        if depth < 2 && !self.only.is_empty() {
            self.options.retain(|&[from, to]| match place.path {
                Some([origin, _]) => self.only.contains(&[origin, from, to].into()),
                None => self.only.iter().any(|mv| [mv.origin, mv.destination] == [from, to]),
            });
        }
        self.edges.extend(self.options.iter().map(|&half| Edge { half, raw: 0, score: 0 }));
    }

    /// The likeliest first: by their history, and by the evaluator's priors if it has any.
    fn order_options(&mut self, place: &SearchState) {
        let (ply, guided) =
            (Ply::at(place), self.session.priors(place, &self.options, &mut self.values));
        for (index, edge) in self.edges.iter_mut().enumerate() {
            let history = self.tables.history(ply, edge.half);
            let score = if guided { 0.5 * (history + self.values[index]) } else { history };
            edge.score = (score * Edge::SCALE) as i16;
        }
        Edge::sort(&mut self.edges);
    }

    fn evaluate(&mut self, place: &SearchState, count: usize, best: f32) {
        let (edges, ply) = (&mut self.edges[..count], Ply::at(place));
        self.options.clear();
        self.options.extend(edges.iter().map(|edge| edge.half));
        self.session.evaluate_actions(place, &self.options, &mut self.values);
        let best = self.values.iter().copied().fold(best, f32::max);
        for (edge, &value) in edges.iter_mut().zip(&self.values) {
            let corrected = self.tables.correct(ply, edge.half, value, best);
            edge.raw = (value * Edge::SCALE) as i16;
            edge.score = (corrected * Edge::SCALE) as i16 + self.rng.below(JITTER) as i16;
        }
    }
}
