//! The observation: which planes there are, and what each marks.

use super::Cell;
use super::expand::pack;
use crate::regions::Nearer;
use crate::rules::{Bitboard, Geometry, Phase, Position, Square, State};
use crate::support::{Cpu, vectorised};

/// The layout of the observations of one kind of game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Planes {
    geometry: &'static Geometry,
    /// The cells in one plane.
    stride: usize,
    packed: bool,
    teams: bool,
    territory: bool,
}

impl Planes {
    pub fn new(position: &Position, territory: bool) -> Self {
        Self {
            geometry: position.geometry(),
            stride: position.geometry().area(),
            packed: false,
            teams: position.has_teams(),
            territory,
        }
    }

    /// The same planes with eight squares in each byte, the first in the lowest bit.
    pub fn packed(self) -> Self {
        Self { stride: self.area().div_ceil(8), packed: true, ..self }
    }

    /// Just the seven common planes.
    #[inline(always)]
    pub fn basic(self, packed: bool) -> Self {
        let stride = if packed { self.area().div_ceil(8) } else { self.area() };
        Self { stride, packed, teams: false, territory: false, ..self }
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        7 + 3 * usize::from(self.teams) + 4 * usize::from(self.territory)
    }

    /// Planes, height and width; or if they are packed, planes and bytes.
    pub fn shape(&self) -> Vec<usize> {
        if self.packed {
            vec![self.count(), self.stride]
        } else {
            vec![self.count(), self.geometry.height(), self.geometry.width()]
        }
    }

    #[inline(always)]
    pub fn geometry(&self) -> &'static Geometry {
        self.geometry
    }

    /// The number of squares.
    #[inline(always)]
    pub fn area(&self) -> usize {
        self.geometry.area()
    }

    /// The number of cells in one observation.
    #[inline(always)]
    pub fn cells(&self) -> usize {
        self.count() * self.stride
    }

    /// [`Planes::write`], for callers outside a hot loop.
    pub fn write_one<T: Cell>(&self, state: &State, cells: &mut [T]) {
        vectorised!(|cpu| self.write(cpu, state, cells),);
    }

    /// Writes one observation at the front of `cells`, as [`Cell::expand`] does.
    #[inline(always)]
    pub fn write<T: Cell>(&self, cpu: Cpu, state: &State, cells: &mut [T]) {
        self.write_pieces(cpu, state, cells);
        if self.territory {
            self.write_territory(cpu, &Nearer::of(state.pieces()), cells);
        }
    }

    /// [`Planes::write`] for up to [`LANES`](crate::regions::LANES) states, whose territory is found together.
    #[inline(always)]
    pub fn write_group<T: Cell>(&self, cpu: Cpu, states: &[State], cells: &mut [T]) {
        let mut nearer = None;
        if self.territory {
            nearer = Some(Nearer::of_each(self.geometry, states.iter().map(State::pieces)));
        }
        for (lane, state) in states.iter().enumerate() {
            let cells = &mut cells[lane * self.cells()..];
            self.write_pieces(cpu, state, cells);
            if let Some(nearer) = &nearer {
                self.write_territory(cpu, &nearer.get(lane), cells);
            }
        }
    }

    #[inline(always)]
    pub fn has_territory(&self) -> bool {
        self.territory
    }

    /// All planes but those of territory, which must be written after them.
    #[inline(always)]
    pub fn write_pieces<T: Cell>(&self, cpu: Cpu, state: &State, cells: &mut [T]) {
        let (pieces, turn, none) = (state.pieces(), state.turn(), Bitboard::EMPTY);
        let (ours, theirs) = (pieces.amazons(turn), pieces.amazons(!turn));
        let (empty, legal) = (pieces.empty(), state.legal());
        let arrows = self.geometry.all() ^ empty ^ ours ^ theirs;
        // Planes 4 and 5 mark at most one square between them.
        self.put(cpu, 0, [ours, theirs, arrows, empty, none, none, legal], cells);
        match state.phase() {
            Phase::Pick => {}
            Phase::Move { origin } => self.mark(4, origin, cells),
            Phase::Shoot { destination, .. } => self.mark(5, destination, cells),
        }
        if self.teams {
            let (seat, due) = (state.seat(), pieces.due());
            let standing_in = if seat == due { none } else { self.geometry.all() };
            let seats = [pieces.amazons_of(seat), pieces.amazons_of(due.next(true)), standing_in];
            self.put(cpu, 7, seats, cells);
        }
    }

    #[inline(always)]
    pub fn write_territory<T: Cell>(&self, cpu: Cpu, nearer: &Nearer, cells: &mut [T]) {
        let Nearer { queen: [a, b], king: [c, d] } = *nearer;
        self.put(cpu, self.count() - 4, [a, b, c, d], cells);
    }

    /// Sets one square of an empty plane.
    #[inline(always)]
    fn mark<T: Cell>(&self, plane: usize, square: Square, cells: &mut [T]) {
        let (first, square) = (plane * self.stride, square.index());
        if self.packed {
            bytemuck::cast_slice_mut(cells)[first + square / 8] = 1_u8 << (square % 8);
        } else {
            cells[first + square] = T::from(1);
        }
    }

    /// Writes some planes, from number `first` on.
    #[inline(always)]
    fn put<T: Cell, const P: usize>(
        &self,
        cpu: Cpu,
        first: usize,
        sets: [Bitboard; P],
        cells: &mut [T],
    ) {
        let cells = &mut cells[first * self.stride..];
        if self.packed {
            pack(sets, self.stride, bytemuck::cast_slice_mut(cells));
        } else {
            T::expand(cpu, sets, self.stride, cells);
        }
    }
}
