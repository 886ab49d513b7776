//! Who won a game whose record may not say.

use crate::frozen::prove;
use crate::rules::{Color, Game};
use crate::solver::{Solver, is_within_reach};
use crate::support::{Budget, Interrupted, Watch};

/// These prove the engine's games that stop once no region is shared, and four in five of those
/// that stop four turns sooner, in about 50 µs each. Ten times the nodes prove 1% more.
const NODES: u64 = 1000;
const MOST_SHARED_SQUARES: f32 = 16.0;

/// The stated winner, or else the side that is proven to win from the last position.
pub(super) fn winner(game: &Game, watch: Watch) -> Result<Option<Color>, Interrupted> {
    let end = game.history.end();
    let known = game.winner.or_else(|| prove(end).map(|proof| proof.winner));
    if known.is_some() || !is_within_reach(end, MOST_SHARED_SQUARES) {
        return Ok(known);
    }
    // A solver that had seen other games would prove more or less, depending on which.
    let budget = Budget::new(Some(NODES), None);
    let found = Solver::new(1).solve(end, budget, &0.into(), watch)?;
    Ok(found.map(|solution| solution.winner))
}
