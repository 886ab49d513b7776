//! The hot loops, over the run of boards that one thread steps.

use super::{Config, FinishedGame, OpponentKind, Report, Slot};
use crate::encoding::Cell;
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
    pub slots: &'a mut [Slot],
    pub reports: &'a mut [Report],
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
    /// Every stage of a step but the last. `actions` and `costs` cover the whole batch.
    pub fn advance(&mut self, config: &Config, actions: &[i64], costs: Option<&[f64]>) {
        let cpu = Cpu::current();
        match config.opponent {
            OpponentKind::None if config.is_plain() => vectorised!(cpu, |cpu| self.advance_with(
                cpu,
                &config.plain(OpponentKind::None),
                actions,
                None
            ),),
            OpponentKind::Random if config.is_plain() => vectorised!(cpu, |cpu| self.advance_with(
                cpu,
                &config.plain(OpponentKind::Random),
                actions,
                None
            ),),
            _ => vectorised!(cpu, |cpu| self.advance_with(cpu, &{ *config }, actions, costs),),
        }
    }

    #[inline(always)]
    fn advance_with(&mut self, cpu: Cpu, config: &Config, actions: &[i64], costs: Option<&[f64]>) {
        let boards = self.slots.iter_mut().zip(&mut *self.reports).zip(&actions[self.first..]);
        for (board, ((slot, report), &action)) in (self.first..).zip(boards) {
            slot.act(cpu, config, action, costs.map(|costs| costs[board]));
            slot.reply_at_random(cpu, config);
            slot.score(config, report, |game| self.finished.push((board, game)));
            slot.reply_at_random(cpu, config);
        }
    }

    /// The last stage, for boards whose reports are already scored.
    pub fn show<T: Cell>(self, config: &Config, outputs: Outputs<T>) {
        let cpu = Cpu::current();
        if config.shows_basics() {
            vectorised!(cpu, |cpu| self.show_with(cpu, &config.basics(), outputs),);
        } else {
            vectorised!(cpu, |cpu| self.show_with(cpu, &{ *config }, outputs),);
        }
    }

    #[inline(always)]
    fn show_with<T: Cell>(self, cpu: Cpu, config: &Config, outputs: Outputs<T>) {
        let Outputs { mut observations, mut masks } = outputs;
        let (cells, size) = (config.planes.cells(), config.actions.size());
        for (slot, report) in self.slots.iter().zip(self.reports) {
            slot.show(cpu, config, report, observations, masks);
            (observations, masks) = (&mut observations[cells..], &mut masks[size..]);
        }
    }
}
