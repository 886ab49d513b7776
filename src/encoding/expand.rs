//! The kernels that turn the bits of a bitboard into the cells of an array.

#![allow(unsafe_code)]

use crate::rules::{Bitboard, Square};
use crate::support::{Cpu, LINE, Level, prefetch};
use bytemuck::Pod;

/// How many bytes ahead of its stores a kernel prefetches. Most stores straddle two cache lines,
/// and on Ice Lake they take nearly twice as long if those lines are not there yet.
const AHEAD: usize = 1024;

/// A number type in which planes can be written.
pub trait Cell: Pod + Default + From<u8> + Send + Sync {
    /// Writes one plane of `area` cells for each set: 1 for a square in the set, and 0 for the
    /// rest.
    ///
    /// Cells after the planes may be overwritten, and it is faster if there are some. So pass all
    /// that remains of a buffer, and fill buffers from front to back.
    fn expand<const P: usize>(cpu: Cpu, sets: [Bitboard; P], area: usize, cells: &mut [Self]);
}

/// Writes the low `length` bytes of each set. It spills as [`Cell::expand`] does.
#[inline(always)]
pub(super) fn pack<const P: usize>(sets: [Bitboard; P], length: usize, bytes: &mut [u8]) {
    const WHOLE: usize = size_of::<Bitboard>();
    match bytes.get_mut(..P * WHOLE) {
        Some(room) if length <= WHOLE => {
            for (plane, set) in sets.into_iter().enumerate() {
                room[plane * length..][..WHOLE].copy_from_slice(&set.0.to_le_bytes());
            }
        }
        _ => {
            for (set, plane) in sets.into_iter().zip(bytes.chunks_mut(length)) {
                put_some(set.0.to_le_bytes(), plane);
            }
        }
    }
}

/// Fills `room` with the front of a block. Inlined, its loop would replace the whole-block stores.
#[cold]
#[inline(never)]
pub(super) fn put_some<const N: usize>(block: [u8; N], room: &mut [u8]) {
    room.iter_mut().zip(block).for_each(|(cell, byte)| *cell = byte);
}

/// A cell for each bit of a word.
#[inline(always)]
pub(super) fn expand_word(cpu: Cpu, word: u64) -> [u8; 64] {
    let mut cells = [0; Square::LIMIT];
    u8::expand(cpu, [Bitboard(word.into())], 64, &mut cells);
    cells.as_chunks().0[0]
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
    fn expand<const P: usize>(cpu: Cpu, sets: [Bitboard; P], area: usize, cells: &mut [u8]) {
        match cpu.level() {
            Level::Portable => {
                in_blocks(sets, area, cells, |set, first| by_table(&BYTES, set.0 >> first))
            }
            // SAFETY: a `Cpu` of this level proves that the machine has the kernel's features.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => in_blocks(
                sets,
                area,
                cells,
                #[inline(always)]
                |set, first| unsafe { x86::bytes_avx2(set.0, first) },
            ),
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => in_blocks(
                sets,
                area,
                cells,
                #[inline(always)]
                |set, first| unsafe { x86::bytes_avx512((set.0 >> first) as u64) },
            ),
        }
    }
}

impl Cell for f32 {
    #[inline(always)]
    fn expand<const P: usize>(cpu: Cpu, sets: [Bitboard; P], area: usize, cells: &mut [f32]) {
        match cpu.level() {
            // SAFETY: a `Cpu` of this level proves that the machine has the kernel's features.
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => in_blocks(
                sets,
                area,
                cells,
                #[inline(always)]
                |set, first| unsafe { x86::floats_avx512((set.0 >> first) as u64) },
            ),
            // With AVX2 a row of the table is already one load and one store.
            _ => in_blocks(
                sets,
                area,
                cells,
                #[inline(always)]
                |set, first| by_table(&FLOATS, set.0 >> first),
            ),
        }
    }
}

/// Writes each plane in whole blocks of `N` cells, each made from a set and a first square. A
/// plane's last block spills into the next plane, which then overwrites it.
#[inline(always)]
fn in_blocks<T: Cell, const N: usize, const P: usize>(
    sets: [Bitboard; P],
    area: usize,
    cells: &mut [T],
    block: impl Fn(Bitboard, usize) -> [T; N],
) {
    match cells.get_mut(..P * Square::LIMIT) {
        Some(room) if area <= 64 => write_planes::<T, N, P, 0>(sets, area, room, block),
        Some(room) if area <= Square::LIMIT => write_planes::<T, N, P, 64>(sets, area, room, block),
        _ => {
            let mut spare = [T::default(); Square::LIMIT];
            for (set, plane) in sets.into_iter().zip(cells.chunks_exact_mut(area)) {
                write_planes::<T, N, 1, 0>([set], area, &mut spare, &block);
                plane.copy_from_slice(&spare[..area]);
            }
        }
    }
}

