//! The third stage of a step: scoring the games that end, and starting the next.

use super::boards::{Rival, Status};
use super::shard::Shard;
use super::{Autoreset, Config, FinishedGame, Opponent, OpponentKind, Request};
use crate::positions::Starts;
use crate::regions::Nearer;
use crate::rules::{Color, Game, History, State};
use crate::support::{Cpu, Rng};

impl Shard {
    pub fn seed(&mut self, board: usize, seed: u64, index: u64) {
        self.boards.rngs[board] = Rng::new(seed, 2 * index);
        self.boards.samplers[board] = Rng::new(seed, 2 * index + 1);
    }

    /// Starts a board's next game.
    pub fn restart(&mut self, config: &Config, starts: &Starts, board: usize) {
        let opening = starts.draw(&mut self.boards.rngs[board]);
        self.start(config, board, opening);
    }

    /// The random opponent opens at once, if it is to.
    pub fn start(&mut self, config: &Config, board: usize, opening: History) {
        let boards = &mut self.boards;
        boards.set_state(board, &State::new(*opening.end()));
        let rng = &mut boards.rngs[board];
        boards.statuses[board] = Status::Playing;
        boards.headers[board].actor =
            config.side.unwrap_or_else(|| Color::BOTH[rng.below(2) as usize]);
        if let Some(rival) = boards.rivals.get_mut(board) {
            *rival = Rival { seed: rng.seed(), member: None };
        }
        if let Some(record) = boards.records.get_mut(board) {
            *record = Some(Box::new(Game::new(opening)));
        }
        if let Some(control) = config.clock {
            boards.clocks[board] = control.start();
        }
        boards.potentials.get_mut(board).into_iter().for_each(|potential| *potential = 0.0);
        boards.steps.get_mut(board).into_iter().for_each(|steps| *steps = 0);
        if config.opponent == OpponentKind::Random {
            let discount = boards.headers[board].discount;
            self.reply_at_random(Cpu::current(), config, board);
            self.boards.headers[board].discount = discount;
        }
    }

    /// Scores the step, but for the shaping of games that go on, and restarts the boards that are due.
    pub fn score(&mut self, config: &Config, starts: &Starts) {
        if let Some(last) = config.last_step {
            self.boards.steps.iter_mut().for_each(|steps| *steps = steps.saturating_add(1));
            let steps = self.boards.steps.iter().enumerate();
            self.eventful
                .extend(steps.filter(|&(_, &steps)| steps >= last).map(|(board, _)| board));
        }
        self.eventful.sort_unstable();
        self.eventful.dedup();
        // A game that the opponent's first move ends adds its board again, for the next step to score.
        for index in 0..self.eventful.len() {
            let board = self.eventful[index];
            let is_due = match self.boards.statuses[board] {
                Status::Reported | Status::Truncated => {
                    self.boards.headers[board].discount = 0;
                    true
                }
                status => {
                    self.retire(config, board, status);
                    config.autoreset == Autoreset::SameStep
                }
            };
            if is_due {
                self.restart(config, starts, board);
            }
        }
    }

    /// A game that is still `Playing` is truncated.
    fn retire(&mut self, config: &Config, board: usize, status: Status) {
        let state = self.boards.state(&config.start, board);
        let outcome = if let Status::Ended(outcome) = status { Some(outcome) } else { None };
        match outcome {
            Some(outcome) => {
                let header = &mut self.boards.headers[board];
                let shaping = config.shaping.map(|s| s.weight * self.boards.potentials[board]);
                header.discount = 0;
                self.rewards[board] =
                    f32::from(header.actor.sign(outcome.winner)) - shaping.unwrap_or(0.0);
            }
            None => self.shape(config, board, &Nearer::of(state.pieces())),
        }
        let boards = &mut self.boards;
        let mut record =
            boards.records.get_mut(board).and_then(Option::take).filter(|_| config.record);
        if let Some(game) = &mut record {
            (game.winner, game.reason) = outcome.map(|end| (end.winner, end.reason)).unzip();
        }
        boards.statuses[board] =
            if outcome.is_some() { Status::Reported } else { Status::Truncated };
        let truncated = config.last_step.is_some_and(|last| boards.steps[board] >= last);
        let clocks = boards.clocks.get(board).copied().unwrap_or_default();
        let game = FinishedGame { state, outcome, truncated, clocks, record };
        self.finished.push((self.first + board, game));
    }

    /// Gives each new game its member of the pool, and its record the players' names.
    pub fn meet(&mut self, opponent: &dyn Opponent) {
        let boards = &mut self.boards;
        let games = boards.rivals.iter_mut().zip(&mut boards.records).zip(&boards.headers);
        for ((rival, record), header) in games.filter(|((rival, _), _)| rival.member.is_none()) {
            if let Some(((member, name), game)) = opponent.draw(rival.seed).zip(record.as_mut()) {
                rival.member = Some(member as u32);
                let named = |side: Color| {
                    let player = if side == header.actor { "learner" } else { name };
                    (side.to_string().to_lowercase(), player.to_string())
                };
                game.headers = Color::BOTH.map(named).into();
            }
        }
    }

    /// One for each board that waits for a batched opponent.
    pub fn requests(&self) -> impl Iterator<Item = Request<'_>> {
        (0..self.boards.len()).filter(|&board| self.awaits_opponent(board)).filter_map(|board| {
            let Rival { seed, member } = self.boards.rivals[board];
            let (history, member) =
                (&self.boards.records[board].as_ref()?.history, member.unwrap_or(0));
            Some(Request { board: self.first + board, history, seed, member: member as usize })
        })
    }
}
