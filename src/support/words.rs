//! Eight words that are worked on at once, in the vectors of each level.
//!
//! Left to vectorise plain arrays, the compiler often goes across the wrong axis, at twice the cost.
//! `[u64; LANES]` is the safe twin.

#![allow(unsafe_code)]

use super::{Cpu, Level};

pub const LANES: usize = 8;

/// A value of a vector type proves that the machine has its instructions: [`Cpu::lend_words`] makes the
/// first, and all others are made from one.
pub trait Words: Copy {
    fn with(self, words: [u64; LANES]) -> Self;
    fn array(self) -> [u64; LANES];
    fn and(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;
    fn plus(self, other: Self) -> Self;
    fn minus(self, other: Self) -> Self;
    /// For signed numbers that fit 32 bits.
    fn max(self, other: Self) -> Self;
    /// Each word by its own number of bits, from 0 to 63.
    fn shifted_up(self, bits: Self) -> Self;
    fn shifted_down(self, bits: Self) -> Self;
    /// All ones for each word that is 0, and 0 for the others.
    fn if_zero(self) -> Self;
    /// How many bits are set in each word and the other's together.
    fn ones_with(self, other: Self) -> Self;
    fn any(self) -> bool;

    #[inline(always)]
    fn splat(self, word: u64) -> Self {
        self.with([word; LANES])
    }

    #[inline(always)]
    fn up(self, bits: u32) -> Self {
        self.shifted_up(self.splat((bits % 64).into()))
    }

    #[inline(always)]
    fn down(self, bits: u32) -> Self {
        self.shifted_down(self.splat((bits % 64).into()))
    }

    /// Up by from 1 to 63 bits, with the highest of `below` coming in.
    #[inline(always)]
    fn up_from(self, below: Self, bits: u32) -> Self {
        self.up(bits).or(below.down(bits.wrapping_neg()))
    }

    /// How far each falls short of `enough`.
    #[inline(always)]
    fn below(self, enough: u64) -> Self {
        self.splat(enough).minus(self).max(self.splat(0))
    }

    /// Each word where `gate` is not zero, and 0 elsewhere.
    #[inline(always)]
    fn only_if(self, gate: Self) -> Self {
        self.and(gate.if_zero().xor(self.splat(u64::MAX)))
    }
}

/// Work that is compiled for each kind of [`Words`]. Mark `run` and its callees `#[inline(always)]`.
pub trait OnWords {
    type Output;

    fn run<W: Words>(self, zeros: W) -> Self::Output;
}

impl Cpu {
    #[inline(never)]
    pub fn lend_words<T: OnWords>(self, work: T) -> T::Output {
        #[cfg(target_arch = "x86_64")]
        use {
            super::cpu::{with_avx2, with_avx512},
            bytemuck::Zeroable,
        };
        match self.level() {
            Level::Portable => work.run([0; LANES]),
            // SAFETY: a `Cpu` of this level proves that the machine has its features.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => unsafe {
                with_avx2(
                    #[inline(always)]
                    |_| work.run(x86::Avx2(Zeroable::zeroed())),
                )
            },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => unsafe {
                with_avx512(
                    #[inline(always)]
                    |_| work.run(x86::Avx512(Zeroable::zeroed())),
                )
            },
        }
    }
}

/// Methods of two operands, from the names of those and what is done with a part of each.
macro_rules! pairwise {
    ($each:ident: $($name:ident($a:ident, $b:ident) => $value:expr,)+) => {$(
        #[inline(always)]
        fn $name(self, other: Self) -> Self {
            $each!(self, other, |$a, $b| $value)
        }
    )+};
}

macro_rules! each_word {
    ($one:expr, $other:expr, |$a:ident, $b:ident| $value:expr) => {{
        let (mut all, others, mut lane) = ($one, $other, 0);
        while lane < LANES {
            let ($a, $b) = (all[lane], others[lane]);
            all[lane] = $value;
            lane += 1;
        }
        all
    }};
}

impl Words for [u64; LANES] {
    pairwise! { each_word:
        with(_a, b) => b,
        and(a, b) => a & b,
        or(a, b) => a | b,
        xor(a, b) => a ^ b,
        plus(a, b) => a.wrapping_add(b),
        minus(a, b) => a.wrapping_sub(b),
        max(a, b) => Ord::max(a as i64, b as i64) as u64,
        shifted_up(a, b) => a << (b % 64),
        shifted_down(a, b) => a >> (b % 64),
        ones_with(a, b) => (a.count_ones() + b.count_ones()).into(),
    }

    #[inline(always)]
    fn array(self) -> Self {
        self
    }

    #[inline(always)]
    fn up(self, bits: u32) -> Self {
        each_word!(self, self, |a, _b| a << (bits % 64))
    }

    #[inline(always)]
    fn down(self, bits: u32) -> Self {
        each_word!(self, self, |a, _b| a >> (bits % 64))
    }

    #[inline(always)]
    fn if_zero(self) -> Self {
        each_word!(self, self, |a, _b| u64::from(a == 0).wrapping_neg())
    }

