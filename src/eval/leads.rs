//! The session of a learned evaluation, whose network gives a lead in squares.

use super::placements::Placements;
use super::{HalfMove, SearchState, Session};
use crate::frozen::{Placement, expected_result};
use crate::rules::Position;

/// Without a network for arrows, the gap between two amazons' moves is believed only in part. In
/// games against `classic`, this share scored 44%, and the whole gap 32%.
const TRUST_BEFORE_ARROW: f32 = 0.4;

/// What a network says of a placement, for the side that moves next.
#[derive(Clone, Copy)]
pub(super) struct Estimate {
    pub lead: f32,
    pub contested: f32,
    pub stuck: bool,
}

impl Estimate {
    #[inline(always)]
    pub fn value(&self) -> f32 {
        // Huge weights can overflow, and a search cannot order NaN.
        expected_result(if self.lead.abs() < 1e9 { self.lead } else { 0.0 }, self.contested)
    }
}

/// A network, with room to run it.
pub(super) trait Runner {
    /// Whether it has learned the value of an amazon's move whose arrow is still to be shot.
    fn knows_arrows(&self) -> bool;

    /// Adds an estimate of each placement. They are all between turns, or all before an arrow. For a
    /// search they may be less exact.
    fn estimate(&mut self, placements: &[Placement], for_search: bool, into: &mut Vec<Estimate>);
}

pub(super) struct LeadSession<R> {
    runner: R,
    /// The value of a position in which the side to move is stuck.
    stuck: f32,
    placements: Placements,
    estimates: Vec<Estimate>,
}

impl<R: Runner> LeadSession<R> {
    pub fn new(runner: R, like: &Position) -> Self {
        let stuck = like.turn().sign(like.winner_if_stuck()).into();
        Self { runner, stuck, placements: Placements::default(), estimates: Vec::new() }
    }

    /// Replaces `values` with those of the estimates, times `sign`.
    fn write(&mut self, sign: f32, values: &mut Vec<f32>) {
        let stuck = self.stuck;
        let value = |one: &Estimate| {
            let value = one.value();
            sign * if one.stuck { stuck } else { value }
        };
        values.clear();
        values.extend(self.estimates.iter().map(value));
        self.estimates.clear();
    }
}

impl<R: Runner> Session for LeadSession<R> {
    fn evaluate(&mut self, positions: &[Position], values: &mut Vec<f32>) {
        self.runner.estimate(self.placements.of(positions), false, &mut self.estimates);
        self.write(1.0, values);
    }

    fn evaluate_actions(
        &mut self,
        state: &SearchState,
        actions: &[HalfMove],
        values: &mut Vec<f32>,
    ) {
        self.runner.estimate(self.placements.after(state, actions), true, &mut self.estimates);
        if state.path.is_none() && self.needs_every_path() {
            // These look worse than they are for want of an arrow. The best of them must be worth
            // what the position itself is, and the others follow it.
            let best = self.estimates.iter().map(|one| one.lead).fold(f32::INFINITY, f32::min);
            self.runner.estimate(&[Placement::of(&state.position)], true, &mut self.estimates);
            let before = self.estimates.pop().map_or(0.0, |own| own.lead);
            for Estimate { lead, .. } in &mut self.estimates {
                *lead = TRUST_BEFORE_ARROW * (*lead - best) - before;
            }
        }
        self.write(-1.0, values);
    }

    fn needs_every_path(&self) -> bool {
        !self.runner.knows_arrows()
    }
}
