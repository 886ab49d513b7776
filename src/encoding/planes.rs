//! The observation: which planes there are, and what each marks.

use super::Cell;
use crate::rules::{Bitboard, Geometry, Phase, Position, State};
use crate::support::Cpu;

/// The layout of the observations of one kind of game.
#[derive(Clone, Copy, Debug)]
pub struct Planes {
    geometry: &'static Geometry,
    teams: bool,
}

impl Planes {
    pub fn new(position: &Position) -> Self {
        Self { geometry: position.geometry(), teams: position.has_teams() }
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        7 + 3 * usize::from(self.teams)
    }

    /// Planes, height and width.
    pub fn shape(&self) -> [usize; 3] {
        [self.count(), self.geometry.height(), self.geometry.width()]
    }

    /// The number of cells in one observation.
    #[inline(always)]
    pub fn cells(&self) -> usize {
        self.count() * self.geometry.area()
    }

    /// Writes every cell of one observation.
    #[inline(always)]
    pub fn write<T: Cell>(&self, cpu: Cpu, state: &State, cells: &mut [T]) {
        let (position, path) = (state.position(), state.phase().path());
        let turn = position.turn();
        let (picked, shooter) = match state.phase() {
            Phase::Pick => (Bitboard::EMPTY, Bitboard::EMPTY),
            Phase::Move { origin } => (Bitboard::of(origin), Bitboard::EMPTY),
            Phase::Shoot { destination, .. } => (Bitboard::EMPTY, Bitboard::of(destination)),
        };
        let mut out = Writer { cpu, area: self.geometry.area(), cells };
        out.plane(position.amazons(turn) ^ path);
        out.plane(position.amazons(!turn));
        out.plane(position.arrows());
        out.plane(position.empty() ^ path);
        out.plane(picked);
        out.plane(shooter);
        out.plane(state.legal());
        if self.teams {
            let (seat, due) = (position.seat(), position.due());
            out.plane(position.amazons_of(seat) ^ path);
            out.plane(position.amazons_of(due.next(true)));
            out.plane(if seat == due { Bitboard::EMPTY } else { self.geometry.all() });
        }
    }
}

/// The cells of an observation that are still to be written.
struct Writer<'a, T> {
    cpu: Cpu,
    area: usize,
    cells: &'a mut [T],
}

impl<T: Cell> Writer<'_, T> {
    #[inline(always)]
    fn plane(&mut self, set: Bitboard) {
        let (plane, rest) = std::mem::take(&mut self.cells).split_at_mut(self.area);
        T::expand(self.cpu, set, plane);
        self.cells = rest;
    }
}
