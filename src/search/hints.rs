//! What one thread has learned of each option, from all the places in which it has met it.
//!
//! A turn changes little of the board, so an option that was good in one line tends to be good in
//! the next, and one that the evaluation overrated tends to be overrated again.

use super::tree::{Node, doubt};
use crate::rules::{Color, Geometry, Square};

/// The weight of the latest regret among all before it.
const REGRET_RATE: f32 = 0.3;
/// An option this far below the best has half the greatest regret.
const REGRET_SCALE: f32 = 0.1;
/// What is left of a surprise after each later one, and after a turn.
const FADING: [f32; 2] = [0.85, 0.3];
/// The weight of the belief that the evaluation is right.
const TRUST: f32 = 2.0;
/// How much of its surprises is added to an amazon's move, and to an arrow.
const CORRECTION: [f32; 2] = [1.0, 0.4];

/// Who chooses, and whether it is an arrow.
#[derive(Clone, Copy, Debug)]
pub(super) struct Choice(pub Color, pub bool);

impl Choice {
    fn index(self) -> usize {
        2 * self.0 as usize + usize::from(self.1)
    }

    pub fn next(self) -> Self {
        Self(if self.1 { !self.0 } else { self.0 }, !self.1)
    }
}

#[derive(Debug, Default)]
pub(super) struct Hints {
    area: usize,
    /// From 0, for the best option or an unknown one, towards 1.
    regrets: Vec<f32>,
    /// By how much the search beat the evaluation: a weighted sum, and the sum of the weights.
    surprises: Vec<[f32; 2]>,
    /// The mean surprise of all options, for each choice and each doubling of the visits.
    usual: [[f32; 8]; 4],
}

impl Hints {
    /// Before each search.
    pub fn age(&mut self, geometry: &Geometry) {
        let area = geometry.area();
        if area != self.area {
            let (regrets, surprises) =
                (vec![0.0; 4 * area * area], vec![[0.0; 2]; 4 * area * area]);
            *self = Self { area, regrets, surprises, ..Self::default() };
            return;
        }
        // Numbers that fade for ever would become denormal, which is slow.
        for sum in self.surprises.as_flattened_mut() {
            *sum = if sum.abs() > 1e-6 { *sum * FADING[1] } else { 0.0 };
        }
    }

    #[inline(always)]
    fn place(&self, choice: Choice, [from, to]: [Square; 2]) -> usize {
        (choice.index() * self.area + from.index()) * self.area + to.index()
    }

    #[inline(always)]
    pub fn regret(&self, choice: Choice, squares: [Square; 2]) -> f32 {
        self.regrets[self.place(choice, squares)]
    }

    /// Notes an option's evaluation beside the best, and returns it corrected.
    #[inline]
    pub fn weigh(&mut self, choice: Choice, squares: [Square; 2], value: f32, best: f32) -> f32 {
        let (place, gap) = (self.place(choice, squares), best - value);
        let regret = 1e-4 + gap / (gap + REGRET_SCALE * doubt(best));
        let known = &mut self.regrets[place];
        *known += (regret - *known) * if *known == 0.0 { 1.0 } else { REGRET_RATE };
        let [sum, weight] = self.surprises[place];
        let correction = CORRECTION[usize::from(choice.1)] * sum / (weight + TRUST);
        (value + correction * (1.0 - value * value)).clamp(-1.0, 1.0)
    }

    /// Notes what the search thinks of a node, each time that its visits have doubled.
    #[inline]
    pub fn learn(&mut self, choice: Choice, node: &Node) {
        if !node.visits.is_power_of_two() {
            return;
        }
        let evaluation = node.edge.evaluation();
        let surprise = (node.value - evaluation) / doubt(evaluation);
        let usual = &mut self.usual[choice.index()][node.visits.ilog2().min(7) as usize];
        *usual += 0.02 * (surprise - *usual);
        let (surprise, weight) = (surprise - *usual, (node.visits as f32).sqrt());
        let place = self.place(choice, node.edge.squares);
        let [sum, total] = &mut self.surprises[place];
        (*sum, *total) = (FADING[0] * *sum + weight * surprise, FADING[0] * *total + weight);
    }
}
