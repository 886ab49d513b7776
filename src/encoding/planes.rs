//! The observation: which planes there are, and what each marks.

use super::Cell;
use crate::rules::{Bitboard, Geometry, Phase, Position, State};
use crate::support::Cpu;
use crate::territory::{Piece, nearer};

/// The layout of the observations of one kind of game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Planes {
    geometry: &'static Geometry,
    area: usize,
    teams: bool,
    territory: bool,
}

impl Planes {
    pub fn new(position: &Position, territory: bool) -> Self {
        Self {
            geometry: position.geometry(),
            area: position.geometry().area(),
            teams: position.has_teams(),
            territory,
        }
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        7 + 3 * usize::from(self.teams) + 4 * usize::from(self.territory)
    }

    /// Planes, height and width.
    pub fn shape(&self) -> [usize; 3] {
        [self.count(), self.geometry.height(), self.geometry.width()]
    }

    /// The number of cells in one plane.
    pub fn area(&self) -> usize {
        self.area
    }

    /// The number of cells in one observation.
    #[inline(always)]
    pub fn cells(&self) -> usize {
        self.count() * self.area
    }

    /// [`Planes::write`], for callers outside a hot loop.
    pub fn write_one<T: Cell>(&self, state: &State, cells: &mut [T]) {
        Cpu::current().run(
            #[inline(always)]
            |cpu| self.write(cpu, state, cells),
        );
    }

    /// Writes one observation at the front of `cells`, as [`Cell::expand`] does.
    #[inline(always)]
    pub fn write<T: Cell>(&self, cpu: Cpu, state: &State, cells: &mut [T]) {
        let (pieces, turn, none) = (state.pieces(), state.turn(), Bitboard::EMPTY);
        let (picked, shooter) = match state.phase() {
            Phase::Pick => (none, none),
            Phase::Move { origin } => (Bitboard::of(origin), none),
            Phase::Shoot { destination, .. } => (none, Bitboard::of(destination)),
        };
        let (ours, theirs) = (pieces.amazons(turn), pieces.amazons(!turn));
        let common =
            [ours, theirs, pieces.arrows(), pieces.empty(), picked, shooter, state.legal()];
        T::expand(cpu, common, self.area, cells);
        if self.teams {
            let (seat, due) = (state.seat(), pieces.due());
            let standing_in = if seat == due { none } else { self.geometry.all() };
            let seats = [pieces.amazons_of(seat), pieces.amazons_of(due.next(true)), standing_in];
            T::expand(cpu, seats, self.area, &mut cells[7 * self.area..]);
        }
        if self.territory {
            let ([a, b], [c, d]) = (nearer(pieces, Piece::Queen), nearer(pieces, Piece::King));
            T::expand(cpu, [a, b, c, d], self.area, &mut cells[(self.count() - 4) * self.area..]);
        }
    }
}
