//! The default evaluation: the better of two, by the size of the board.

use super::{BadEvaluation, Evaluator, Learned};
use crate::frozen::{Classic, Placement};
use crate::rules::Position;

/// What was learned on the standard board loses to `classic` on the smaller ones.
#[derive(Debug)]
pub struct Shipped {
    pub standard: Learned,
    pub others: Classic,
}

impl Shipped {
    fn suiting(&self, position: &Position) -> &dyn Evaluator {
        let geometry = position.geometry();
        if (geometry.width(), geometry.height()) == (10, 10) {
            &self.standard
        } else {
            &self.others
        }
    }
}

impl Evaluator for Shipped {
    fn check(&self, position: &Position) -> Result<(), BadEvaluation> {
        self.suiting(position).check(position)
    }

    fn rate(&self, like: &Position, placements: &[Placement], values: &mut Vec<f32>) {
        self.suiting(like).rate(like, placements, values);
    }

    fn rate_quickly(&self, like: &Position, placements: &[Placement], values: &mut Vec<f32>) {
        self.suiting(like).rate_quickly(like, placements, values);
    }

    fn needs_every_path(&self, position: &Position) -> bool {
        self.suiting(position).needs_every_path(position)
    }
}
