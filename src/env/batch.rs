//! Many boards, stepped in one call.

use super::lane::{Finished, Lane, first_refusal};
use super::opponent::answer;
use super::{Config, EnvError, Failure, Opponent, Outputs, Remains, Report, Table};
use crate::encoding::Cell;
use crate::rules::{Game, Position};
use crate::support::{Cpu, Crew};
use std::sync::atomic::{AtomicUsize, Ordering};

/// Far above any real use, and low enough that a mistaken count fails at once.
const MOST_BOARDS: usize = 1 << 22;

/// The output bytes that make a thread worth waking. Found with `amazons bench`: below this, a
/// second thread that has gone to sleep costs more than it saves.
const BYTES_PER_THREAD: usize = 1_500_000;

#[derive(Debug)]
pub struct Batch {
    pub(super) config: Config,
    pub(super) tables: Vec<Table>,
    pub(super) games: Vec<Game>,
    pub(super) started: bool,
    reports: Vec<Report>,
    /// One list for each lane.
    finished: Vec<Finished>,
    crew: Crew,
}

impl Batch {
    pub fn new(config: Config, count: usize, threads: usize) -> Result<Self, EnvError> {
        config.adopt_start(&config.start)?;
        if !(1..=MOST_BOARDS).contains(&count) {
            return Err(EnvError::Count { count, limit: MOST_BOARDS });
        }
        let mut tables = Vec::new();
        tables.try_reserve_exact(count).map_err(|_| EnvError::Memory(count))?;
        tables.resize(count, Table::new(&config));
        let bytes = count * (config.planes.cells() + config.actions.size());
        let lanes = (bytes / BYTES_PER_THREAD).clamp(1, threads.clamp(1, count));
        Ok(Self {
            config,
            tables,
            games: Vec::new(),
            started: false,
            reports: vec![Report::QUIET; count],
            finished: vec![Finished::new(); lanes],
            crew: Crew::new(lanes),
        })
    }

    pub fn config(&self) -> &Config {
        &self.config
    }

    pub fn tables(&self) -> &[Table] {
        &self.tables
    }

    /// What the last call said of each board.
    pub fn reports(&self) -> &[Report] {
        &self.reports
    }

    /// The boards whose games the last step ended.
    pub fn finals(&self) -> impl Iterator<Item = (usize, &Remains)> {
        self.finished.iter().flatten().map(|(board, remains)| (*board, remains))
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
        for (board, table) in self.tables.iter_mut().enumerate() {
            if chosen.is_none_or(|chosen| chosen[board]) {
                seed.inspect(|&seed| table.seed(seed, board as u64));
                table.restart(&self.config, start);
                table.reply_at_random(Cpu::current(), &self.config);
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
            self.show_after(outputs, |lane, config| lane.advance(config, actions, costs));
            self.collect_games();
        }
        Ok(())
    }

    /// An outside opponent sees all its boards together, so each stage covers the whole batch.
    fn advance_in_stages(
        &mut self,
        actions: &[i64],
        costs: Option<&[f64]>,
        opponent: &mut dyn Opponent,
    ) -> Result<(), EnvError> {
        for (board, table) in self.tables.iter_mut().enumerate() {
            table.act(Cpu::current(), &self.config, actions[board], costs.map(|c| c[board]));
        }
        self.consult(opponent)?;
        for (board, (table, report)) in self.tables.iter_mut().zip(&mut self.reports).enumerate() {
            table.score(&self.config, report, |remains| self.finished[0].push((board, remains)));
        }
        self.collect_games();
        self.consult(opponent)
    }

    fn consult(&mut self, opponent: &mut dyn Opponent) -> Result<(), EnvError> {
        let answered = answer(&self.config, &mut self.tables, opponent);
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
        Cpu::current().run(
            #[inline(always)]
            |cpu| {
                for (table, action) in self.tables.iter_mut().zip(actions) {
                    *action = table.sample(cpu, &self.config) as i64;
                }
            },
        );
        Ok(())
    }

    /// Writes the masks of the last call again.
    pub fn write_masks(&self, masks: &mut [u8]) -> Result<(), EnvError> {
        self.check_started()?;
        let size = self.config.actions.size();
        Cpu::current().run(
            #[inline(always)]
            |cpu| {
                for (board, table) in self.tables.iter().enumerate() {
                    table.write_mask(cpu, &self.config, &mut masks[board * size..]);
                }
            },
        );
        Ok(())
    }

    fn lane_length(&self) -> usize {
        self.tables.len().div_ceil(self.crew.size())
    }

    /// Each thread does `work` on its lane, and then writes that lane's outputs.
    fn show_after<T: Cell>(
        &mut self,
        outputs: Outputs<T>,
        work: impl Fn(&mut Lane, &Config) + Sync,
    ) {
        let (length, config) = (self.lane_length(), &self.config);
        let observations = outputs.observations.chunks_mut(length * config.planes.cells());
        let masks = outputs.masks.chunks_mut(length * config.actions.size());
        let boards = self.tables.chunks_mut(length).zip(self.reports.chunks_mut(length));
        let lanes = boards.zip(observations.zip(masks)).zip(&mut self.finished).enumerate().map(
            |(index, (((tables, reports), (observations, masks)), finished))| {
                let lane = Lane { first: index * length, tables, reports, finished };
                (lane, Outputs { observations, masks })
            },
        );
        self.crew.share(lanes, |(mut lane, outputs)| {
            work(&mut lane, config);
            lane.show(config, outputs);
        });
    }

    fn check_started(&self) -> Result<(), EnvError> {
        if self.started { Ok(()) } else { Err(EnvError::NotStarted) }
    }

    fn check_length(&self, what: &'static str, given: usize) -> Result<(), EnvError> {
        let expected = self.tables.len();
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
        let (length, config) = (self.lane_length(), &self.config);
        let refused = AtomicUsize::new(usize::MAX);
        let lanes = self.tables.chunks(length).zip(actions.chunks(length)).enumerate();
        self.crew.share(lanes, |(lane, (tables, actions))| {
            if let Some(index) = first_refusal(config, tables, actions) {
                refused.fetch_min(lane * length + index, Ordering::Relaxed);
            }
        });
        let board = refused.into_inner();
        match self.tables.get(board) {
            Some(table) => {
                Err(EnvError::Board { board, failure: table.refusal(config, actions[board]) })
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
        assert!(size_of::<Table>() + size_of::<Report>() <= 256);
    }

    #[test]
    fn threads_change_nothing() {
        let run = |threads| {
            let (config, count) = (Config::new(parse_position("standard").unwrap()), 6001);
            let mut batch = Batch::new(config, count, threads).unwrap();
            assert_eq!(batch.crew.size(), threads);
            let (mut cells, mut masks) = (vec![0_u8; count * 700], vec![0; count * 100]);
            let mut actions = vec![0; count];
            let outputs = Outputs { observations: &mut cells, masks: &mut masks };
            batch.reset(Some(1), None, None, None, outputs).unwrap();
            let mut finals = vec![];
            for _ in 0..240 {
                batch.sample(&mut actions).unwrap();
                let outputs = Outputs { observations: &mut cells, masks: &mut masks };
                batch.step(&actions, None, None, outputs).unwrap();
                finals.extend(batch.finals().map(|(board, remains)| (board, remains.state)));
            }
            (cells, masks, batch.reports, finals)
        };
        assert!(run(1) == run(3));
    }
}
