//! The kernel that finds where a queen can go.

#![allow(unsafe_code)]

use super::{Bitboard, Square};
use crate::support::Cpu;

/// What a queen on one square sees on an empty board, line by line.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
pub(super) struct Rays {
    /// Towards lower square numbers.
    pub before: [Bitboard; 4],
    pub after: [Bitboard; 4],
}

impl Rays {
    #[inline(always)]
    pub fn reach(&self, cpu: Cpu, empty: Bitboard) -> Bitboard {
        match cpu.level() {
            // SAFETY: a `Cpu` of this level proves that the machine has AVX-512 F and CD.
            #[cfg(target_arch = "x86_64")]
            crate::support::Level::Avx512 => unsafe { self.reach_avx512(empty) },
            _ => self.reach_portable(empty),
        }
    }

    /// Subtracting the nearest obstacle before the queen from the obstacles after it flips just
    /// the bits from the one to the nearest of the others.
    #[inline(always)]
    fn reach_portable(&self, empty: Bitboard) -> Bitboard {
        let mut reach = Bitboard::EMPTY;
        for (&before, &after) in self.before.iter().zip(&self.after) {
            let nearest = Square::new(((before & !empty).0 | 1).ilog2() as usize);
            let obstacles = (after & !empty).0;
            let span = obstacles ^ obstacles.wrapping_sub(Bitboard::of(nearest).0);
            reach |= (before | after) & Bitboard(span);
        }
        reach & empty
    }

    /// All four lines at once. Each half of a ray is cut at its own nearest obstacle, and the far
    /// half is dropped if the near half has one.
    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx512f,avx512cd")]
    #[inline]
    fn reach_avx512(&self, empty: Bitboard) -> Bitboard {
        use bytemuck::must_cast;
        use std::arch::x86_64::*;

        let (before, after): (__m512i, __m512i) = (must_cast(self.before), must_cast(self.after));
        let empty = _mm512_broadcast_i32x4(must_cast(empty));
        let (zero, ones) = (_mm512_setzero_si512(), _mm512_set1_epi64(-1));

        let obstacles = _mm512_andnot_si512(empty, before);
        let shadow = _mm512_srlv_epi64(ones, _mm512_lzcnt_epi64(obstacles));
        let open = _mm512_testn_epi64_mask(_mm512_unpackhi_epi64(obstacles, zero), ones);
        let back = _mm512_maskz_andnot_epi64(open, shadow, before);

        let obstacles = _mm512_andnot_si512(empty, after);
        let clear = _mm512_andnot_si512(obstacles, _mm512_add_epi64(obstacles, ones));
        let open = _mm512_testn_epi64_mask(_mm512_unpacklo_epi64(zero, obstacles), ones);
        let lines = _mm512_or_si512(back, _mm512_maskz_and_epi64(open, clear, after));

        let two =
            _mm256_or_si256(_mm512_castsi512_si256(lines), _mm512_extracti64x4_epi64(lines, 1));
        let one = _mm_or_si128(_mm256_castsi256_si128(two), _mm256_extracti128_si256(two, 1));
        must_cast(one)
    }
}

#[cfg(test)]
mod tests {
    use crate::rules::testing::{every_geometry, random_bits};
    use crate::rules::{Bitboard, Line};
    use crate::support::{Cpu, Rng};

    #[test]
    fn every_kernel_reaches_what_walking_reaches() {
        let mut rng = Rng::new(0, 0);
        for geometry in every_geometry() {
            for from in geometry.all() {
                let open = random_bits(&mut rng) | random_bits(&mut rng);
                let empty = open & geometry.all();
                let walk = |line, way: isize| {
                    (1..)
                        .map_while(move |steps| geometry.along(from, line, way * steps))
                        .take_while(|&square| empty.contains(square))
                };
                let walked: Bitboard =
                    Line::ALL.into_iter().flat_map(|l| walk(l, 1).chain(walk(l, -1))).collect();
                for cpu in Cpu::available() {
                    assert_eq!(geometry.reach(cpu, from, empty), walked, "{geometry:?} {cpu:?}");
                }
            }
        }
    }
}
