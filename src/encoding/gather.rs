//! The kernel that looks up 64 squares of a bitboard at once.

#![allow(unsafe_code)]

use super::Cell;
use crate::rules::{Bitboard, Square};
use crate::support::Cpu;

/// Sets each of up to 64 cells to whether the set has the square with the matching number.
#[inline(always)]
pub(super) fn gather(cpu: Cpu, set: Bitboard, squares: &[u8; 64], cells: &mut [u8]) {
    match cpu.level() {
        #[cfg(target_arch = "x86_64")]
        crate::support::Level::Avx512 => {
            // SAFETY: a `Cpu` of this level proves that the machine has AVX-512 BW and VBMI.
            cells.copy_from_slice(&unsafe { gather_avx512(set, squares) }[..cells.len()]);
        }
        _ => {
            let mut all = [0; Square::LIMIT];
            u8::expand(cpu, [set], Square::LIMIT, &mut all);
            for (cell, &square) in cells.iter_mut().zip(squares) {
                *cell = all[usize::from(square) % Square::LIMIT];
            }
        }
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512f,avx512bw,avx512vbmi")]
#[inline]
fn gather_avx512(set: Bitboard, squares: &[u8; 64]) -> [u8; 64] {
    use bytemuck::must_cast;
    use std::arch::x86_64::*;

    let low = _mm512_maskz_set1_epi8(set.0 as u64, 1);
    let high = _mm512_maskz_set1_epi8((set.0 >> 64) as u64, 1);
    must_cast(_mm512_permutex2var_epi8(low, must_cast(*squares), high))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::testing::random_bits;
    use crate::support::Rng;

    #[test]
    fn every_kernel_finds_the_members_of_the_set() {
        let mut rng = Rng::new(0, 0);
        for length in 0..=64 {
            let (set, squares) = (random_bits(&mut rng), [(); 64].map(|()| rng.below(128) as u8));
            let expected = squares.map(|square| u8::from(set.contains(Square::new(square.into()))));
            for cpu in Cpu::available() {
                let mut cells = vec![9; length];
                gather(cpu, set, &squares, &mut cells);
                assert_eq!(cells, expected[..length], "{cpu:?}");
            }
        }
    }
}
