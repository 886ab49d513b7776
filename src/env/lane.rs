//! The hot loops, over the run of boards that one thread steps.

use super::table::Remains;
use super::{Config, Report, Table};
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

pub(super) struct Lane<'a, T> {
    /// The index in the batch of this lane's first board.
    pub first: usize,
    pub tables: &'a mut [Table],
    pub reports: &'a mut [Report],
    pub outputs: Outputs<'a, T>,
    pub finished: &'a mut Finished,
}

/// The first of some boards that does not accept its action.
pub(super) fn first_refusal(config: &Config, tables: &[Table], actions: &[i64]) -> Option<usize> {
    Cpu::current().run(
        #[inline(always)]
        |cpu| {
            for (index, (table, &action)) in tables.iter().zip(actions).enumerate() {
                if !table.accepts(cpu, config, action) {
                    return Some(index);
                }
            }
            None
        },
    )
}

impl<T: Cell> Lane<'_, T> {
    /// Every stage of a step in one pass, so that the rules of one board run while the planes of
    /// the last are still on their way to memory. `actions` and `costs` cover the whole batch.
    pub fn step(self, config: &Config, actions: &[i64], costs: Option<&[f64]>) {
        let actions = &actions[self.first..][..self.tables.len()];
        let first = self.first;
        self.show_after(
            config,
            #[inline(always)]
            |cpu, index, table, _, finished| {
                table.act(cpu, config, actions[index], costs.map(|costs| costs[first + index]));
                table.reply_at_random(cpu, config);
                let report = table.score(config, |remains| finished.push((first + index, remains)));
                table.reply_at_random(cpu, config);
                report
            },
        );
    }

    /// The last stage alone, for boards whose reports are already scored.
    pub fn show(self, config: &Config) {
        self.show_after(config, |_, _, _, report, _| *report);
    }

    #[inline(always)]
    fn show_after(
        self,
        config: &Config,
        advance: impl Fn(Cpu, usize, &mut Table, &Report, &mut Finished) -> Report,
    ) {
        Cpu::current().run(
            #[inline(always)]
            |cpu| {
                let observations =
                    self.outputs.observations.chunks_exact_mut(config.planes.cells());
                let masks = self.outputs.masks.chunks_exact_mut(config.actions.size());
                let boards = self.tables.iter_mut().zip(self.reports).zip(observations).zip(masks);
                for (index, (((table, report), observation), mask)) in boards.enumerate() {
                    let scored = advance(cpu, index, table, report, self.finished);
                    *report = table.show(cpu, config, scored, observation, mask);
                }
            },
        );
    }
}
