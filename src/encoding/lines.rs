//! The legal whole turns, in the layout of their ids.
//!
//! A slot names a place on one of four lines. So with the board kept line by line, a queen's reach
//! is four look-ups in a table for one line, and needs no reordering.

use super::turns::{LineReach, TurnIds};
use crate::rules::{Bitboard, Geometry, Name, Square, State};

const SIDE: usize = Name::LIMIT;

/// The empty squares of each line. A column's bits are rows, and any other line's are columns.
struct Lines {
    rows: [u16; SIDE],
    columns: [u16; SIDE],
    /// By `row + 15 - column`, and by `row + column`.
    diagonals: [u16; 2 * SIDE],
    antidiagonals: [u16; 2 * SIDE],
}

/// For each row, the column in which each antidiagonal crosses it, or each diagonal.
const fn crossings(anti: bool) -> [[u16; 2 * SIDE]; SIDE] {
    let (mut table, mut square) = ([[0; 2 * SIDE]; SIDE], 0);
    while square < SIDE * SIDE {
        let (row, column) = (square / SIDE, square % SIDE);
        table[row][row + if anti { column } else { SIDE - 1 - column }] = 1 << column;
        square += 1;
    }
    table
}

static CROSSINGS: [[[u16; 2 * SIDE]; SIDE]; 2] = [crossings(false), crossings(true)];

impl Lines {
    #[inline(always)]
    fn new(geometry: &Geometry, empty: Bitboard) -> Self {
        let (none, width) = ([0; 2 * SIDE], geometry.width() % 32);
        let mut lines =
            Self { rows: [0; SIDE], columns: [0; SIDE], diagonals: none, antidiagonals: none };
        let mut rest = empty.0;
        for row in 0..geometry.height().min(SIDE) {
            let cells = (rest as u32 & ((1 << width) - 1)) as u16;
            (lines.rows[row], rest) = (cells, rest >> width);
            // The fence makes the compiler vectorise along the lines, not across the rows.
            let [falling, rising] =
                std::hint::black_box(&CROSSINGS).each_ref().map(|all| &all[row]);
            let own = &std::hint::black_box(&CROSSINGS)[1][0];
            for line in 0..2 * SIDE {
                lines.diagonals[line] |= cells & falling[line];
                lines.antidiagonals[line] |= cells & rising[line];
            }
            let bit = 1 << row;
            for (column, own) in lines.columns.iter_mut().zip(own) {
                *column |= (cells & own).min(1) * bit;
            }
        }
        lines
    }

    /// The lines through a square, each with the square's place on it.
    #[inline(always)]
    fn through(&mut self, (row, column): (usize, usize)) -> [(&mut u16, usize); 4] {
        let (row, column) = (row % SIDE, column % SIDE);
        [
            (&mut self.rows[row], column),
            (&mut self.columns[column], row),
            (&mut self.diagonals[row + SIDE - 1 - column], column),
            (&mut self.antidiagonals[row + column], column),
        ]
    }

    #[inline(always)]
    fn toggle(&mut self, square: (usize, usize)) {
        for (line, place) in self.through(square) {
            *line ^= 1 << place;
        }
    }

    /// A bit for each slot that a queen on this square reaches.
    #[inline(always)]
    fn reach(&mut self, table: &LineReach, side: usize, square: (usize, usize)) -> u64 {
        let mut slots = 0;
        for (line, place) in self.through(square).into_iter().rev() {
            slots = slots << side | u64::from(table[place << side | usize::from(*line)]);
        }
        slots
    }
}

/// For each legal move of an amazon, in ascending order: its first id, and a bit for each arrow.
#[inline(always)]
pub(super) fn each_block(ids: &TurnIds, state: &State, mut block: impl FnMut(usize, u64)) {
    let (position, TurnIds { side, reach, targets, .. }) = (state.pieces(), *ids);
    let (geometry, slots) = (position.geometry(), 4 * side);
    let mut lines = Lines::new(geometry, position.empty());
    for origin in state.legal() {
        let first = position.amazons(position.turn()).count_before(origin) as usize * slots;
        let mut destinations = lines.reach(reach, side, geometry.place(origin));
        lines.toggle(geometry.place(origin));
        while destinations != 0 {
            let slot = destinations.trailing_zeros() as usize;
            destinations &= destinations - 1;
            let destination = Square::new(targets[origin.index()][slot].into());
            block((first + slot) * slots, lines.reach(reach, side, geometry.place(destination)));
        }
        lines.toggle(geometry.place(origin));
    }
}