/// `area` is known to exceed `ABOVE`, which spares the first blocks their test.
#[inline(always)]
fn write_planes<T: Cell, const N: usize, const P: usize, const ABOVE: usize>(
    sets: [Bitboard; P],
    area: usize,
    room: &mut [T],
    block: impl Fn(Bitboard, usize) -> [T; N],
) {
    for (plane, set) in sets.into_iter().enumerate() {
        let room = &mut room[plane * area..][..Square::LIMIT];
        for index in 0..Square::LIMIT / N {
            if index * N <= ABOVE || index * N < area {
                let cells = &mut room[index * N..][..N];
                if (index * size_of_val(cells)).is_multiple_of(LINE) {
                    prefetch(cells.as_ptr().wrapping_byte_add(AHEAD), 1);
                }
                cells.copy_from_slice(&block(set, index * N));
            }
        }
    }
}

/// The portable kernel, and the safe twin of the others.
#[inline(always)]
fn by_table<T: Cell>(table: &[[T; 8]; 256], bits: u128) -> [T; 16] {
    let mut block = [T::default(); 16];
    block[..8].copy_from_slice(&table[bits as usize % 256]);
    block[8..].copy_from_slice(&table[(bits >> 8) as usize % 256]);
    block
}

/// These touch no memory: each turns some bits into one vector.
#[cfg(target_arch = "x86_64")]
mod x86 {
    use bytemuck::must_cast;
    use std::arch::x86_64::*;

    #[target_feature(enable = "avx2")]
    #[inline]
    pub fn bytes_avx2(set: u128, first: usize) -> [u8; 32] {
        const ONES: i64 = 0x0101_0101_0101_0101;
        const OWN_BITS: i64 = i64::from_le_bytes([1, 2, 4, 8, 16, 32, 64, 128]);
        // The four blocks of a plane share this broadcast.
        let (whole, byte) =
            (_mm256_broadcastsi128_si256(must_cast(set)), (first / 8) as i64 * ONES);
        let sources = _mm256_setr_epi64x(byte, byte + ONES, byte + 2 * ONES, byte + 3 * ONES);
        let copies = _mm256_shuffle_epi8(whole, sources);
        let own = _mm256_and_si256(copies, _mm256_set1_epi64x(OWN_BITS));
        must_cast(_mm256_min_epu8(own, _mm256_set1_epi8(1)))
    }

    #[target_feature(enable = "avx512f,avx512bw")]
    #[inline]
    pub fn bytes_avx512(bits: u64) -> [u8; 64] {
        must_cast(_mm512_maskz_set1_epi8(bits, 1))
    }

    #[target_feature(enable = "avx512f")]
    #[inline]
    pub fn floats_avx512(bits: u64) -> [f32; 16] {
        must_cast(_mm512_maskz_mov_ps(bits as u16, _mm512_set1_ps(1.0)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::testing::random_bits;
    use crate::support::Rng;

    fn check_every_area<T: Cell + PartialEq + std::fmt::Debug>() {
        let mut rng = Rng::new(0, 0);
        for cpu in Cpu::available() {
            for area in 1..=Square::LIMIT {
                for (offset, spare) in [(0, 0), (1, 400), (7, 33), (33, 3 * (128 - area))] {
                    let sets = [(); 3].map(|()| random_bits(&mut rng));
                    let planes = sets.iter().flat_map(|set| (0..area).map(|i| set.0 >> i & 1));
                    let expected: Vec<_> = planes.map(|bit| T::from(bit as u8)).collect();
                    let mut buffer = vec![T::from(9); offset + 3 * area + spare];
                    T::expand(cpu, sets, area, &mut buffer[offset..]);
                    assert_eq!(buffer[offset..][..3 * area], expected, "{cpu:?}, area {area}");
                }
            }
        }
    }

    #[test]
    fn every_kernel_writes_the_right_cells_at_any_size_and_alignment() {
        check_every_area::<u8>();
        check_every_area::<f32>();
    }
}
