//! What picks moves natively, behind one interface.

use crate::eval::Evaluator;
use crate::frozen::Classic;
use crate::rules::{Move, Position, State};
use crate::search::Engine;
use crate::support::{Budget, Cpu, Interrupted, Rng, Watch};
use std::sync::Arc;

/// `None` if the game is over.
pub type Choice = Result<Option<Move>, Interrupted>;

/// A player keeps nothing between turns, so one serves any number of games and threads.
pub trait Player: Send + Sync {
    fn choose(&self, position: &Position, rng: &mut Rng, watch: Watch) -> Choice;

    /// The threads that one choice keeps busy, or 0 if it takes no time to speak of.
    fn threads(&self) -> usize {
        1
    }
}

/// Uniform in each of the three phases.
pub struct Random;

impl Player for Random {
    fn choose(&self, position: &Position, rng: &mut Rng, _: Watch) -> Choice {
        Ok(State::new(*position).random_move(Cpu::current(), rng))
    }

    fn threads(&self) -> usize {
        0
    }
}

pub struct Greedy(pub Classic);

impl Player for Greedy {
    fn choose(&self, position: &Position, rng: &mut Rng, _: Watch) -> Choice {
        Ok(self.0.greedy(position, rng))
    }
}

pub struct Search {
    pub evaluator: Arc<dyn Evaluator>,
    pub nodes: Option<u64>,
    pub seconds: Option<f64>,
    pub threads: usize,
}

impl Player for Search {
    fn choose(&self, position: &Position, rng: &mut Rng, watch: Watch) -> Choice {
        let mut engine = Engine::new(Arc::clone(&self.evaluator), self.threads, rng.seed());
        let best = engine.best(position, Budget::new(self.nodes, self.seconds), watch)?;
        Ok(best.map(|line| line.moves[0]))
    }

    fn threads(&self) -> usize {
        self.threads
    }
}
