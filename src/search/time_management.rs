//! Spending a Blitz clock.

use crate::rules::Position;

/// Kept back for each turn that may remain, for the time that passes outside the search.
const RESERVE_PER_TURN: f64 = 0.005;

/// The seconds to spend on this turn, with `left` on the clock.
///
/// Games are decided while the board is open, and the last turns need almost no thought. So the
/// time is spread over fewer turns than remain.
pub fn seconds_on_clock(position: &Position, left: f64, increment: f64) -> f64 {
    let turns = f64::from(position.empty().len().div_ceil(2));
    let spare = (left - RESERVE_PER_TURN * turns).max(0.0);
    (spare / (0.3 * turns + 2.0) + 0.8 * increment).min(spare / 3.0)
}
