//! The frozen evaluation `classic`, as an [`Evaluator`].

use super::placements::Placements;
use super::{Evaluator, HalfMove, SearchState, Session};
use crate::frozen::Classic;
use crate::rules::Position;

struct ClassicSession<'a> {
    classic: &'a Classic,
    like: Position,
    placements: Placements,
}

impl Evaluator for Classic {
    fn session(&self, like: &Position) -> Box<dyn Session + '_> {
        Box::new(ClassicSession { classic: self, like: *like, placements: Placements::default() })
    }

    fn sharpness(&self) -> f32 {
        1.55
    }
}

impl Session for ClassicSession<'_> {
    fn evaluate(&mut self, positions: &[Position], values: &mut Vec<f32>) {
        self.classic.evaluate_actions(&self.like, self.placements.of(positions), values);
    }

    fn evaluate_actions(
        &mut self,
        state: &SearchState,
        actions: &[HalfMove],
        values: &mut Vec<f32>,
    ) {
        self.classic.evaluate_actions(&self.like, self.placements.after(state, actions), values);
        values.iter_mut().for_each(|value| *value = -*value);
    }
}
