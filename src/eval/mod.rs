//! Evaluations: the expected result of a position, without search.

mod rater;

pub use rater::Rater;

use crate::frozen::{Classic, Placement};
use crate::rules::Position;

/// What the engine, the solver and the teachers are handed. Its values run from −1 to 1, are for
/// the side to move, and are exact where that side is stuck.
pub trait Evaluator: std::fmt::Debug + Send + Sync {
    /// Replaces `values` with one for each placement. The placements have the size and variant of
    /// `like`, and are all between turns or all before an arrow.
    fn rate(&self, like: &Position, placements: &[Placement], values: &mut Vec<f32>);

    fn evaluate(&self, position: &Position) -> f32 {
        let mut values = Vec::new();
        self.rate(position, &[Placement::of(position)], &mut values);
        values[0]
    }
}

impl Evaluator for Classic {
    fn rate(&self, like: &Position, placements: &[Placement], values: &mut Vec<f32>) {
        self.rate(like, placements, values);
    }
}
