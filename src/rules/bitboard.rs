//! A set of squares in one machine word pair.

use super::Square;
use super::select::nth_bit;
use crate::support::{Cpu, Rng};
use bytemuck::{Pod, Zeroable};
use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Not};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Bitboard(pub u128);

/// A load is cheaper than a 128-bit shift by a variable.
static SINGLES: [Bitboard; Square::LIMIT] = {
    let mut singles = [Bitboard::EMPTY; Square::LIMIT];
    let mut index = 0;
    while index < Square::LIMIT {
        singles[index] = Bitboard(1 << index);
        index += 1;
    }
    singles
};

impl Bitboard {
    pub const EMPTY: Self = Self(0);

    #[inline(always)]
    pub fn of(square: Square) -> Self {
        SINGLES[square.index()]
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline(always)]
    pub fn meets(self, other: Self) -> bool {
        !(self & other).is_empty()
    }

    #[inline(always)]
    pub fn contains(self, square: Square) -> bool {
        self.meets(Self::of(square))
    }

    /// Whether a number, which may be any, is that of a member.
    #[inline(always)]
    pub fn holds(self, number: u64) -> bool {
        let word = if number < 64 { self.0 as u64 } else { (self.0 >> 64) as u64 };
        (number < Square::LIMIT as u64) & (word >> (number % 64) & 1 == 1)
    }

    #[inline(always)]
    pub fn len(self) -> u32 {
        self.0.count_ones()
    }

    #[inline(always)]
    pub fn first(self) -> Option<Square> {
        (!self.is_empty()).then(|| Square::new(self.0.trailing_zeros() as usize))
    }

    /// How many members come before `square`.
    #[inline(always)]
    pub fn count_before(self, square: Square) -> u32 {
        (self.0 & (Self::of(square).0 - 1)).count_ones()
    }

    /// The member that has `count` members before it.
    #[inline(always)]
    pub fn nth(self, cpu: Cpu, count: u32) -> Option<Square> {
        (count < self.len()).then(
            #[inline(always)]
            || {
                let (low, high) = (self.0 as u64, (self.0 >> 64) as u64);
                let skipped = low.count_ones();
                let upper = count >= skipped;
                let pick = |a, b| std::hint::select_unpredictable(upper, a, b);
                let within =
                    nth_bit(cpu, pick(high, low), u64::from(count) - pick(skipped.into(), 0));
                Square::new((pick(64, 0) + within) as usize)
            },
        )
    }

    /// A member drawn uniformly.
    #[inline(always)]
    pub fn choose(self, cpu: Cpu, rng: &mut Rng) -> Option<Square> {
        self.nth(cpu, rng.below(self.len()))
    }
}

/// The members of a [`Bitboard`], in ascending order.
#[derive(Clone, Debug)]
pub struct Squares(Bitboard);

impl Iterator for Squares {
    type Item = Square;

    #[inline(always)]
    fn next(&mut self) -> Option<Square> {
        let square = self.0.first()?;
        self.0.0 &= self.0.0 - 1;
        Some(square)
    }
}

impl IntoIterator for Bitboard {
    type Item = Square;
    type IntoIter = Squares;

    #[inline(always)]
    fn into_iter(self) -> Squares {
        Squares(self)
    }
}

impl FromIterator<Square> for Bitboard {
    fn from_iter<I: IntoIterator<Item = Square>>(squares: I) -> Self {
        squares.into_iter().fold(Self::EMPTY, |set, square| set | Self::of(square))
    }
}

impl Not for Bitboard {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(!self.0)
    }
}

macro_rules! set_operator {
    ($trait:ident::$method:ident, $assign_trait:ident::$assign_method:ident) => {
        impl $trait for Bitboard {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }

        impl $assign_trait for Bitboard {
            #[inline(always)]
            fn $assign_method(&mut self, other: Self) {
                self.0.$assign_method(other.0);
            }
        }
    };
}

set_operator!(BitAnd::bitand, BitAndAssign::bitand_assign);
set_operator!(BitOr::bitor, BitOrAssign::bitor_assign);
set_operator!(BitXor::bitxor, BitXorAssign::bitxor_assign);

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::testing::random_bits;

    #[test]
    fn nth_agrees_with_iteration() {
        let mut rng = Rng::new(0, 0);
        let random = (0..500).map(|_| random_bits(&mut rng));
        for set in random.chain([Bitboard::EMPTY, !Bitboard::EMPTY]) {
            for (cpu, count) in
                Cpu::available().into_iter().flat_map(|c| (0..=128).map(move |n| (c, n)))
            {
                assert_eq!(set.nth(cpu, count), set.into_iter().nth(count as usize));
            }
        }
    }
}
