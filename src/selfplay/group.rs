//! Games in step with each other, so that their leaves make one batch.

use super::Episode;
use crate::encoding::Planes;
use crate::rules::State;
use crate::search::mcts::{PolicyHead, SearchConfig, SelfPlaySearch, Tree};
use crate::support::{Cpu, Rng, Workers, vectorised};

/// Fewer games than this for each thread are not worth waking it.
pub const GAMES_PER_THREAD: usize = 64;

#[derive(Debug)]
pub struct Game {
    pub number: u64,
    pub episode: Episode,
    search: SelfPlaySearch,
    state: State,
    rng: Rng,
    /// Whether its search waits for the evaluation of a leaf.
    is_waiting: bool,
}

impl Game {
    pub fn new(number: u64, episode: Episode, config: SearchConfig, rng: Rng) -> Self {
        let state = State::new(*episode.history.end());
        let search = SelfPlaySearch::new(config, state);
        Self { number, episode, search, state, rng, is_waiting: false }
    }

    /// Plays on until the search needs an evaluation, or the game is over.
    #[inline(always)]
    fn advance(&mut self, cpu: Cpu, spare: &mut Tree) {
        while self.episode.winner.is_none() && !self.is_waiting {
            let (square, policy, value) = if let Some(square) = self.state.forced() {
                (square, &[][..], f32::NAN)
            } else if self.search.run(cpu, &mut self.rng) {
                let decision = self.search.decide(&mut self.rng);
                (decision.square, decision.policy, decision.value)
            } else {
                return self.is_waiting = true;
            };
            self.episode.play(cpu, &mut self.state, square, policy, value);
            self.search.play(square, self.state, spare);
        }
    }
}

#[derive(Debug, Default)]
pub struct Group {
    pub games: Vec<Game>,
    pub finished: Vec<Game>,
    /// Of each game's leaf, after [`Group::advance`].
    pub observations: Vec<u8>,
    /// The network's answers for the first games, before it.
    pub logits: Vec<f32>,
    pub values: Vec<f32>,
}

impl Group {
    /// Takes in the answers, plays every game on to its next leaf, and writes the observations.
    pub fn advance(&mut self, planes: Planes, head: PolicyHead, workers: &mut Workers) {
        let share = self.games.len().div_ceil(workers.size()).max(GAMES_PER_THREAD);
        let answer = |row: usize| {
            let value = self.values.get(row)?.clamp(-1.0, 1.0);
            Some((&self.logits[row * head.width()..][..head.width()], value))
        };
        workers.share(self.games.chunks_mut(share).enumerate(), |(chunk, games)| {
            let (mut spare, mut legal, mut logits) = (Tree::default(), Vec::new(), Vec::new());
            vectorised!(|cpu| for index in 0..games.len() {
                games.get(index + 2).inspect(|later| later.search.prefetch());
                let game = &mut games[index];
                if let Some((row, value)) = answer(chunk * share + index) {
                    legal.clear();
                    head.extract(game.search.leaf(), row, &mut legal);
                    head.for_squares(game.search.leaf(), &legal, false, &mut logits);
                    game.search.answer(&logits, value);
                    game.is_waiting = false;
                }
                game.advance(cpu, &mut spare);
            });
        });
        self.values.clear();
        self.finished.extend(self.games.extract_if(.., |game| game.episode.winner.is_some()));

        self.observations.resize(self.games.len() * planes.cells(), 0);
        let cells = self.observations.chunks_mut(share * planes.cells());
        workers.share(self.games.chunks(share).zip(cells), |(games, cells)| {
            planes.write_all(games.iter().map(|game| head.input(game.search.leaf())), cells);
        });
    }

    /// Both must have advanced.
    pub fn append(&mut self, other: &mut Self) {
        self.games.append(&mut other.games);
        self.finished.append(&mut other.finished);
        self.observations.append(&mut other.observations);
    }
}
