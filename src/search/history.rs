//! What one thread has learned of each action, from all the places in which it has met it.
//!
//! A turn changes little of the board. So an action that was good in one line tends to be good in
//! the next (its *history*), and one that the evaluation overrated tends to be overrated again (its
//! *correction history*).

use super::Parameters;
use super::node::Node;
use crate::eval::{HalfMove, SearchState};
use crate::rules::{Color, Geometry};

/// Who chooses, and whether it is an arrow. Each of the four has its own tables.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ply(Color, bool);

impl Ply {
    pub fn at(state: &SearchState) -> Self {
        Self(state.position.turn(), state.path.is_some())
    }

    /// That of the action which led here.
    pub fn before(state: &SearchState) -> Self {
        let Self(side, shooting) = Self::at(state);
        Self(if shooting { side } else { !side }, !shooting)
    }

    fn index(self) -> usize {
        2 * self.0 as usize + usize::from(self.1)
    }
}

#[derive(Debug)]
pub(super) struct HistoryTables {
    geometry: &'static Geometry,
    pub parameters: Parameters,
    /// From 0, for the best action or an unknown one, towards −1.
    history: Vec<f32>,
    /// By how much the search beat the evaluation: a weighted sum, and the sum of the weights.
    corrections: Vec<[f32; 2]>,
    /// The mean of that over all actions, for each ply and each doubling of the visits.
    usual: [[f32; 8]; 4],
}

impl HistoryTables {
    pub fn new(geometry: &'static Geometry, parameters: Parameters) -> Self {
        let size = 4 * geometry.pairs();
        let (history, corrections) = (vec![0.0; size], vec![[0.0; 2]; size]);
        Self { geometry, parameters, history, corrections, usual: Default::default() }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.history[..]) + size_of_val(&self.corrections[..])
    }

    /// Before each search.
    pub fn age(&mut self) {
        let decay = self.parameters.correction_turn_decay;
        // Numbers that decay for ever would become denormal, which is slow.
        for sum in self.corrections.as_flattened_mut() {
            *sum = if sum.abs() > 1e-6 { *sum * decay } else { 0.0 };
        }
    }

    #[inline(always)]
    fn index(&self, ply: Ply, [from, to]: HalfMove) -> usize {
        ply.index() * self.geometry.pairs() + self.geometry.pair(from, to)
    }

    #[inline(always)]
    pub fn history(&self, ply: Ply, half: HalfMove) -> f32 {
        self.history[self.index(ply, half)]
    }

    /// Notes an action's evaluation beside the best, and returns it corrected.
    #[inline]
    pub fn correct(&mut self, ply: Ply, half: HalfMove, value: f32, best: f32) -> f32 {
        let (index, gap, tuned) = (self.index(ply, half), best - value, &self.parameters);
        let latest = -(1e-4 + gap / (gap + tuned.history_gap * tuned.spread_at(best)));
        let history = &mut self.history[index];
        *history += (latest - *history) * if *history == 0.0 { 1.0 } else { tuned.history_rate };
        let [sum, weight] = self.corrections[index];
        let share = if ply.1 { tuned.arrow_correction } else { tuned.correction };
        let correction = share * sum / (weight + tuned.correction_prior);
        (value + correction * (1.0 - value * value)).clamp(-1.0, 1.0)
    }

    /// Notes what the search thinks of a node, if its visits have passed a power of two since `before`.
    #[inline]
    pub fn update(&mut self, ply: Ply, node: &Node, before: u32) {
        let visits = node.visits();
        if visits.leading_zeros() == before.leading_zeros() && !visits.is_power_of_two() {
            return;
        }
        let edge = node.edge.edge();
        let (evaluation, decay) = (edge.evaluation(), self.parameters.correction_decay);
        let error = (node.estimate() - evaluation) / self.parameters.spread_at(evaluation);
        let usual = &mut self.usual[ply.index()][visits.max(1).ilog2().min(7) as usize];
        *usual += 0.02 * (error - *usual);
        let (error, weight) = (error - *usual, (visits as f32).sqrt());
        let index = self.index(ply, edge.half);
        let [sum, total] = &mut self.corrections[index];
        (*sum, *total) = (decay * *sum + weight * error, decay * *total + weight);
    }
}
