//! A `State` in parts, for a batch that keeps each part in an array of its own.

use super::{Bitboard, Color, Seat, Square};

/// The sets that every action reads. They fill one cache line.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub struct StateSets {
    pub(super) ours: Bitboard,
    pub(super) theirs: Bitboard,
    pub(super) empty: Bitboard,
    pub(super) legal: Bitboard,
}

impl StateSets {
    #[inline(always)]
    pub fn legal(&self) -> Bitboard {
        self.legal
    }
}

/// Who acts, and how far the turn has come.
#[derive(Clone, Copy, Debug)]
pub struct StateTurn {
    pub(super) phase: u8,
    pub(super) origin: Square,
    pub(super) destination: Square,
    pub(super) due: Seat,
    pub(super) seat: Seat,
}

impl StateTurn {
    /// As `Phase::index`.
    #[inline(always)]
    pub fn phase(&self) -> usize {
        self.phase.into()
    }

    /// The same turn, with what is known of its phase as a constant.
    #[inline(always)]
    pub fn in_phase(self, phase: usize) -> Self {
        debug_assert_eq!(self.phase(), phase);
        Self { phase: phase as u8, ..self }
    }

    #[inline(always)]
    pub fn seat(&self) -> Seat {
        self.seat
    }

    #[inline(always)]
    pub fn color(&self) -> Color {
        self.due.color()
    }
}