    #[inline(always)]
    fn any(self) -> bool {
        self.iter().fold(0, |all, word| all | word) != 0
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use super::{LANES, Words};
    use bytemuck::must_cast;
    use std::arch::x86_64::*;

    #[derive(Clone, Copy)]
    pub struct Avx2(pub(super) [__m256i; 2]);

    #[derive(Clone, Copy)]
    pub struct Avx512(pub(super) __m512i);

    macro_rules! each_half {
        ($one:expr, $other:expr, |$a:ident, $b:ident| $value:expr) => {{
            let ([$a, second], [$b, other]) = ($one.0, $other.0);
            // SAFETY: the operands prove that the machine has AVX2, and no pointer is used.
            unsafe {
                let first = $value;
                let ($a, $b) = (second, other);
                Self([first, $value])
            }
        }};
    }

    macro_rules! whole {
        ($one:expr, $other:expr, |$a:ident, $b:ident| $value:expr) => {{
            let ($a, $b) = ($one.0, $other.0);
            // SAFETY: the operands prove that the machine has this level, and no pointer is used.
            Self(unsafe { $value })
        }};
    }

    /// The bits that are set in each byte.
    #[target_feature(enable = "avx2")]
    #[inline]
    fn ones_in_bytes(words: __m256i) -> __m256i {
        const OF_NIBBLES: [u8; 16] = [0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4];
        let (table, nibble) = (must_cast([OF_NIBBLES; 2]), _mm256_set1_epi8(15));
        let low = _mm256_shuffle_epi8(table, _mm256_and_si256(words, nibble));
        let high = _mm256_and_si256(_mm256_srli_epi16::<4>(words), nibble);
        _mm256_add_epi8(low, _mm256_shuffle_epi8(table, high))
    }

    impl Words for Avx2 {
        pairwise! { each_half:
            and(a, b) => _mm256_and_si256(a, b),
            or(a, b) => _mm256_or_si256(a, b),
            xor(a, b) => _mm256_xor_si256(a, b),
            plus(a, b) => _mm256_add_epi64(a, b),
            minus(a, b) => _mm256_sub_epi64(a, b),
            max(a, b) => _mm256_max_epi32(a, b),
            shifted_up(a, b) => _mm256_sllv_epi64(a, b),
            shifted_down(a, b) => _mm256_srlv_epi64(a, b),
            ones_with(a, b) => {
                let both = _mm256_add_epi8(ones_in_bytes(a), ones_in_bytes(b));
                _mm256_sad_epu8(both, _mm256_setzero_si256())
            },
        }

        #[inline(always)]
        fn with(self, words: [u64; LANES]) -> Self {
            Self(must_cast(words))
        }

        #[inline(always)]
        fn array(self) -> [u64; LANES] {
            must_cast(self.0)
        }

        #[inline(always)]
        fn if_zero(self) -> Self {
            each_half!(self, self.splat(0), |a, b| _mm256_cmpeq_epi64(a, b))
        }

        #[inline(always)]
        fn any(self) -> bool {
            let [either, _] = self.or(Self([self.0[1]; 2])).0;
            // SAFETY: as above.
            unsafe { _mm256_testz_si256(either, either) == 0 }
        }
    }

    impl Words for Avx512 {
        pairwise! { whole:
            and(a, b) => _mm512_and_si512(a, b),
            or(a, b) => _mm512_or_si512(a, b),
            xor(a, b) => _mm512_xor_si512(a, b),
            plus(a, b) => _mm512_add_epi64(a, b),
            minus(a, b) => _mm512_sub_epi64(a, b),
            max(a, b) => _mm512_max_epi64(a, b),
            shifted_up(a, b) => _mm512_sllv_epi64(a, b),
            shifted_down(a, b) => _mm512_srlv_epi64(a, b),
            ones_with(a, b) => _mm512_add_epi64(_mm512_popcnt_epi64(a), _mm512_popcnt_epi64(b)),
        }

        #[inline(always)]
        fn with(self, words: [u64; LANES]) -> Self {
            Self(must_cast(words))
        }

        #[inline(always)]
        fn array(self) -> [u64; LANES] {
            must_cast(self.0)
        }

        #[inline(always)]
        fn if_zero(self) -> Self {
            whole!(self, self, |a, b| _mm512_movm_epi64(_mm512_testn_epi64_mask(a, b)))
        }

        #[inline(always)]
        fn any(self) -> bool {
            // SAFETY: as above.
            unsafe { _mm512_test_epi64_mask(self.0, self.0) != 0 }
        }

        #[inline(always)]
        fn up_from(self, below: Self, bits: u32) -> Self {
            whole!(self, below, |a, b| _mm512_shldv_epi64(a, b, self.splat(bits.into()).0))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::Rng;

    struct Everything([[u64; LANES]; 2]);

    impl OnWords for Everything {
        type Output = (Vec<[u64; LANES]>, bool);

        #[inline(always)]
        fn run<W: Words>(self, zeros: W) -> Self::Output {
            let [a, b] = self.0.map(|words| zeros.with(words));
            let (small, bits) = (a.down(40).minus(b.down(40)), b.down(58));
            let logic = [a.and(b), a.or(b), a.xor(b), a.plus(b), a.ones_with(b), b.only_if(a)];
            let shifts =
                [a.shifted_up(bits), a.shifted_down(bits), a.up_from(b, 1), a.up_from(b, 63)];
            let all = logic.into_iter().chain(shifts).chain([small.max(bits), bits.below(30)]);
            (all.map(W::array).collect(), a.any())
        }
    }

    #[test]
    fn every_kernel_computes_what_plain_words_do() {
        let mut rng = Rng::new(0, 0);
        for _ in 0..500 {
            let words =
                [(); 2].map(|()| [(); LANES].map(|()| rng.seed() * u64::from(rng.below(4) == 0)));
            for cpu in Cpu::available() {
                assert_eq!(
                    cpu.lend_words(Everything(words)),
                    Cpu::PORTABLE.lend_words(Everything(words))
                );
            }
        }
    }
}
