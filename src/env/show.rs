//! The last stages of a step: territory and its rewards, then the observations and masks.

use super::boards::Status;
use super::layout::{Layout, Outputs};
use super::shard::Shard;
use super::{Config, OpponentKind, Shaping};
use crate::encoding::{ActionSpace, Cell, Masks};
use crate::frozen::lead;
use crate::regions::{LANES, Nearer};
use crate::support::{Cpu, vectorised};

impl Shard {
    /// Finds territory, eight boards at a time, and the rewards that depend on it. Picking an amazon
    /// changes none, so after a step those boards keep theirs, unless `afresh`.
    pub fn find_territory(&mut self, config: &Config, afresh: bool) {
        let is_shown = config.planes.has_territory();
        let is_due = [true, is_shown && afresh, is_shown];
        let mut next = 0;
        if self.territory.is_empty() {
            return;
        }
        vectorised!(|cpu| while next < self.territory.len() {
            let (first, mut due, mut count) = (next, [0; LANES], 0);
            while count < LANES && next < self.territory.len() {
                due[count] = next;
                count += usize::from(is_due[self.boards.headers[next].turn.phase()]);
                next += 1;
            }
            let states = due[..count].iter().map(|&board| self.boards.state(&config.start, board));
            let found =
                Nearer::of_each(cpu, config.start.geometry(), states.map(|state| *state.pieces()));
            for (lane, &board) in due[..count].iter().enumerate() {
                self.territory[board] = found.get(lane);
            }
            if config.shaping.is_some() {
                (first..next)
                    .for_each(|board| self.shape(config, board, &{ self.territory[board] }));
            }
        });
    }

    /// Takes the new potential, and rewards the change if the game went on. `nearer` is read only at
    /// the start of a turn.
    #[inline(always)]
    pub fn shape(&mut self, config: &Config, board: usize, nearer: &Nearer) {
        let Some(Shaping { weight, gamma }) = config.shaping else { return };
        if self.boards.statuses[board] == Status::Playing {
            let (before, header) = (self.boards.potentials[board], self.boards.headers[board]);
            if header.turn.phase() == 0 {
                self.boards.potentials[board] = lead(&config.start, nearer);
            }
            // A game that began in this step is owed nothing.
            if header.discount != 0 && self.boards.steps.get(board) != Some(&0) {
                let next = gamma * f32::from(header.discount) * self.boards.potentials[board];
                self.rewards[board] = weight * (next - before);
            }
        }
    }

    /// Writes what playing the actions has not, or with `afresh` everything.
    pub fn show<T: Cell>(&mut self, config: &Config, afresh: bool, out: &mut Outputs<T>) {
        if afresh {
            self.show_some(config, &mut (0..self.boards.len()), out);
        } else if !(self.turns.is_empty() && self.eventful.is_empty()) {
            let is_written =
                config.opponent == OpponentKind::None && config.actions.actions_per_turn() == 3;
            let turns = self.turns[..if is_written { 0 } else { self.turns.len() }].iter();
            self.show_some(
                config,
                &mut turns.map(|&(board, _)| board).chain(self.eventful.iter().copied()),
                out,
            );
        }
        if config.planes.has_territory() {
            vectorised!(|cpu| self.show_territory(cpu, config, out));
        }
        let masks = config.masks();
        let idle = self.eventful.iter().filter(|&&board| self.is_idle(config, board));
        idle.for_each(|&board| masks.write_full(&mut out.masks[board * masks.bytes()..]));
    }

    fn show_some<T: Cell>(
        &self,
        config: &Config,
        boards: &mut dyn Iterator<Item = usize>,
        out: &mut Outputs<T>,
    ) {
        Layout::with::<T>(
            config,
            false,
            #[inline(always)]
            |cpu, Layout { like, planes, cells, masks, .. }| {
                let turns = matches!(config.actions, ActionSpace::Turns(_)).then(|| config.masks());
                for board in boards {
                    let state = self.boards.state(&like, board);
                    planes.write_pieces(cpu, &state, &mut out.observations[board * cells..]);
                    match turns {
                        Some(masks) => {
                            masks.write(cpu, &state, &mut out.masks[board * masks.bytes()..])
                        }
                        None => masks.write(cpu, &state, &mut out.masks[board * masks.bytes()..]),
                    }
                }
            },
        );
    }

    #[inline(always)]
    fn show_territory<T: Cell>(&mut self, cpu: Cpu, config: &Config, out: &mut Outputs<T>) {
        let planes = config.planes;
        let rows = out.observations.chunks_exact_mut(planes.cells()).zip(&self.territory);
        for (board, (observation, nearer)) in rows.enumerate() {
            if !out.are_current || self.boards.headers[board].turn.phase() != 1 {
                planes.write_territory(cpu, nearer, observation);
            }
            if planes.has_lookahead() {
                let state = self.boards.state(&config.start, board);
                planes.write_lookahead(&state, &mut self.lookaheads[board], observation);
            }
        }
    }

    /// Writes the masks of the last call again, with a byte for each action.
    pub fn write_masks(&self, config: &Config, cells: &mut [u8]) {
        let masks = Masks { packed: false, ..config.masks() };
        vectorised!(|cpu| for (board, mask) in cells.chunks_exact_mut(masks.bytes()).enumerate() {
            if self.is_idle(config, board) {
                masks.write_full(mask);
            } else {
                masks.write(cpu, &self.boards.state(&config.start, board), mask);
            }
        });
    }
}
