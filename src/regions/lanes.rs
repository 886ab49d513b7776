//! Eight boards side by side. The code is plain loops, which the compiler turns into whatever
//! vector instructions `vectorised!` allows it.

use crate::rules::Bitboard;
use std::ops::{Add, BitAnd, BitOr, Not, Sub};

pub const LANES: usize = 8;

/// A set of squares on one board, or on each of several.
pub trait Sets: Copy + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self> {
    fn splat(set: Bitboard) -> Self;
    /// Adds `by`, from 1 to 63, to every square's number.
    fn up(self, by: u32) -> Self;
    fn down(self, by: u32) -> Self;
    /// Whether any board has any square.
    fn any(self) -> bool;
}

impl Sets for Bitboard {
    #[inline(always)]
    fn splat(set: Bitboard) -> Self {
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

/// An array with one entry for each lane. `array::from_fn` is not always inlined.
macro_rules! each {
    (|$lane:ident| $value:expr) => {{
        let mut all = [0; LANES];
        let mut $lane = 0;
        while $lane < LANES {
            all[$lane] = $value;
            $lane += 1;
        }
        all
    }};
}

#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub struct Lanes {
    low: [u64; LANES],
    high: [u64; LANES],
}

impl Lanes {
    #[inline(always)]
    pub fn set(&mut self, lane: usize, set: Bitboard) {
        (self.low[lane], self.high[lane]) = (set.0 as u64, (set.0 >> 64) as u64);
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> Bitboard {
        Bitboard(u128::from(self.high[lane]) << 64 | u128::from(self.low[lane]))
    }

    #[inline(always)]
    pub fn count(self) -> Counts {
        let ones = |word: u64| i64::from(word.count_ones());
        Counts(each!(|i| ones(self.low[i]) + ones(self.high[i])))
    }

    /// Each board's lowest square alone.
    #[inline(always)]
    pub fn lowest(self) -> Self {
        let lowest = |word: u64| word & word.wrapping_neg();
        // All ones if the word is 0. A comparison would be compiled lane by lane.
        let if_none = |word: u64| ((!word & word.wrapping_sub(1)) as i64 >> 63) as u64;
        let none = std::hint::black_box(each!(|i| if_none(self.low[i])));
        Self {
            low: each!(|i| lowest(self.low[i])),
            high: each!(|i| lowest(self.high[i]) & none[i]),
        }
    }
}

impl Sets for Lanes {
    #[inline(always)]
    fn splat(set: Bitboard) -> Self {
        Self { low: [set.0 as u64; LANES], high: [(set.0 >> 64) as u64; LANES] }
    }

    #[inline(always)]
    fn up(self, by: u32) -> Self {
        let (by, back) = (by % 64, by.wrapping_neg() % 64);
        Self {
            low: each!(|i| self.low[i] << by),
            high: each!(|i| self.high[i] << by | self.low[i] >> back),
        }
    }

    #[inline(always)]
    fn down(self, by: u32) -> Self {
        let (by, back) = (by % 64, by.wrapping_neg() % 64);
        Self {
            low: each!(|i| self.low[i] >> by | self.high[i] << back),
            high: each!(|i| self.high[i] >> by),
        }
    }

    #[inline(always)]
    fn any(self) -> bool {
        each!(|i| self.low[i] | self.high[i]).iter().fold(0, |all, word| all | word) != 0
    }
}

impl BitAnd for Lanes {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self {
            low: each!(|i| self.low[i] & other.low[i]),
            high: each!(|i| self.high[i] & other.high[i]),
        }
    }
}

impl BitOr for Lanes {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self {
            low: each!(|i| self.low[i] | other.low[i]),
            high: each!(|i| self.high[i] | other.high[i]),
        }
    }
}

impl Not for Lanes {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self { low: each!(|i| !self.low[i]), high: each!(|i| !self.high[i]) }
    }
}

/// A number for each board.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub struct Counts(pub [i64; LANES]);

impl Counts {
    /// How far each falls short of `enough`.
    #[inline(always)]
    pub fn below(self, enough: i64) -> Self {
        Self(each!(|i| (enough - self.0[i]).max(0)))
    }

    /// Each number where `gate` is not zero, and 0 elsewhere.
    #[inline(always)]
    pub fn only_if(self, gate: Self) -> Self {
        Self(each!(|i| if gate.0[i] != 0 { self.0[i] } else { 0 }))
    }

    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        Self(each!(|i| self.0[i].max(other.0[i])))
    }
}

impl Add for Counts {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(each!(|i| self.0[i] + other.0[i]))
    }
}

impl Sub for Counts {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(each!(|i| self.0[i] - other.0[i]))
    }
}
