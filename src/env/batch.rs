//! Many boards, stepped in one call.

use super::chunk::{Chunk, FinishedGames, first_refusal};
use super::{
    Config, EnvError, Failure, FinishedGame, Opponent, OpponentKind, Outputs, Report, Slot,
};
use crate::encoding::{Cell, Masks};
use crate::positions::Starts;
use crate::regions::Nearer;
use crate::rules::{Game, History, InvalidPosition, Position};
use crate::support::{Cpu, Workers, vectorised};
use std::sync::atomic::{AtomicUsize, Ordering};

/// Far above any real use, and low enough that a mistaken count fails at once.
const MOST_BOARDS: usize = 1 << 22;

/// The output bytes that make a thread worth waking. Found with `amazons bench`: below this, a
/// second thread that has gone to sleep costs more than it saves.
const BYTES_PER_THREAD: usize = 1_500_000;

/// What a reset seeds its boards with. Streams that it does not seed run on.
#[derive(Clone, Debug)]
pub enum Seeds {
    /// A board's streams come from this and its index.
    Shared(Option<u64>),
    /// Each board is seeded as it would be alone.
    Each(Vec<Option<u64>>),
}

/// Where the games of a reset begin.
#[derive(Clone, Debug)]
pub enum Setups {
    Drawn,
    Shared(Position),
    /// One for each board, or for each that is chosen.
    Each(Vec<Position>),
}

/// Every board as it was between two calls, with its random streams.
#[derive(Clone, Debug)]
pub struct Saved(pub(super) Vec<Slot>);

#[derive(Debug)]
pub struct Batch {
    pub(super) config: Config,
    pub(super) slots: Vec<Slot>,
    pub(super) games: Vec<Game>,
    pub(super) started: bool,
    starts: Starts,
    /// Those of this step, once they are accepted. The caller's could change meanwhile.
    actions: Vec<u32>,
    reports: Vec<Report>,
    /// For each board, if the planes or the rewards need it.
    territory: Vec<Nearer>,
    /// For each board, if the opponent is a pool: its member in the last call.
    members: Vec<u32>,
    /// One list for each chunk.
    finished: Vec<FinishedGames>,
    workers: Workers,
}

