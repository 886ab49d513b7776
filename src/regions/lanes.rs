//! Eight boards side by side.

use crate::rules::Bitboard;
use crate::support::{LANES, Words};
use std::ops::{BitAnd, BitOr, Not};

/// A set of squares on one board, or on each of several.
pub trait Sets: Copy + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self> {
    /// That set on every board, in the same form as this.
    fn splat(self, set: Bitboard) -> Self;
    /// Adds `by`, from 1 to 63, to every square's number.
    fn up(self, by: u32) -> Self;
    fn down(self, by: u32) -> Self;
    /// Whether any board has any square.
    fn any(self) -> bool;
}

impl Sets for Bitboard {
    #[inline(always)]
    fn splat(self, set: Bitboard) -> Self {
        set
    }

    #[inline(always)]
    fn up(self, by: u32) -> Self {
        Self(self.0 << (by % 64))
    }

    #[inline(always)]
    fn down(self, by: u32) -> Self {
        Self(self.0 >> (by % 64))
    }

    #[inline(always)]
    fn any(self) -> bool {
        !self.is_empty()
    }
}

/// A set of each of up to [`LANES`] boards, as it is put together or taken apart.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub struct Row([[u64; LANES]; 2]);

impl Row {
    #[inline(always)]
    pub fn set(&mut self, lane: usize, set: Bitboard) {
        (self.0[0][lane], self.0[1][lane]) = (set.0 as u64, (set.0 >> 64) as u64);
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> Bitboard {
        Bitboard(u128::from(self.0[1][lane]) << 64 | u128::from(self.0[0][lane]))
    }

    #[inline(always)]
    pub fn load<W: Words>(&self, like: W) -> Lanes<W> {
        Lanes { low: like.with(self.0[0]), high: like.with(self.0[1]) }
    }
}

/// The same, as it is worked on.
#[derive(Clone, Copy)]
pub struct Lanes<W> {
    low: W,
    high: W,
}

impl<W: Words> Lanes<W> {
    #[inline(always)]
    pub fn row(self) -> Row {
        Row([self.low.array(), self.high.array()])
    }

    #[inline(always)]
    pub fn count(self) -> W {
        self.low.ones_with(self.high)
    }

    /// Each board's lowest square alone.
    #[inline(always)]
    pub fn lowest(self) -> Self {
        let Self { low, high } = self;
        let zeros = low.splat(0);
        Self {
            low: low.and(zeros.minus(low)),
            high: high.and(zeros.minus(high)).and(low.if_zero()),
        }
    }

    /// These squares, which are next to that of `centre` on a board of this `width`, as a byte in which
    /// they stand row by row.
    #[inline(always)]
    pub fn ring(self, centre: Self, width: u32) -> W {
        // They lie within 64 of each other, so one word holds them all, and is turned into place.
        let (word, centre) = (self.low.or(self.high), centre.low.or(centre.high));
        let (zeros, last) = (word.splat(0), word.splat(63));
        let by =
            centre.minus(word.splat(1)).ones_with(zeros).minus(word.splat(u64::from(width) + 1));
        let top = word.shifted_down(by.and(last)).or(word.shifted_up(zeros.minus(by).and(last)));
        let (middle, bottom, three) = (top.down(width), top.down(2 * width), word.splat(7));
        let sides = middle.and(word.splat(1)).up(3).or(middle.and(word.splat(4)).up(2));
        top.and(three).or(sides).or(bottom.and(three).up(5))
    }
}

impl<W: Words> Sets for Lanes<W> {
    #[inline(always)]
    fn splat(self, set: Bitboard) -> Self {
        Self { low: self.low.splat(set.0 as u64), high: self.low.splat((set.0 >> 64) as u64) }
    }

    #[inline(always)]
    fn up(self, by: u32) -> Self {
        Self { low: self.low.up(by), high: self.high.up_from(self.low, by) }
    }

    #[inline(always)]
    fn down(self, by: u32) -> Self {
        Self { low: self.high.up_from(self.low, 64 - by), high: self.high.down(by) }
    }

    #[inline(always)]
    fn any(self) -> bool {
        self.low.or(self.high).any()
    }
}

impl<W: Words> BitAnd for Lanes<W> {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self { low: self.low.and(other.low), high: self.high.and(other.high) }
    }
}

impl<W: Words> BitOr for Lanes<W> {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self { low: self.low.or(other.low), high: self.high.or(other.high) }
    }
}

impl<W: Words> Not for Lanes<W> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        let ones = self.low.splat(u64::MAX);
        Self { low: self.low.xor(ones), high: self.high.xor(ones) }
    }
}
