//! The potential of reward shaping.

use crate::regions::Nearer;
use crate::rules::Position;

/// The lead of the side to move in squares that it is nearer to by queen moves, as a share of the
/// board. Misère negates it.
#[inline(always)]
pub fn lead(position: &Position, nearer: &Nearer) -> f32 {
    let (ours, theirs) = (nearer.queen[0].len() as f32, nearer.queen[1].len() as f32);
    let lead = if position.is_misere() { theirs - ours } else { ours - theirs };
    lead / position.geometry().area() as f32
}
