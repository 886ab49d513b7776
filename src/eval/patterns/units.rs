//! The kernel of the architecture `patterns`: sixteen sums, to which pairs of inputs are added.
//!
//! All of it is in integers, so every machine gets the same bits.

#![allow(unsafe_code)]

use crate::support::Cpu;
use bytemuck::{Pod, Zeroable, must_cast};

pub(super) const UNITS: usize = 16;

/// Sums wrap, so that absurd weights give an absurd value and no panic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Units(pub [i32; UNITS]);

impl Units {
    /// `pair` holds two inputs of 16 bits, and each of the `weights` a unit's two weights for them.
    #[inline(always)]
    pub fn add_products(self, cpu: Cpu, weights: Self, pair: i32) -> Self {
        match cpu.level() {
            // SAFETY: a `Cpu` of this level proves that the machine has the kernel's features.
            #[cfg(target_arch = "x86_64")]
            crate::support::Level::Avx512 => unsafe { self.add_avx512(weights, pair) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            crate::support::Level::Avx2 => unsafe { self.add_avx2(weights, pair) },
            _ => self.with(weights, |sum, weights| {
                let [[a, b], [x, y]] =
                    [weights, pair].map(|two| must_cast::<_, [i16; 2]>(two).map(i32::from));
                sum.wrapping_add(a * x).wrapping_add(b * y)
            }),
        }
    }

    /// Combines each unit with the other's.
    #[inline(always)]
    pub fn with(mut self, other: Self, combine: impl Fn(i32, i32) -> i32) -> Self {
        for unit in 0..UNITS {
            self.0[unit] = combine(self.0[unit], other.0[unit]);
        }
        self
    }

    /// Two sets of sums as pairs of inputs: rectified, and without their lowest `bits`.
    #[inline(always)]
    pub fn paired(self, other: Self, bits: u32) -> Self {
        let input = |sum: i32| (sum >> bits).clamp(0, i16::MAX.into());
        self.with(other, |low, high| input(low) | input(high) << 16)
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx512f,avx512vnni")]
    #[inline]
    fn add_avx512(self, weights: Self, pair: i32) -> Self {
        use std::arch::x86_64::*;
        let [mut sums, weights]: [__m512i; 2] = must_cast([self, weights]);
        // SAFETY: it is one instruction on registers, of this function's features. The compiler would
        // split the intrinsic in two, which is slower.
        unsafe {
            std::arch::asm!(
                "vpdpwssd {}, {}, {}",
                inout(zmm_reg) sums,
                in(zmm_reg) weights,
                in(zmm_reg) _mm512_set1_epi32(pair),
                options(pure, nomem, nostack, preserves_flags),
            );
        }
        must_cast(sums)
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2")]
    #[inline]
    fn add_avx2(self, weights: Self, pair: i32) -> Self {
        use std::arch::x86_64::*;
        let ([a, b], [x, y]): ([__m256i; 2], [__m256i; 2]) = (must_cast(self), must_cast(weights));
        let pair = _mm256_set1_epi32(pair);
        must_cast([
            _mm256_add_epi32(a, _mm256_madd_epi16(x, pair)),
            _mm256_add_epi32(b, _mm256_madd_epi16(y, pair)),
        ])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::Rng;

    #[test]
    fn every_kernel_adds_the_same_products() {
        let mut rng = Rng::new(0, 0);
        let extremes = [i32::MIN, i32::MAX, must_cast([i16::MIN; 2]), -1];
        for round in 0..200 {
            let mut word =
                || if round % 2 == 0 { rng.seed() as i32 } else { extremes[rng.below(4) as usize] };
            let (sums, weights, pair) =
                (Units([(); _].map(|()| word())), Units([(); _].map(|()| word())), word());
            for cpu in Cpu::available() {
                assert_eq!(
                    sums.add_products(cpu, weights, pair),
                    sums.add_products(Cpu::PORTABLE, weights, pair)
                );
            }
        }
    }
}
