//! The potential of reward shaping.

use crate::regions::{Metric, nearer};
use crate::rules::Position;

/// The lead of the side to move in squares that it is nearer to by queen moves, as a share of the
/// board. Misère negates it.
pub fn lead(position: &Position) -> f32 {
    let [ours, theirs] = nearer(position, Metric::Queen).map(|squares| squares.len() as f32);
    let lead = if position.is_misere() { theirs - ours } else { ours - theirs };
    lead / position.geometry().area() as f32
}
