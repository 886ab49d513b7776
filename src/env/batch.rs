//! Many boards, stepped in one call.

use super::chunk::{Chunk, FinishedGames, first_refusal};
use super::opponent::answer;
use super::{Config, EnvError, Failure, FinishedGame, Opponent, Outputs, Report, Slot};
use crate::encoding::Cell;
use crate::rules::{Game, Position};
use crate::support::{Cpu, Workers, vectorised};
use std::sync::atomic::{AtomicUsize, Ordering};

/// Far above any real use, and low enough that a mistaken count fails at once.
const MOST_BOARDS: usize = 1 << 22;

/// The output bytes that make a thread worth waking. Found with `amazons bench`: below this, a
/// second thread that has gone to sleep costs more than it saves.
const BYTES_PER_THREAD: usize = 1_500_000;

#[derive(Debug)]
pub struct Batch {
    pub(super) config: Config,
    pub(super) slots: Vec<Slot>,
    pub(super) games: Vec<Game>,
    pub(super) started: bool,
    reports: Vec<Report>,
    /// One list for each chunk.
    finished: Vec<FinishedGames>,
    workers: Workers,
}

impl Batch {
    pub fn new(config: Config, count: usize, threads: usize) -> Result<Self, EnvError> {
        config.adopt_start(&config.start)?;
        if !(1..=MOST_BOARDS).contains(&count) {
            return Err(EnvError::Count { count, limit: MOST_BOARDS });
        }
        let mut slots = Vec::new();
        slots.try_reserve_exact(count).map_err(|_| EnvError::Memory(count))?;
        slots.resize(count, Slot::new(&config));
        let bytes = count * (config.planes.cells() + config.actions.size());
        let chunks = (bytes / BYTES_PER_THREAD).clamp(1, threads.clamp(1, count));
        Ok(Self {
            config,
            slots,
            games: Vec::new(),
            started: false,
            reports: vec![Report::QUIET; count],
            finished: vec![FinishedGames::new(); chunks],
            workers: Workers::new(chunks),
        })
    }

    pub fn config(&self) -> &Config {
        &self.config
    }

    pub fn slots(&self) -> &[Slot] {
        &self.slots
    }

    /// What the last call said of each board.
    pub fn reports(&self) -> &[Report] {
        &self.reports
    }

    /// The boards whose games the last step ended.
    pub fn finals(&self) -> impl Iterator<Item = (usize, &FinishedGame)> {
        self.finished.iter().flatten().map(|(board, game)| (*board, game))
    }

    /// Hands over the recorded games, in the order in which they ended.
    pub fn take_games(&mut self) -> Vec<Game> {
        std::mem::take(&mut self.games)
    }

    /// Starts new games on the `chosen` boards, or on all. Without a seed, streams run on.
    pub fn reset<T: Cell>(
        &mut self,
        seed: Option<u64>,
        start: Option<&Position>,
        chosen: Option<&[bool]>,
        opponent: Option<&mut dyn Opponent>,
        outputs: Outputs<T>,
    ) -> Result<(), EnvError> {
        let start = self.config.adopt_start(start.unwrap_or(&self.config.start))?;
        if let Some(chosen) = chosen {
            self.check_length("reset_mask entries", chosen.len())?;
            self.check_started()?;
        }
        for (board, slot) in self.slots.iter_mut().enumerate() {
            if chosen.is_none_or(|chosen| chosen[board]) {
                seed.inspect(|&seed| slot.seed(seed, board as u64));
                slot.restart(&self.config, start);
                slot.reply_at_random(Cpu::current(), &self.config);
            }
        }
        self.started = true;
        self.finished.iter_mut().for_each(Vec::clear);
        self.reports.fill(Report::QUIET);
        if let Some(opponent) = opponent {
            self.consult(opponent)?;
        }
        self.show_after(outputs, |_, _| ());
        Ok(())
    }

    /// Plays one action on every board, or none at all if any is refused. With a clock, `costs`
    /// are the seconds that each action took.
    pub fn step<T: Cell>(
        &mut self,
        actions: &[i64],
        costs: Option<&[f64]>,
        opponent: Option<&mut dyn Opponent>,
        outputs: Outputs<T>,
    ) -> Result<(), EnvError> {
        self.check_started()?;
        self.check_costs(costs)?;
        self.check_actions(actions)?;
        self.finished.iter_mut().for_each(Vec::clear);
        if let Some(opponent) = opponent {
            self.advance_in_stages(actions, costs, opponent)?;
            self.show_after(outputs, |_, _| ());
        } else {
            self.show_after(outputs, |chunk, config| chunk.advance(config, actions, costs));
            self.collect_games();
        }
        Ok(())
    }

    /// A batched opponent sees all its boards together, so each stage covers the whole batch.
    fn advance_in_stages(
        &mut self,
        actions: &[i64],
        costs: Option<&[f64]>,
        opponent: &mut dyn Opponent,
    ) -> Result<(), EnvError> {
        for (board, slot) in self.slots.iter_mut().enumerate() {
            slot.act(Cpu::current(), &self.config, actions[board], costs.map(|c| c[board]));
        }
        self.consult(opponent)?;
        for (board, (slot, report)) in self.slots.iter_mut().zip(&mut self.reports).enumerate() {
            slot.score(&self.config, report, |game| self.finished[0].push((board, game)));
        }
        self.collect_games();
        self.consult(opponent)
    }

