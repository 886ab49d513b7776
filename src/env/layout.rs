//! How a step writes a board into the caller's arrays.

use super::Config;
use crate::encoding::{ActionSpace, Cell, Masks, Planes, Territory};
use crate::rules::{Geometry, Move, Position, State};
use crate::support::{Cpu, prefetch, vectorised};
use std::iter::Zip;
use std::slice::ChunksExactMut;

/// How many boards ahead of its stores a step prefetches.
const AHEAD: usize = 2;

/// Where observations and masks go, board after board.
#[derive(Debug)]
pub struct Outputs<'a, T> {
    pub observations: &'a mut [T],
    pub masks: &'a mut [u8],
    /// Whether they hold just what the last call wrote, so that a step need write only its changes.
    pub are_current: bool,
}

/// A board's observation and its mask.
type Row<'a, T> = (&'a mut [T], &'a mut [u8]);

/// How a step in three phases writes a board.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub like: Position,
    pub planes: Planes,
    /// The cells of a whole observation, of which `planes` may be only the first.
    pub cells: usize,
    pub masks: Masks,
    only_changes: bool,
}

impl Layout {
    /// Calls `work`, of which the usual layouts on the standard board have copies of their own. In
    /// those, every choice and every stride is a constant.
    #[inline(always)]
    pub fn with<T>(config: &Config, are_current: bool, work: impl FnOnce(Cpu, Self)) {
        let (packed, cells) = (config.planes.is_packed(), config.planes.cells());
        let layout = |like: Position, packed, packed_mask, only_changes| Self {
            like,
            planes: Planes::new(&like, Territory::Off).with_packing(packed),
            cells,
            masks: Masks { actions: ActionSpace::Phases(like.geometry()), packed: packed_mask },
            only_changes,
        };
        macro_rules! run {
            ($($argument:expr),+) => { vectorised!(|cpu| work(cpu, layout($($argument),+))) };
        }
        let (like, packed_mask) = (config.start, config.packed_mask);
        match (like.geometry() == Geometry::STANDARD, like.has_teams(), packed, packed_mask) {
            (true, false, false, false) if are_current => {
                run!(like.as_standard(false), false, false, true)
            }
            (true, false, false, false) => run!(like.as_standard(false), false, false, false),
            (true, true, false, false) => run!(like.as_standard(true), false, false, are_current),
            (true, false, true, _) if size_of::<T>() == 1 => {
                run!(like.as_standard(false), true, packed_mask, false)
            }
            (_, _, true, _) if size_of::<T>() == 1 => run!(like, true, packed_mask, false),
            _ => run!(like, false, packed_mask, are_current),
        }
    }

    #[inline(always)]
    pub fn rows<'a, T>(
        &self,
        out: &'a mut Outputs<T>,
    ) -> Zip<ChunksExactMut<'a, T>, ChunksExactMut<'a, u8>> {
        out.observations
            .chunks_exact_mut(self.cells)
            .zip(out.masks.chunks_exact_mut(self.masks.bytes()))
    }

    /// Writes the pieces and the mask, after one action that may have completed a move.
    #[inline(always)]
    pub fn write_after<T: Cell>(
        &self,
        cpu: Cpu,
        state: &State,
        played: Option<Move>,
        row: &mut Row<T>,
    ) {
        let (planes, cells) = (self.planes, &mut row.0[..self.planes.cells()]);
        if self.only_changes {
            let legal = planes.legal_cells();
            prefetch(
                cells[legal.start..].as_ptr().wrapping_add(2 * AHEAD * self.cells),
                legal.len(),
            );
            planes.write_changes(cpu, state, played, cells);
        } else {
            if !planes.is_packed() {
                prefetch(cells.as_ptr().wrapping_add(AHEAD * self.cells), planes.cells());
            }
            planes.write_pieces(cpu, state, cells);
        }
        self.masks.write(cpu, state, row.1);
    }
}
