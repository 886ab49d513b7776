//! The frozen evaluation `classic`, as an [`Evaluator`].

use super::placements::Placements;
use super::{Evaluator, Half, Place, Session};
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
        self.classic.rate(&self.like, self.placements.of(positions), values);
    }

    fn rate(&mut self, place: &Place, options: &[Half], values: &mut Vec<f32>) {
        self.classic.rate(&self.like, self.placements.after(place, options), values);
        values.iter_mut().for_each(|value| *value = -*value);
    }
}
