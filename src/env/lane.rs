//! The hot loops, over the run of boards that one thread steps.

use super::table::Remains;
use super::{Config, Report, Rival, Table};
use crate::encoding::Cell;
use crate::support::Cpu;

/// How many boards the rules run ahead of the planes, so that the planes never wait for a result.
const LEAD: usize = 4;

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

impl<T: Cell> Lane<'_, T> {
    /// Every stage of a step in one pass, so that the rules of one board run while the planes of
    /// another are still on their way to memory. `actions` and `costs` cover the whole batch.
    pub fn step(self, config: &Config, actions: &[i64], costs: Option<&[f64]>) {
        let cpu = Cpu::current();
        match config.rival {
            Rival::Nobody if config.is_plain() => cpu.run(
                #[inline(always)]
                |cpu| self.step_with(cpu, &config.plain(Rival::Nobody), actions, None),
            ),
            Rival::Random if config.is_plain() => cpu.run(
                #[inline(always)]
                |cpu| self.step_with(cpu, &config.plain(Rival::Random), actions, None),
            ),
            _ => cpu.run(
                #[inline(always)]
                |cpu| self.step_with(cpu, &{ *config }, actions, costs),
            ),
        }
    }

    #[inline(always)]
    fn step_with(self, cpu: Cpu, config: &Config, actions: &[i64], costs: Option<&[f64]>) {
        let Self { first, tables, reports, outputs, finished } = self;
        let (mut observations, mut masks) = (outputs.observations, outputs.masks);
        let (cells, size, count) = (config.planes.cells(), config.actions.size(), tables.len());
        let (actions, reports) = (&actions[first..][..count], &mut reports[..count]);
        for index in 0..count + LEAD {
            if index < count {
                let (table, board) = (&mut tables[index], first + index);
                table.act(cpu, config, actions[index], costs.map(|costs| costs[board]));
                table.reply_at_random(cpu, config);
                table.score(config, &mut reports[index], |remains| finished.push((board, remains)));
                table.reply_at_random(cpu, config);
            }
            if let Some(index) = index.checked_sub(LEAD) {
                tables[index].show(cpu, config, &mut reports[index], observations, masks);
                (observations, masks) = (&mut observations[cells..], &mut masks[size..]);
            }
        }
    }

    /// The last stage alone, for boards whose reports are already scored.
    pub fn show(self, config: &Config) {
        let Outputs { observations, masks } = self.outputs;
        let (cells, size) = (config.planes.cells(), config.actions.size());
        Cpu::current().run(
            #[inline(always)]
            |cpu| {
                for (index, (table, report)) in self.tables.iter().zip(self.reports).enumerate() {
                    let (observation, mask) =
                        (&mut observations[index * cells..], &mut masks[index * size..]);
                    table.show(cpu, config, report, observation, mask);
                }
            },
        );
    }
}