    fn consult(&mut self, opponent: &mut dyn Opponent) -> Result<(), EnvError> {
        let answered = answer(&self.config, &mut self.slots, opponent);
        self.started = answered.is_ok();
        Ok(answered?)
    }

    fn collect_games(&mut self) {
        let records = self.finished.iter_mut().flatten().filter_map(|(_, r)| r.record.take());
        self.games.extend(records.map(|game| *game));
    }

    /// Draws a legal action for every board.
    pub fn sample(&mut self, actions: &mut [i64]) -> Result<(), EnvError> {
        self.check_started()?;
        vectorised!(|cpu| {
            for (slot, action) in self.slots.iter_mut().zip(actions) {
                *action = slot.sample(cpu, &self.config) as i64;
            }
        },);
        Ok(())
    }

    /// Writes the masks of the last call again.
    pub fn write_masks(&self, masks: &mut [u8]) -> Result<(), EnvError> {
        self.check_started()?;
        let size = self.config.actions.size();
        vectorised!(|cpu| {
            for (board, slot) in self.slots.iter().enumerate() {
                slot.write_mask(cpu, &self.config, &mut masks[board * size..]);
            }
        },);
        Ok(())
    }

    fn chunk_length(&self) -> usize {
        self.slots.len().div_ceil(self.workers.size())
    }

    /// Each thread does `work` on its chunk, and then writes that chunk's outputs.
    fn show_after<T: Cell>(
        &mut self,
        outputs: Outputs<T>,
        work: impl Fn(&mut Chunk, &Config) + Sync,
    ) {
        let (length, config) = (self.chunk_length(), &self.config);
        let observations = outputs.observations.chunks_mut(length * config.planes.cells());
        let masks = outputs.masks.chunks_mut(length * config.actions.size());
        let boards = self.slots.chunks_mut(length).zip(self.reports.chunks_mut(length));
        let chunks = boards.zip(observations.zip(masks)).zip(&mut self.finished).enumerate().map(
            |(index, (((slots, reports), (observations, masks)), finished))| {
                let chunk = Chunk { first: index * length, slots, reports, finished };
                (chunk, Outputs { observations, masks })
            },
        );
        self.workers.share(chunks, |(mut chunk, outputs)| {
            work(&mut chunk, config);
            chunk.show(config, outputs);
        });
    }

    fn check_started(&self) -> Result<(), EnvError> {
        if self.started { Ok(()) } else { Err(EnvError::NotStarted) }
    }

    fn check_length(&self, what: &'static str, given: usize) -> Result<(), EnvError> {
        let expected = self.slots.len();
        if given == expected { Ok(()) } else { Err(EnvError::Length { what, expected, given }) }
    }

    fn check_costs(&self, costs: Option<&[f64]>) -> Result<(), EnvError> {
        let Some(costs) = costs else { return Ok(()) };
        self.check_length("costs", costs.len())?;
        match costs.iter().position(|cost| !(cost.is_finite() && *cost >= 0.0)) {
            Some(board) => Err(EnvError::Board { board, failure: Failure::Cost(costs[board]) }),
            None => Ok(()),
        }
    }

    /// Each thread checks the boards that it will step, which keeps them in its own cache.
    fn check_actions(&mut self, actions: &[i64]) -> Result<(), EnvError> {
        self.check_length("actions", actions.len())?;
        let (length, config) = (self.chunk_length(), &self.config);
        let refused = AtomicUsize::new(usize::MAX);
        let chunks = self.slots.chunks(length).zip(actions.chunks(length)).enumerate();
        self.workers.share(chunks, |(chunk, (slots, actions))| {
            if let Some(index) = first_refusal(config, slots, actions) {
                refused.fetch_min(chunk * length + index, Ordering::Relaxed);
            }
        });
        let board = refused.into_inner();
        match self.slots.get(board) {
            Some(slot) => {
                Err(EnvError::Board { board, failure: slot.refusal(config, actions[board]) })
            }
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::notation::parse_position;

    #[test]
    fn a_board_takes_at_most_256_bytes() {
        assert!(size_of::<Slot>() + size_of::<Report>() <= 256);
    }

    #[test]
    fn threads_change_nothing() {
        let run = |threads| {
            let (config, count) = (Config::new(parse_position("standard").unwrap()), 6001);
            let mut batch = Batch::new(config, count, threads).unwrap();
            assert_eq!(batch.workers.size(), threads);
            let (mut cells, mut masks) = (vec![0_u8; count * 700], vec![0; count * 100]);
            let mut actions = vec![0; count];
            let outputs = Outputs { observations: &mut cells, masks: &mut masks };
            batch.reset(Some(1), None, None, None, outputs).unwrap();
            let mut finals = vec![];
            for _ in 0..240 {
                batch.sample(&mut actions).unwrap();
                let outputs = Outputs { observations: &mut cells, masks: &mut masks };
                batch.step(&actions, None, None, outputs).unwrap();
                finals.extend(batch.finals().map(|(board, game)| (board, game.state)));
            }
            (cells, masks, batch.reports, finals)
        };
        assert!(run(1) == run(3));
    }
}
