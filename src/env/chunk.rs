//! The hot loops, over the run of boards that one thread steps.

use super::{Config, FinishedGame, OpponentKind, Report, Slot};
use crate::encoding::Cell;
use crate::positions::Starts;
use crate::regions::{LANES, Nearer};
use crate::rules::Phase;
use crate::support::{Cpu, vectorised};

/// Where observations and masks go, board after board.
#[derive(Debug)]
pub struct Outputs<'a, T> {
    pub observations: &'a mut [T],
    pub masks: &'a mut [u8],
}

/// Games that ended in this step, each with its board's index.
pub(super) type FinishedGames = Vec<(usize, FinishedGame)>;

pub(super) struct Chunk<'a> {
    /// The index in the batch of this chunk's first board.
    pub first: usize,
    pub starts: &'a Starts,
    pub slots: &'a mut [Slot],
    pub reports: &'a mut [Report],
    /// Empty unless the planes or the rewards need it.
    pub territory: &'a mut [Nearer],
    pub finished: &'a mut FinishedGames,
}

/// The first of some boards that does not accept its action.
pub(super) fn first_refusal(config: &Config, slots: &[Slot], actions: &[i64]) -> Option<usize> {
    vectorised!(|cpu| {
        let config = &{ *config };
        for (index, (slot, &action)) in slots.iter().zip(actions).enumerate() {
            if !slot.accepts(cpu, config, action) {
                return Some(index);
            }
        }
        None
    },)
}

// The rules and the planes are separate passes. In one, the planes push the rules' tables out of
// the cache, and the two wait for each other's stores.
impl Chunk<'_> {
    /// The first three stages of a step. `actions` and `costs` cover the whole batch.
    pub fn advance(&mut self, config: &Config, actions: &[i64], costs: Option<&[f64]>) {
        let plain = |opponent| config.is_plain() && config.opponent == opponent;
        if plain(OpponentKind::None) {
            vectorised!(|cpu| self.advance_with(
                cpu,
                &config.plain(OpponentKind::None),
                actions,
                None
            ));
        } else if plain(OpponentKind::Random) {
            vectorised!(|cpu| self.advance_with(
                cpu,
                &config.plain(OpponentKind::Random),
                actions,
                None
            ));
        } else {
            vectorised!(|cpu| self.advance_with(cpu, &{ *config }, actions, costs));
        }
    }

    #[inline(always)]
    fn advance_with(&mut self, cpu: Cpu, config: &Config, actions: &[i64], costs: Option<&[f64]>) {
        let boards = self.slots.iter_mut().zip(&mut *self.reports).zip(&actions[self.first..]);
        for (board, ((slot, report), &action)) in (self.first..).zip(boards) {
            slot.act(cpu, config, action, costs.map(|costs| costs[board]));
            slot.reply_at_random(cpu, config);
            if slot.score(config, report, |game| self.finished.push((board, game))) {
                slot.restart(config, self.starts);
                slot.reply_at_random(cpu, config);
            }
        }
    }

    /// The fourth stage: territory, eight boards at a time, and the rewards that depend on it.
    /// Picking an amazon changes none, so after a step those boards keep theirs, unless `afresh`.
    pub fn survey(&mut self, config: &Config, afresh: bool) {
        let shown = config.planes.has_territory();
        let is_due = |slot: &Slot| match slot.state.phase() {
            Phase::Pick => true,
            Phase::Move { .. } => shown && afresh,
            Phase::Shoot { .. } => shown,
        };
        let mut next = 0;
        vectorised!(|_| while next < self.territory.len() {
            let (first, mut due, mut count) = (next, [0; LANES], 0);
            while count < LANES && next < self.slots.len() {
                due[count] = next;
                count += usize::from(is_due(&self.slots[next]));
                next += 1;
            }
            let positions = due[..count].iter().map(|&board| self.slots[board].state.pieces());
            let found = Nearer::of_each(config.start.geometry(), positions);
            for (lane, &board) in due[..count].iter().enumerate() {
                self.territory[board] = found.get(lane);
            }
            if config.shaping.is_some() {
                for board in first..next {
                    self.slots[board].shape(
                        config,
                        &self.territory[board],
                        &mut self.reports[board],
                    );
                }
            }
        });
    }

    /// The last stage: the observations, the masks, and the part of each report that describes them.
    pub fn show<T: Cell>(self, config: &Config, outputs: Outputs<T>) {
        if config.shows_basics(false) {
            vectorised!(|cpu| self.show_with(cpu, &config.basics(false), outputs));
        } else if config.shows_basics(true) {
            vectorised!(|cpu| self.show_with(cpu, &config.basics(true), outputs));
        } else {
            vectorised!(|cpu| self.show_with(cpu, &{ *config }, outputs));
        }
    }

    #[inline(always)]
    fn show_with<T: Cell>(self, cpu: Cpu, config: &Config, outputs: Outputs<T>) {
        let Outputs { mut observations, mut masks } = outputs;
        let (cells, bytes) = (config.planes.cells(), config.masks().bytes());
        for (board, (slot, report)) in self.slots.iter().zip(self.reports).enumerate() {
            config.planes.write_pieces(cpu, &slot.state, observations);
            if config.planes.has_territory() {
                config.planes.write_territory(cpu, &self.territory[board], observations);
            }
            slot.write_mask(cpu, config, config.masks(), masks);
            report.seat = slot.state.seat().index() as i8;
            report.phase = slot.state.phase().index() as i8;
            (observations, masks) = (&mut observations[cells..], &mut masks[bytes..]);
        }
    }
}