impl Batch {
    pub fn new(
        config: Config,
        starts: Starts,
        count: usize,
        threads: usize,
    ) -> Result<Self, EnvError> {
        config.adopt_start(&config.start)?;
        config.check_starts(&starts.positions)?;
        if starts.positions.is_empty() {
            return Err(InvalidPosition::Malformed("starts holds no position".into()).into());
        }
        if !(1..=MOST_BOARDS).contains(&count) {
            return Err(EnvError::Count { count, limit: MOST_BOARDS });
        }
        let mut slots = Vec::new();
        slots.try_reserve_exact(count).map_err(|_| EnvError::Memory(count))?;
        slots.resize(count, Slot::new(&config));
        let bytes = count * (config.planes.cells() + config.masks().bytes());
        let surveyed = config.planes.has_territory() || config.shaping.is_some();
        let chunks = (bytes / BYTES_PER_THREAD).clamp(1, threads.clamp(1, count));
        Ok(Self {
            config,
            slots,
            games: Vec::new(),
            started: false,
            starts,
            actions: vec![0; count],
            reports: vec![Report::QUIET; count],
            territory: vec![Nearer::default(); if surveyed { count } else { 0 }],
            members: Vec::new(),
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

    pub fn members(&self) -> &[u32] {
        &self.members
    }

    /// The boards whose games the last step ended.
    pub fn finals(&self) -> impl Iterator<Item = (usize, &FinishedGame)> {
        self.finished.iter().flatten().map(|(board, game)| (*board, game))
    }

    /// Hands over the recorded games, in the order in which they ended.
    pub fn take_games(&mut self) -> Vec<Game> {
        std::mem::take(&mut self.games)
    }

    /// Starts new games on the `chosen` boards, or on all.
    pub fn reset<T: Cell>(
        &mut self,
        seeds: &Seeds,
        setups: &Setups,
        chosen: Option<&[bool]>,
        opponent: Option<&mut dyn Opponent>,
        outputs: Outputs<T>,
    ) -> Result<(), EnvError> {
        if let Some(chosen) = chosen {
            self.check_length("reset_mask entries", chosen.len())?;
            self.check_started()?;
        }
        if let Seeds::Each(seeds) = seeds {
            self.check_length("seeds", seeds.len())?;
        }
        let all = 0..self.slots.len();
        let boards: Vec<_> =
            all.filter(|&board| chosen.is_none_or(|chosen| chosen[board])).collect();
        let starts = self.starts_of(&boards, setups)?;
        for (index, &board) in boards.iter().enumerate() {
            let slot = &mut self.slots[board];
            match seeds {
                Seeds::Shared(seed) => seed.map(|seed| slot.seed(seed, board as u64)),
                Seeds::Each(seeds) => seeds[board].map(|seed| slot.seed(seed, 0)),
            };
            match starts.get(index) {
                Some(&start) => slot.start(&self.config, History::new(start)),
                None => slot.restart(&self.config, &self.starts),
            }
            slot.reply_at_random(Cpu::current(), &self.config);
        }
        self.started = true;
        if let Some(opponent) = opponent {
            self.consult(opponent)?;
        }
        self.show_afresh(outputs);
        Ok(())
    }

    /// One for each of the `boards`, or none if they are to be drawn.
    fn starts_of(&self, boards: &[usize], setups: &Setups) -> Result<Vec<Position>, EnvError> {
        match setups {
            Setups::Drawn => Ok(Vec::new()),
            Setups::Shared(start) => Ok(vec![self.config.adopt_start(start)?; boards.len()]),
            Setups::Each(starts) if starts.len() == boards.len() => {
                self.config.check_starts(starts)?;
                Ok(starts.clone())
            }
            Setups::Each(starts) => {
                self.check_length("starts", starts.len())?;
                // The starts of the other boards may be anything, such as their finished games.
                let mut used = vec![self.config.start; starts.len()];
                boards.iter().for_each(|&board| used[board] = starts[board]);
                self.config.check_starts(&used)?;
                Ok(boards.iter().map(|&board| starts[board]).collect())
            }
        }
    }

    pub fn save(&self) -> Result<Saved, EnvError> {
        self.check_started().map(|()| Saved(self.slots.clone()))
    }

    /// Goes back to what a batch with the same configuration saved.
    pub fn load<T: Cell>(&mut self, saved: &Saved, outputs: Outputs<T>) -> Result<(), EnvError> {
        self.check_length("saved boards", saved.0.len())?;
        self.slots.clone_from(&saved.0);
        self.started = true;
        self.show_afresh(outputs);
        Ok(())
    }

    /// The outputs of a call that is no step.
    fn show_afresh<T: Cell>(&mut self, outputs: Outputs<T>) {
        self.finished.iter_mut().for_each(Vec::clear);
        self.reports.fill(Report::QUIET);
        self.note_members();
        self.show_after(outputs, |chunk, config| chunk.survey(config, true));
    }

    fn note_members(&mut self) {
        if self.config.opponent == OpponentKind::Pool {
            self.members = self.slots.iter().map(Slot::member).collect();
        }
    }

    /// Finds the territory of boards that were put in place without a call.
    pub(super) fn resurvey(&mut self) {
        for (slot, territory) in self.slots.iter().zip(&mut self.territory) {
            *territory = Nearer::of(slot.state.pieces());
        }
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
            self.advance_in_stages(costs, opponent)?;
            self.show_after(outputs, |chunk, config| chunk.survey(config, false));
        } else {
            self.show_after(outputs, |chunk, config| {
                chunk.advance(config, costs);
                chunk.survey(config, false);
            });
            self.collect_games();
        }
        Ok(())
    }

    /// A batched opponent sees all its boards together, so each stage covers the whole batch.
    fn advance_in_stages(
        &mut self,
        costs: Option<&[f64]>,
        opponent: &mut dyn Opponent,
    ) -> Result<(), EnvError> {
        for (board, slot) in self.slots.iter_mut().enumerate() {
            slot.act(
                Cpu::current(),
                &self.config,
                self.actions[board].into(),
                costs.map(|c| c[board]),
            );
        }
        self.consult(opponent)?;
        self.note_members();
        for (board, (slot, report)) in self.slots.iter_mut().zip(&mut self.reports).enumerate() {
            if slot.score(&self.config, report, |game| self.finished[0].push((board, game))) {
                slot.restart(&self.config, &self.starts);
            }
        }
        self.collect_games();
        self.consult(opponent)
    }

    /// Plays the opponent's turn on every board that waits for it.
    fn consult(&mut self, opponent: &mut dyn Opponent) -> Result<(), EnvError> {
        self.slots.iter_mut().for_each(|slot| slot.meet(opponent));
        let waiting = (0..).zip(&self.slots).filter_map(|(board, slot)| slot.request(board));
        let requests: Vec<_> = waiting.collect();
        if !requests.is_empty() {
            let replies = opponent.reply(&requests).inspect_err(|_| self.started = false)?;
            let waiting = self.slots.iter_mut().filter(|slot| slot.awaits_opponent());
            waiting.zip(replies).for_each(|(slot, reply)| slot.take_reply(&self.config, reply));
        }
        Ok(())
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

    /// Writes the masks of the last call again, with a byte for each action.
    pub fn write_masks(&self, masks: &mut [u8]) -> Result<(), EnvError> {
        self.check_started()?;
        let unpacked = Masks { packed: false, ..self.config.masks() };
        vectorised!(|cpu| {
            for (board, slot) in self.slots.iter().enumerate() {
                slot.write_mask(
                    cpu,
                    &self.config,
                    unpacked,
                    &mut masks[board * unpacked.bytes()..],
                );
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
        let masks = outputs.masks.chunks_mut(length * config.masks().bytes());
        let (starts, actions, mut territory) =
            (&self.starts, &self.actions, self.territory.chunks_mut(length));
        let boards = self.slots.chunks_mut(length).zip(self.reports.chunks_mut(length));
        let chunks = boards.zip(observations.zip(masks)).zip(&mut self.finished).enumerate().map(
            |(index, (((slots, reports), (observations, masks)), finished))| {
                let (first, territory) = (index * length, territory.next().unwrap_or_default());
                let chunk = Chunk {
                    first,
                    starts,
                    actions: &actions[first..],
                    slots,
                    reports,
                    territory,
                    finished,
                };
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
        let chunks = self.slots.chunks(length).zip(actions.chunks(length));
        let chunks = chunks.zip(self.actions.chunks_mut(length)).enumerate();
        self.workers.share(chunks, |(chunk, ((slots, actions), accepted))| {
            if let Some(index) = first_refusal(config, slots, actions, accepted) {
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
    fn a_board_takes_three_cache_lines() {
        assert_eq!(size_of::<Slot>(), 192);
    }

    #[test]
    fn threads_change_nothing() {
        let run = |threads| {
            let (config, count) = (Config::new(parse_position("standard").unwrap()), 6001);
            let starts = Starts { positions: vec![config.start], opening_turns: 3 };
            let mut batch = Batch::new(config, starts, count, threads).unwrap();
            assert_eq!(batch.workers.size(), threads);
            let (mut cells, mut masks) = (vec![0_u8; count * 700], vec![0; count * 100]);
            let mut actions = vec![0; count];
            let outputs = Outputs { observations: &mut cells, masks: &mut masks };
            batch.reset(&Seeds::Shared(Some(1)), &Setups::Drawn, None, None, outputs).unwrap();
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
