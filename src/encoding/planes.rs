//! The observation: which planes there are, and what each marks.

use super::Cell;
use super::expand::pack;
use super::lookahead::{self, Lookahead};
use crate::regions::{LANES, Nearer};
use crate::rules::{
    Bitboard, ByColor, Color, Geometry, Move, Phase, Position, Seat, Setup, Square, State,
};
use crate::support::{Cpu, vectorised};
use std::ops::Range;

/// The planes that an observation has besides those of the pieces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Territory {
    Off,
    /// Where each side is nearer.
    On,
    /// Those, and what each action does to them.
    Lookahead,
}

/// The layout of the observations of one kind of game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Planes {
    geometry: &'static Geometry,
    /// The cells in one plane.
    stride: usize,
    packed: bool,
    teams: bool,
    territory: Territory,
}

impl Planes {
    #[inline(always)]
    pub fn new(position: &Position, territory: Territory) -> Self {
        Self::of(position.geometry(), position.has_teams(), territory)
    }

    #[inline(always)]
    pub fn of(geometry: &'static Geometry, teams: bool, territory: Territory) -> Self {
        Self { geometry, stride: geometry.area(), packed: false, teams, territory }
    }

    /// With `packed`, each byte has eight squares, the first in the lowest bit.
    #[inline(always)]
    pub fn with_packing(self, packed: bool) -> Self {
        Self { stride: if packed { self.area().div_ceil(8) } else { self.area() }, packed, ..self }
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        self.piece_planes() + [0, 4, 4 + lookahead::PLANES][self.territory as usize]
    }

    #[inline(always)]
    fn piece_planes(&self) -> usize {
        7 + 3 * usize::from(self.teams)
    }

    /// The cells that [`Planes::write_pieces`] writes.
    #[inline(always)]
    pub fn piece_cells(&self) -> usize {
        self.piece_planes() * self.stride
    }

    /// Those of the plane that every action changes.
    #[inline(always)]
    pub fn legal_cells(&self) -> Range<usize> {
        6 * self.stride..7 * self.stride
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

    /// About how long one observation takes to find and write, in the time of one cell.
    pub fn work(&self) -> usize {
        let area = self.area();
        self.cells() + [0, 16 * area, 6 * area * area][self.territory as usize]
    }

    /// [`Planes::write`], for callers outside a hot loop.
    pub fn write_one<T: Cell>(&self, state: &State, cells: &mut [T]) {
        vectorised!(|cpu| self.write(cpu, state, cells),);
    }

    /// Writes one observation at the front of `cells`.
    #[inline(always)]
    pub fn write<T: Cell>(&self, cpu: Cpu, state: &State, cells: &mut [T]) {
        self.write_pieces(cpu, state, cells);
        if self.has_territory() {
            self.write_territory(cpu, &Nearer::of(state.pieces()), cells);
        }
        if self.has_lookahead() {
            self.write_lookahead(state, &mut Lookahead::default(), cells);
        }
    }

    /// [`Planes::write`] for any number of states.
    pub fn write_all<T: Cell>(&self, states: impl IntoIterator<Item = State>, cells: &mut [T]) {
        let (mut states, mut group) = (states.into_iter(), Vec::with_capacity(LANES));
        vectorised!(|cpu| for first in (0..).step_by(LANES) {
            group.clear();
            group.extend(states.by_ref().take(LANES));
            if group.is_empty() {
                break;
            }
            self.write_group(cpu, &group, &mut cells[first * self.cells()..]);
        });
    }

    /// [`Planes::write`] for up to [`LANES`] states, whose territory is found together.
    #[inline(always)]
    pub fn write_group<T: Cell>(&self, cpu: Cpu, states: &[State], cells: &mut [T]) {
        let (mut nearer, mut lookahead) = (None, Lookahead::default());
        if self.has_territory() {
            nearer = Some(Nearer::of_each(
                cpu,
                self.geometry,
                states.iter().map(|state| *state.pieces()),
            ));
        }
        for (lane, state) in states.iter().enumerate() {
            let cells = &mut cells[lane * self.cells()..];
            self.write_pieces(cpu, state, cells);
            if let Some(nearer) = &nearer {
                self.write_territory(cpu, &nearer.get(lane), cells);
            }
            if self.has_lookahead() {
                self.write_lookahead(state, &mut lookahead, cells);
            }
        }
    }

    #[inline(always)]
    pub fn has_territory(&self) -> bool {
        self.territory != Territory::Off
    }

    #[inline(always)]
    pub fn has_lookahead(&self) -> bool {
        self.territory == Territory::Lookahead
    }

    #[inline(always)]
    pub fn is_packed(&self) -> bool {
        self.packed
    }

    /// All planes but those of territory.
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
        self.write_seats(cpu, state, cells);
    }

