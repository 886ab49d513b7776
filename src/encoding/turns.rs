//! The ids of whole turns.

use crate::rules::{Bitboard, Geometry, Line, Move, Name, Square, State};
use crate::support::Cpu;
use std::array;
use std::sync::OnceLock;

/// For each square, the square that each of its slots names. A slot that is off the board names
/// the square itself, which is never a target.
type Slots = [[u8; 4 * Name::LIMIT]; Square::LIMIT];

fn slots_of(geometry: &'static Geometry, side: usize) -> &'static Slots {
    static BUILT: [[OnceLock<Box<Slots>>; Name::LIMIT]; Name::LIMIT] =
        [const { [const { OnceLock::new() }; Name::LIMIT] }; Name::LIMIT];
    let target = |from, slot: usize| {
        let (line, index) = (*Line::ALL.get(slot / side)?, (slot % side) as isize);
        let (row, column) = geometry.place(from);
        let steps = match line {
            Line::Column => index - row as isize,
            _ => (index - column as isize) * line.step().1,
        };
        geometry.along(from, line, steps)
    };
    let row = |from| array::from_fn(|slot| target(from, slot).unwrap_or(from).index() as u8);
    BUILT[geometry.width() - 1][geometry.height() - 1]
        .get_or_init(|| Box::new(array::from_fn(|from| row(Square::new(from)))))
}

/// For each place on a line, and then each set of empty places: what a queen there reaches.
pub(super) type LineReach = [u16];

/// The rules fill the table, on a board of one row.
fn line_reach(side: usize) -> &'static LineReach {
    static BUILT: [OnceLock<Vec<u16>>; Name::LIMIT] = [const { OnceLock::new() }; Name::LIMIT];
    BUILT[side - 1].get_or_init(|| {
        let row = Geometry::of(side, 1).expect("a side of a board is a board");
        let reach =
            |n: usize| row.reach(Cpu::PORTABLE, Square::new(n >> side), Bitboard(n as u128));
        (0..side << side).map(|entry| reach(entry).0 as u16).collect()
    })
}

/// Ids for whole turns: `(amazon * slots + destination) * slots + arrow`.
///
/// The amazon is counted among its side's, by square. A slot is `line * side + index`, where
/// `side` is the board's longer side and `index` is the target's column, or its row if the line
/// is a column.
#[derive(Clone, Copy, Debug)]
pub struct TurnIds {
    geometry: &'static Geometry,
    amazons: usize,
    pub(super) side: usize,
    pub(super) targets: &'static Slots,
    pub(super) reach: &'static LineReach,
}

impl TurnIds {
    pub fn new(geometry: &'static Geometry, amazons: usize) -> Self {
        let side = geometry.width().max(geometry.height());
        Self { geometry, amazons, side, targets: slots_of(geometry, side), reach: line_reach(side) }
    }

    /// The most amazons that a side may have.
    pub fn amazons(&self) -> usize {
        self.amazons
    }

    #[inline(always)]
    fn slots(&self) -> usize {
        4 * self.side
    }

    #[inline(always)]
    pub fn size(&self) -> usize {
        self.amazons * self.slots() * self.slots()
    }

    #[inline(always)]
    fn slot(&self, line: Line, target: Square) -> usize {
        let (row, column) = self.geometry.place(target);
        line as usize * self.side + if line == Line::Column { row } else { column }
    }

    fn slot_between(&self, from: Square, to: Square) -> Option<usize> {
        Some(self.slot(self.geometry.line_between(from, to)?, to))
    }

    #[inline(always)]
    fn target(&self, from: Square, slot: usize) -> Option<Square> {
        Some(Square::new(self.targets[from.index()][slot].into())).filter(|&target| target != from)
    }

    /// The id of a move by one of `amazons`, if both its parts follow a line.
    pub fn encode(&self, amazons: Bitboard, mv: Move) -> Option<usize> {
        let amazon = amazons.count_before(mv.origin) as usize;
        let destination = self.slot_between(mv.origin, mv.destination)?;
        let arrow = self.slot_between(mv.destination, mv.arrow)?;
        Some((amazon * self.slots() + destination) * self.slots() + arrow)
    }

    /// The squares that an id names for a side with these `amazons`, if they are on the board.
    #[inline(always)]
    pub fn decode(&self, cpu: Cpu, amazons: Bitboard, id: usize) -> Option<Move> {
        let (slots, id) = (self.slots() as u32, id as u32);
        let (block, arrow) = (id / slots, id % slots);
        let origin = amazons.nth(cpu, block / slots)?;
        let destination = self.target(origin, (block % slots) as usize)?;
        Some(Move { origin, destination, arrow: self.target(destination, arrow as usize)? })
    }

    #[inline(always)]
    pub(super) fn is_legal(&self, cpu: Cpu, state: &State, id: usize) -> bool {
        let position = state.pieces();
        let Some(mv) = self.decode(cpu, position.amazons(position.turn()), id) else {
            return false;
        };
        state.legal().contains(mv.origin)
            && position.destinations(cpu, mv.origin).contains(mv.destination)
            && position.targets(cpu, mv.origin, mv.destination).contains(mv.arrow)
    }
}
