//! Evaluations: the expected result of a position, without search.

mod file;
mod learned;
mod perceptron;
mod quantised;
mod rater;
mod shipped;

pub use file::{FEATURES_VERSION, FILE_VERSION, is_evaluation};
pub use learned::Learned;
pub use rater::{Rater, each_option};
pub use shipped::Shipped;

use crate::frozen::{Classic, FEATURES, Placement, measure};
use crate::regions::LANES;
use crate::rules::{Geometry, Position};
use crate::support::vectorised;

/// An evaluation that cannot be read, or cannot play some game.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct BadEvaluation(pub String);

/// What the engine, the solver and the teachers are handed. Its values run from −1 to 1, are for
/// the side to move, and are exact where that side is stuck.
pub trait Evaluator: std::fmt::Debug + Send + Sync {
    /// Whether it knows this variant. If not, its values mean nothing.
    fn check(&self, _position: &Position) -> Result<(), BadEvaluation> {
        Ok(())
    }

    /// Replaces `values` with one for each placement. They are either whole positions of the size
    /// and variant of `like`, or some amazons' moves from `like`, each before its arrow.
    fn rate(&self, like: &Position, placements: &[Placement], values: &mut Vec<f32>);

    /// The same for a search, which can bear an error in the third decimal.
    fn rate_quickly(&self, like: &Position, placements: &[Placement], values: &mut Vec<f32>) {
        self.rate(like, placements, values);
    }

    /// Whether it values the amazons' moves from a position only if it is given all of them.
    fn needs_every_path(&self, _position: &Position) -> bool {
        false
    }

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

/// Writes the first `width` features of each placement, row after row.
pub fn write_features(
    geometry: &Geometry,
    placements: &[Placement],
    width: usize,
    rows: &mut [f32],
) {
    vectorised!(|_| for (group, rows) in
        placements.chunks(LANES).zip(rows.chunks_mut(LANES * width))
    {
        let features: [_; FEATURES] = measure(geometry, group);
        for (lane, row) in rows.chunks_mut(width).take(LANES).enumerate() {
            row.iter_mut().zip(&features).for_each(|(cell, feature)| *cell = feature[lane]);
        }
    });
}
