//! The hot loops, over the run of boards that one thread steps.

use super::{Config, FinishedGame, OpponentKind, Report, Slot};
use crate::encoding::Cell;
use crate::positions::Starts;
use crate::regions::{LANES, Nearer};
use crate::rules::{Phase, Square};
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
    pub actions: &'a [u32],
    pub slots: &'a mut [Slot],
    pub reports: &'a mut [Report],
    /// Empty unless the planes or the rewards need it.
    pub territory: &'a mut [Nearer],
    pub finished: &'a mut FinishedGames,
}

/// The first of some boards that does not accept its action. Those before it are noted.
pub(super) fn first_refusal(
    config: &Config,
    slots: &[Slot],
    actions: &[i64],
    accepted: &mut [u32],
) -> Option<usize> {
    if config.is_plain() {
        vectorised!(|cpu| refusal_with(
            cpu,
            &config.plain(OpponentKind::None),
            slots,
            actions,
            accepted
        ))
    } else {
        vectorised!(|cpu| refusal_with(cpu, &{ *config }, slots, actions, accepted))
    }
}

#[inline(always)]
fn refusal_with(
    cpu: Cpu,
    config: &Config,
    slots: &[Slot],
    actions: &[i64],
    accepted: &mut [u32],
) -> Option<usize> {
    for (index, ((slot, &action), accepted)) in slots.iter().zip(actions).zip(accepted).enumerate()
    {
        *accepted = action as u32;
        if !slot.accepts(cpu, config, action) {
            return Some(index);
        }
    }
    None
}

// The rules and the planes are separate passes. In one, the planes push the rules' tables out of
// the cache, and the two wait for each other's stores.
impl Chunk<'_> {
    /// The first three stages of a step. `costs` cover the whole batch.
    pub fn advance(&mut self, config: &Config, costs: Option<&[f64]>) {
        let plain = |opponent| config.is_plain() && config.opponent == opponent;
        if plain(OpponentKind::None) {
            vectorised!(|cpu| self.advance_with(cpu, &config.plain(OpponentKind::None), None));
        } else if plain(OpponentKind::Random) {
            vectorised!(|cpu| self.advance_with(cpu, &config.plain(OpponentKind::Random), None));
        } else {
            vectorised!(|cpu| self.advance_with(cpu, &{ *config }, costs));
        }
    }

    #[inline(always)]
    fn advance_with(&mut self, cpu: Cpu, config: &Config, costs: Option<&[f64]>) {
        let boards = self.slots.iter_mut().zip(&mut *self.reports).zip(self.actions);
        for (board, ((slot, report), &action)) in (self.first..).zip(boards) {
            slot.act(cpu, config, action.into(), costs.map(|costs| costs[board]));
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
        if self.territory.is_empty() {
            return;
        }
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
    pub fn show<T: Cell>(mut self, config: &Config, mut outputs: Outputs<T>) {
        let mut shown = 0;
        // A lone board has no room to spill into.
        let many = self.slots.len() > 1;
        if many && config.shows_basics(false) {
            shown = vectorised!(|cpu| self.show_basics::<T, 128>(cpu, config, &mut outputs));
        } else if many && config.shows_basics(true) {
            shown = vectorised!(|cpu| self.show_basics::<T, 16>(cpu, config, &mut outputs));
        }
        vectorised!(|cpu| {
            let config = &{ *config };
            for board in shown..self.slots.len() {
                let observation = &mut outputs.observations[board * config.planes.cells()..];
                let mask = &mut outputs.masks[board * config.masks().bytes()..];
                self.slots[board].show(cpu, config, &mut self.reports[board], observation, mask);
                if config.planes.has_territory() {
                    config.planes.write_territory(cpu, &self.territory[board], observation);
                }
            }
        });
    }

    /// Shows the boards that have `ROOM` cells for each plane to spill into, and returns how many.
    /// With that known, no store needs a bounds check.
    #[inline(always)]
    fn show_basics<T: Cell, const ROOM: usize>(
        &mut self,
        cpu: Cpu,
        config: &Config,
        outputs: &mut Outputs<T>,
    ) -> usize {
        let config = &config.basics(ROOM < Square::LIMIT);
        let (mut observations, mut masks) = (&mut *outputs.observations, &mut *outputs.masks);
        for (board, (slot, report)) in self.slots.iter().zip(&mut *self.reports).enumerate() {
            let (Some(observation), Some(mask)) =
                (observations.get_mut(..7 * ROOM), masks.get_mut(..ROOM))
            else {
                return board;
            };
            slot.show(cpu, config, report, observation, mask);
            observations = &mut observations[config.planes.cells()..];
            masks = &mut masks[config.masks().bytes()..];
        }
        self.slots.len()
    }
}
