//! The kernel that finds the n-th set bit of a word.

#![allow(unsafe_code)]

use crate::support::Cpu;

/// The place of the set bit that has `count` set bits below it. There must be one.
#[inline(always)]
pub(super) fn nth_bit(cpu: Cpu, word: u64, count: u64) -> u64 {
    match cpu.level() {
        // Some processors with AVX2 have this instruction only as slow microcode.
        #[cfg(target_arch = "x86_64")]
        crate::support::Level::Avx512 => {
            // SAFETY: a `Cpu` of this level proves that the machine has BMI2.
            unsafe { std::arch::x86_64::_pdep_u64(1 << count, word) }.trailing_zeros().into()
        }
        _ => nth_bit_portable(word, count),
    }
}

/// It has no branch, since a random `count` would defeat the predictor: running totals in each
/// byte find the byte, and a table the bit.
#[inline(always)]
fn nth_bit_portable(word: u64, count: u64) -> u64 {
    const ONES: u64 = u64::MAX / 0xff;
    static IN_BYTE: [[u8; 8]; 256] = {
        let mut table = [[0; 8]; 256];
        let mut entry = 0;
        while entry < 256 * 8 {
            let (byte, bit) = (entry / 8, entry % 8);
            if byte >> bit & 1 == 1 {
                table[byte][(byte & ((1 << bit) - 1)).count_ones() as usize] = bit as u8;
            }
            entry += 1;
        }
        table
    };
    let pairs = word - (word >> 1 & (0x55 * ONES));
    let nibbles = (pairs & (0x33 * ONES)) + (pairs >> 2 & (0x33 * ONES));
    let totals = ((nibbles + (nibbles >> 4)) & (0x0f * ONES)).wrapping_mul(ONES);
    let passed = (((count | 0x80) * ONES) - totals) & (0x80 * ONES);
    let shift = u64::from(passed.count_ones()) * 8;
    let rest = count - (totals << 8 >> shift & 0xff);
    shift + u64::from(IN_BYTE[(word >> shift & 0xff) as usize][rest as usize % 8])
}
