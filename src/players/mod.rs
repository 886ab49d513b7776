//! The players that keep nothing between turns, behind one interface.

use crate::frozen::Greedy;
use crate::rules::{Move, Position, State};
use crate::support::{Cpu, Rng};

/// One serves any number of games and threads.
pub trait Player: Send + Sync {
    /// A move for each of some positions of one size and variant, or `None` if its game is over.
    fn choose(&self, games: &mut [(Position, Rng)]) -> Vec<Option<Move>>;

    /// About how many positions it evaluates for one move.
    fn effort(&self) -> u32;
}

/// Uniform in each of the three phases.
pub struct Random;

impl Player for Random {
    fn choose(&self, games: &mut [(Position, Rng)]) -> Vec<Option<Move>> {
        let cpu = Cpu::current();
        games
            .iter_mut()
            .map(|(position, rng)| State::new(*position).random_move(cpu, rng))
            .collect()
    }

    fn effort(&self) -> u32 {
        0
    }
}

impl Player for Greedy {
    fn choose(&self, games: &mut [(Position, Rng)]) -> Vec<Option<Move>> {
        self.choose(games)
    }

    fn effort(&self) -> u32 {
        const USUAL_MOVES: u32 = 500;
        self.moves.min(USUAL_MOVES)
    }
}
