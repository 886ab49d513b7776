//! The hot loops, over the run of boards that one thread steps.

use super::table::Remains;
use super::{Config, Report, Rival, Table};
use crate::encoding::Cell;
use crate::support::Cpu;

/// Where observations and masks go, board after board.
#[derive(Debug)]
pub struct Outputs<'a, T> {
    pub observations: &'a mut [T],
    pub masks: &'a mut [u8],
}

/// Games that ended in this step, each with its board's index.
pub(super) type Finished = Vec<(usize, Remains)>;

pub(super) struct Lane<'a> {
    /// The index in the batch of this lane's first board.
    pub first: usize,
    pub tables: &'a mut [Table],
    pub reports: &'a mut [Report],
    pub finished: &'a mut Finished,
}

/// The first of some boards that does not accept its action.
pub(super) fn first_refusal(config: &Config, tables: &[Table], actions: &[i64]) -> Option<usize> {
    Cpu::current().run(
        #[inline(always)]
        |cpu| {
            let config = &{ *config };
            for (index, (table, &action)) in tables.iter().zip(actions).enumerate() {
                if !table.accepts(cpu, config, action) {
                    return Some(index);
                }
            }
            None
        },
    )
}

// The rules and the planes are separate passes. In one, the planes push the rules' tables out of
// the cache, and the two wait for each other's stores.
impl Lane<'_> {
    /// Every stage of a step but the last. `actions` and `costs` cover the whole batch.
    pub fn advance(&mut self, config: &Config, actions: &[i64], costs: Option<&[f64]>) {
        let cpu = Cpu::current();
        match config.rival {
            Rival::Nobody if config.is_plain() => cpu.run(
                #[inline(always)]
                |cpu| self.advance_with(cpu, &config.plain(Rival::Nobody), actions, None),
            ),
            Rival::Random if config.is_plain() => cpu.run(
                #[inline(always)]
                |cpu| self.advance_with(cpu, &config.plain(Rival::Random), actions, None),
            ),
            _ => cpu.run(
                #[inline(always)]
                |cpu| self.advance_with(cpu, &{ *config }, actions, costs),
            ),
        }
    }

    #[inline(always)]
    fn advance_with(&mut self, cpu: Cpu, config: &Config, actions: &[i64], costs: Option<&[f64]>) {
        let boards = self.tables.iter_mut().zip(&mut *self.reports).zip(&actions[self.first..]);
        for (board, ((table, report), &action)) in (self.first..).zip(boards) {
            table.act(cpu, config, action, costs.map(|costs| costs[board]));
            table.reply_at_random(cpu, config);
            table.score(config, report, |remains| self.finished.push((board, remains)));
            table.reply_at_random(cpu, config);
        }
    }

    /// The last stage, for boards whose reports are already scored.
    pub fn show<T: Cell>(self, config: &Config, outputs: Outputs<T>) {
        let cpu = Cpu::current();
        if config.shows_basics() {
            cpu.run(
                #[inline(always)]
                |cpu| self.show_with(cpu, &config.basics(), outputs),
            );
        } else {
            cpu.run(
                #[inline(always)]
                |cpu| self.show_with(cpu, &{ *config }, outputs),
            );
        }
    }

    #[inline(always)]
    fn show_with<T: Cell>(self, cpu: Cpu, config: &Config, outputs: Outputs<T>) {
        let Outputs { mut observations, mut masks } = outputs;
        let (cells, size) = (config.planes.cells(), config.actions.size());
        for (table, report) in self.tables.iter().zip(self.reports) {
            table.show(cpu, config, report, observations, masks);
            (observations, masks) = (&mut observations[cells..], &mut masks[size..]);
        }
    }
}