    #[inline(always)]
    fn write_seats<T: Cell>(&self, cpu: Cpu, state: &State, cells: &mut [T]) {
        let (pieces, seat, due) = (state.pieces(), state.seat(), state.pieces().due());
        if pieces.has_teams() {
            let standing_in = if seat == due { Bitboard::EMPTY } else { self.geometry.all() };
            let seats = [pieces.amazons_of(seat), pieces.amazons_of(due.next(true)), standing_in];
            self.put(cpu, 7, seats, cells);
        }
    }

    /// Brings the unpacked planes of the pieces up to date after one action, which has led to `state`
    /// and may have completed a move. It writes far fewer cells than [`Planes::write_pieces`].
    #[inline(always)]
    pub fn write_changes<T: Cell>(
        &self,
        cpu: Cpu,
        state: &State,
        played: Option<Move>,
        cells: &mut [T],
    ) {
        if let Some(Move { destination, arrow, .. }) = played {
            let (pieces, turn) = (state.pieces(), state.turn());
            self.put(cpu, 0, [pieces.amazons(turn), pieces.amazons(!turn)], cells);
            self.set([(2, arrow, 1), (3, arrow, 0), (5, destination, 0)], cells);
        }
        match state.phase() {
            Phase::Pick => {}
            Phase::Move { origin } => self.set([(4, origin, 1)], cells),
            Phase::Shoot { origin: from, destination: to } => {
                self.set([(0, from, 0), (3, from, 1), (4, from, 0)], cells);
                self.set([(0, to, 1), (3, to, 0), (5, to, 1)], cells);
            }
        }
        self.put(cpu, 6, [state.legal()], cells);
        self.write_seats(cpu, state, cells);
    }

    /// Each change is a plane, a square and its new value.
    #[inline(always)]
    fn set<T: Cell, const N: usize>(&self, changes: [(usize, Square, u8); N], cells: &mut [T]) {
        for (plane, square, value) in changes {
            cells[plane * self.stride + square.index()] = T::from(value);
        }
    }

    #[inline(always)]
    pub fn write_territory<T: Cell>(&self, cpu: Cpu, nearer: &Nearer, cells: &mut [T]) {
        let Nearer { queen: [a, b], king: [c, d] } = *nearer;
        self.put(cpu, self.piece_planes(), [a, b, c, d], cells);
    }

    pub fn write_lookahead<T: Cell>(
        &self,
        state: &State,
        lookahead: &mut Lookahead,
        cells: &mut [T],
    ) {
        self.put_lookahead(lookahead.planes(state.pieces(), state.phase(), state.legal()), cells);
    }

    #[inline(never)]
    fn put_lookahead<T: Cell>(&self, sets: [Bitboard; lookahead::PLANES], cells: &mut [T]) {
        vectorised!(|cpu| for (plane, set) in (self.piece_planes() + 4..).zip(sets) {
            self.put(cpu, plane, [set], cells);
        });
    }

    /// Writes all of an unpacked observation with lookahead, given the planes of its `pieces`. If those
    /// show no position, the others are empty.
    pub fn complete(&self, pieces: &[u8], misere: bool, cells: &mut [u8]) {
        let [ours, theirs, arrows, _, picked, shooter, legal] = std::array::from_fn(|plane| {
            let marked = |square: &Square| pieces[plane * self.stride + square.index()] != 0;
            self.geometry.all().into_iter().filter(marked).collect::<Bitboard>()
        });
        let phase = match (picked.first(), shooter.first()) {
            (Some(origin), _) => Phase::Move { origin },
            (_, Some(destination)) => Phase::Shoot { origin: destination, destination },
            _ => Phase::Pick,
        };
        let (own, rest) = cells.split_at_mut(self.piece_cells());
        own.copy_from_slice(&pieces[..own.len()]);
        rest.fill(0);
        let (amazons, seconds, due) =
            (ByColor([ours, theirs]), Bitboard::EMPTY, Seat::first(Color::White));
        if let Ok(found) =
            Position::new(Setup { geometry: self.geometry, amazons, arrows, seconds, due, misere })
        {
            self.write_territory(Cpu::current(), &Nearer::of(&found), cells);
            self.put_lookahead(Lookahead::default().planes(&found, phase, legal), cells);
        }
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
