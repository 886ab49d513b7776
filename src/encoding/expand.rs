//! The kernels that turn the bits of a bitboard into the cells of an array.

#![allow(unsafe_code)]

use crate::rules::{Bitboard, Square};
use crate::support::{Cpu, Level};

/// A number type in which planes can be written.
pub trait Cell: Copy + Default + Send + Sync + From<u8> + 'static {
    /// Sets cell `i` to 1 if square `i` is in the set, and to 0 if not. There may be at most
    /// [`Square::LIMIT`] cells.
    fn expand(cpu: Cpu, set: Bitboard, cells: &mut [Self]);
}

/// For each byte, its eight bits as cells.
macro_rules! bit_table {
    ($cell:ty) => {{
        let mut table = [[0 as $cell; 8]; 256];
        let mut entry = 0;
        while entry < 256 * 8 {
            table[entry / 8][entry % 8] = ((entry / 8) >> (entry % 8) & 1) as $cell;
            entry += 1;
        }
        table
    }};
}

static BYTES: [[u8; 8]; 256] = bit_table!(u8);
static FLOATS: [[f32; 8]; 256] = bit_table!(f32);

impl Cell for u8 {
    #[inline(always)]
    fn expand(cpu: Cpu, set: Bitboard, cells: &mut [u8]) {
        match cpu.level() {
            Level::Portable => by_table(&BYTES, set, cells),
            // SAFETY: a `Cpu` of this level proves that the machine has the kernel's features.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => unsafe { x86::bytes_avx2(set, cells) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => unsafe { x86::bytes_avx512(set, cells) },
        }
    }
}

impl Cell for f32 {
    #[inline(always)]
    fn expand(cpu: Cpu, set: Bitboard, cells: &mut [f32]) {
        match cpu.level() {
            // SAFETY: a `Cpu` of this level proves that the machine has the kernel's features.
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => unsafe { x86::floats_avx512(set, cells) },
            // With AVX2 a row of the table is already one load and one store.
            _ => by_table(&FLOATS, set, cells),
        }
    }
}

/// Writes blocks of `N` cells, each made from the low bits of a word. The last block overlaps the
/// one before it, so that no cell needs a write of its own.
#[inline(always)]
fn in_blocks<T: Cell, const N: usize>(
    set: Bitboard,
    cells: &mut [T],
    block: impl Fn(u64) -> [T; N],
) {
    let Some(last) = cells.len().checked_sub(N) else {
        let block = block(set.0 as u64);
        return cells.iter_mut().zip(block).for_each(|(cell, value)| *cell = value);
    };
    for start in (0..Square::LIMIT).step_by(N) {
        if start >= last {
            break;
        }
        cells[start..start + N].copy_from_slice(&block((set.0 >> start) as u64));
    }
    cells[last..].copy_from_slice(&block((set.0 >> (last % Square::LIMIT)) as u64));
}

/// The portable kernel, and the safe twin of the others.
#[inline(always)]
fn by_table<T: Cell>(table: &[[T; 8]; 256], set: Bitboard, cells: &mut [T]) {
    in_blocks(set, cells, |bits| table[bits as usize % 256]);
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use super::{Bitboard, in_blocks};
    use std::arch::x86_64::*;
    use std::mem::transmute;

    #[target_feature(enable = "avx2")]
    #[inline]
    pub fn bytes_avx2(set: Bitboard, cells: &mut [u8]) {
        const ONES: i64 = 0x0101_0101_0101_0101;
        in_blocks(set, cells, |bits| {
            let sources = _mm256_setr_epi64x(0, ONES, 2 * ONES, 3 * ONES);
            let copies = _mm256_shuffle_epi8(_mm256_set1_epi32(bits as i32), sources);
            let own =
                _mm256_and_si256(copies, _mm256_set1_epi64x(0x8040_2010_0804_0201_u64 as i64));
            // SAFETY: both types are 32 bytes, valid for any bits.
            unsafe { transmute::<__m256i, [u8; 32]>(_mm256_min_epu8(own, _mm256_set1_epi8(1))) }
        });
    }

    #[target_feature(enable = "avx512f,avx512bw,bmi2")]
    #[inline]
    pub fn bytes_avx512(set: Bitboard, cells: &mut [u8]) {
        let store = |bits: u64, cells: &mut [u8]| {
            let within = _bzhi_u64(u64::MAX, cells.len().min(64) as u32);
            let values = _mm512_maskz_set1_epi8(bits, 1);
            // SAFETY: the store touches only the bytes in its mask, and those are within `cells`.
            unsafe { _mm512_mask_storeu_epi8(cells.as_mut_ptr().cast(), within, values) }
        };
        match cells.split_at_mut_checked(64) {
            Some((low, high)) => {
                store(set.0 as u64, low);
                store((set.0 >> 64) as u64, high);
            }
            None => store(set.0 as u64, cells),
        }
    }

    #[target_feature(enable = "avx512f")]
    #[inline]
    pub fn floats_avx512(set: Bitboard, cells: &mut [f32]) {
        in_blocks(set, cells, |bits| {
            let values = _mm512_maskz_mov_ps(bits as u16, _mm512_set1_ps(1.0));
            // SAFETY: both types are 64 bytes, valid for any bits.
            unsafe { transmute::<__m512, [f32; 16]>(values) }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::testing::random_bits;
    use crate::support::Stream;

    fn check_every_length<T: Cell + PartialEq + std::fmt::Debug>() {
        let mut stream = Stream::new(0, 0);
        for cpu in Cpu::available() {
            for (length, offset) in (0..=128).flat_map(|n| [0, 1, 7, 33].map(|o| (n, o))) {
                let set = random_bits(&mut stream);
                let mut written = vec![T::from(9); 256];
                let mut expected = written.clone();
                for index in 0..length {
                    expected[offset + index] = T::from(set.contains(Square::new(index)).into());
                }
                T::expand(cpu, set, &mut written[offset..offset + length]);
                assert_eq!(written, expected, "{cpu:?}, {length} cells");
            }
        }
    }

    #[test]
    fn every_kernel_writes_its_cells_and_no_others() {
        check_every_length::<u8>();
        check_every_length::<f32>();
    }
}
