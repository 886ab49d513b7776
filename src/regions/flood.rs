//! Moving a whole set of squares at once, as kings or as queens.

use super::lanes::Sets;
use crate::rules::{Bitboard, Geometry};

/// The empty squares of a board, prepared for floods.
pub struct Ground<S> {
    pub empty: S,
    /// For each of the eight directions, the squares at the end of a free run of 1, 2 and 3.
    runs: [[S; 3]; 8],
    /// How a step changes a square's number, on each line.
    strides: [u32; 4],
    /// How many runs of 3 cross the board, after one run of 1 and one of 2.
    triples: usize,
    pub without_left: S,
    pub without_right: S,
}

/// Repeats a statement for the eight directions, with the direction as a constant.
macro_rules! each_direction {
    (|$direction:ident| $body:expr) => { each_direction!($direction, $body, 0 1 2 3 4 5 6 7) };
    ($direction:ident, $body:expr, $($number:literal)+) => {$({
        let $direction: usize = $number;
        $body;
    })+};
}

impl<S: Sets> Ground<S> {
    #[inline(always)]
    pub fn new(geometry: &Geometry, empty: S) -> Self {
        let width = geometry.width() as u32;
        let [without_left, without_right] = geometry.without_edges();
        let (without_left, without_right) = (empty.splat(without_left), empty.splat(without_right));
        let mut ground = Self {
            empty,
            runs: [[empty; 3]; 8],
            // A board of one file has no antidiagonal, and its mask below is empty.
            strides: [1, width, width + 1, (width - 1).max(1)],
            triples: geometry.width().max(geometry.height()).saturating_sub(4).div_ceil(3),
            without_left,
            without_right,
        };
        each_direction!(|direction| {
            // A step sideways must not come back in at the other edge.
            let one = match direction {
                0 | 2 | 7 => empty & without_left,
                3 | 4 | 6 => empty & without_right,
                _ => empty,
            };
            let two = one & ground.shift(one, direction, 1);
            ground.runs[direction] = [one, two, one & ground.shift(two, direction, 1)];
        });
        ground
    }

    #[inline(always)]
    fn shift(&self, set: S, direction: usize, steps: u32) -> S {
        let by = self.strides[direction % 4] * steps;
        if direction < 4 { set.up(by) } else { set.down(by) }
    }

    /// The empty squares that are in a set or one queen move from it.
    #[inline(always)]
    pub fn queen_step(&self, from: S) -> S {
        let mut reached = from;
        each_direction!(|direction| {
            let [one, two, three] = self.runs[direction];
            let mut ray = from | one & self.shift(from, direction, 1);
            ray = ray | two & self.shift(ray, direction, 2);
            for _ in 0..self.triples {
                ray = ray | three & self.shift(ray, direction, 3);
            }
            reached = reached | ray;
        });
        reached & self.empty
    }

    /// The empty squares that are in a set or next to it.
    #[inline(always)]
    pub fn king_step(&self, from: S) -> S {
        self.spread(from) & self.empty
    }

    /// The squares that are in a set or next to it, and perhaps some below the board.
    #[inline(always)]
    pub fn spread(&self, from: S) -> S {
        let row = from | self.beside(from).0;
        row | row.up(self.strides[1]) | row.down(self.strides[1])
    }

    /// The empty squares whose `open` neighbours fall into two or more groups, which an arrow there
    /// may part.
    #[inline(always)]
    pub fn narrows(&self, open: S) -> S {
        let (west, east) = ((open & self.without_right).up(1), (open & self.without_left).down(1));
        let width = self.strides[1];
        let (north, south) = (open.up(width), open.down(width));
        // Going round, a group starts after each side that is blocked.
        let a = !north & (east.up(width) | east);
        let b = !east & (east.down(width) | south);
        let c = !south & (west.down(width) | west);
        let d = !west & (west.up(width) | north);
        (a & b | c & d | (a | b) & (c | d)) & self.empty
    }

    /// The squares with a member of the set to their left or right, and those with both.
    #[inline(always)]
    fn beside(&self, set: S) -> (S, S) {
        let (right, left) = ((set & self.without_right).up(1), (set & self.without_left).down(1));
        (right | left, right & left)
    }

    /// The empty squares that touch at most one member of a set.
    #[inline(always)]
    pub fn dead_ends(&self, set: S) -> S {
        let (one, two) = self.beside(set);
        let (row_one, row_two, width) = (one | set, two | one & set, self.strides[1]);
        let (above, below) = (row_one.up(width), row_one.down(width));
        let twice =
            two | row_two.up(width) | row_two.down(width) | above & below | one & (above | below);
        self.empty & !twice
    }
}

/// All of `within` that kings in `from` can walk to.
#[inline]
pub fn flood(geometry: &Geometry, from: Bitboard, within: Bitboard) -> Bitboard {
    let mut reached = geometry.spread(from) & within;
    loop {
        let further = geometry.spread(reached) & within;
        if further == reached {
            return reached;
        }
        reached = further;
    }
}
