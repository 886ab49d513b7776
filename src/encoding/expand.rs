//! The kernels that turn the bits of a bitboard into the cells of an array.

#![allow(unsafe_code)]

use crate::rules::{Bitboard, Square};
use crate::support::{Cpu, Level};
use bytemuck::Pod;

/// A number type in which planes can be written.
pub trait Cell: Pod + Default + From<u8> + Send + Sync {
    /// Writes a plane of `area` cells for each set, at the front of `cells`: 1 for a square in the
    /// set, and 0 for the rest. It touches no other cell.
    fn expand<const P: usize>(cpu: Cpu, sets: [Bitboard; P], area: usize, cells: &mut [Self]);
}

/// Writes the low `length` bytes of each set, at the front of `bytes`.
#[inline(always)]
pub(super) fn pack<const P: usize>(sets: [Bitboard; P], length: usize, bytes: &mut [u8]) {
    let mut rest = &mut bytes[..P * length];
    for set in sets {
        // What spills into the next set's bytes is overwritten.
        match rest.first_chunk_mut() {
            Some(room) => *room = set.0.to_le_bytes(),
            None => pack_exactly([set], length, rest),
        }
        rest = &mut rest[length..];
    }
}

#[inline(always)]
fn pack_exactly(sets: [Bitboard; 1], length: usize, bytes: &mut [u8]) {
    match length {
        8..=16 => in_blocks::<u8, 8, 1, 16>(sets, length, bytes, |set, at| {
            (bits_from(set, 8 * at)).to_le_bytes()
        }),
        4..8 => in_blocks::<u8, 4, 1, 8>(sets, length, bytes, |set, at| {
            ((set.0 as u64 >> (8 * at)) as u32).to_le_bytes()
        }),
        _ => in_blocks::<u8, 1, 1, 4>(sets, length, bytes, |set, at| [(set.0 >> (8 * at)) as u8]),
    }
}

/// A cell for each bit of a word.
#[inline(always)]
pub(super) fn expand_word(cpu: Cpu, word: u64) -> [u8; 64] {
    let mut cells = [0; 64];
    u8::expand(cpu, [Bitboard(word.into())], 64, &mut cells);
    cells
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
        match (cpu.level(), area) {
            #[cfg(target_arch = "x86_64")]
            (Level::Avx512, 64..=128) => in_blocks::<_, _, P, 128>(
                sets,
                area,
                cells,
                #[inline(always)]
                // SAFETY: a `Cpu` of this level proves that the machine has the kernel's features.
                |set, first| unsafe { x86::bytes_avx512(set, first) },
            ),
            #[cfg(target_arch = "x86_64")]
            (Level::Avx2 | Level::Avx512, 32..=128) => in_blocks::<_, _, P, 128>(
                sets,
                area,
                cells,
                #[inline(always)]
                // SAFETY: either level proves that the machine has AVX2.
                |set, first| unsafe { x86::bytes_avx2(set, first) },
            ),
            (Level::Portable, _) => by_table(&BYTES, sets, area, cells),
            #[cfg(target_arch = "x86_64")]
            _ => by_table_apart(&BYTES, sets, area, cells),
        }
    }
}

impl Cell for f32 {
    #[inline(always)]
    fn expand<const P: usize>(cpu: Cpu, sets: [Bitboard; P], area: usize, cells: &mut [f32]) {
        match (cpu.level(), area) {
            #[cfg(target_arch = "x86_64")]
            (Level::Avx512, 16..=128) => in_blocks::<_, _, P, 128>(
                sets,
                area,
                cells,
                #[inline(always)]
                // SAFETY: a `Cpu` of this level proves that the machine has the kernel's features.
                |set, first| unsafe { x86::floats_avx512(bits_from(set, first) as u16) },
            ),
            // With AVX2 a row of the table is already one load and one store.
            _ => by_table(&FLOATS, sets, area, cells),
        }
    }
}

#[inline(always)]
fn bits_from(set: Bitboard, first: usize) -> u64 {
    (set.0 >> (first % Square::LIMIT)) as u64
}

/// Writes planes of from `N` to `MOST` cells in whole blocks, each made from a set and the block's
/// first cell. A plane's last block overlaps the one before it, so as to end with the plane.
#[inline(always)]
fn in_blocks<T: Cell, const N: usize, const P: usize, const MOST: usize>(
    sets: [Bitboard; P],
    length: usize,
    cells: &mut [T],
    block: impl Fn(Bitboard, usize) -> [T; N],
) {
    assert!(N <= length && length <= MOST);
    let (cells, last) = (&mut cells[..P * length], length - N);
    for (index, set) in sets.into_iter().enumerate() {
        let plane = &mut cells[index * length..][..length];
        for first in (0..MOST / N - 1).map(|number| number * N) {
            if first == 0 || first < last {
                plane[first..][..N].copy_from_slice(&block(set, first));
            }
        }
        plane[last..][..N].copy_from_slice(&block(set, last));
    }
}

/// The portable kernel, and the safe twin of the others.
#[inline(always)]
fn by_table<T: Cell, const P: usize>(
    table: &[[T; 8]; 256],
    sets: [Bitboard; P],
    area: usize,
    cells: &mut [T],
) {
    let row = |set, first| table[bits_from(set, first) as usize % 256];
    if area >= 8 {
        in_blocks::<_, _, P, 128>(sets, area, cells, row);
    } else {
        in_blocks::<_, _, P, 8>(sets, area, cells, |set, first| [row(set, first)[0]]);
    }
}

/// For tiny boards, out of the way of the other kernels' loops.
#[cfg(target_arch = "x86_64")]
#[inline(never)]
fn by_table_apart<T: Cell, const P: usize>(
    table: &[[T; 8]; 256],
    sets: [Bitboard; P],
    area: usize,
    cells: &mut [T],
) {
    by_table(table, sets, area, cells);
}

/// These use no pointers: each turns some bits into one vector.
#[cfg(target_arch = "x86_64")]
mod x86 {
    use crate::rules::{Bitboard, Square};
    use bytemuck::{Pod, must_cast, pod_read_unaligned};
    use std::arch::x86_64::*;

    /// For each square: the byte of a set that holds it, and its bit in that byte.
    const PLACES: &[[u8; 2 * Square::LIMIT]; 2] = &{
        let (mut places, mut square) = ([[0; _]; 2], 0);
        while square < Square::LIMIT {
            (places[0][square], places[1][square]) = (square as u8 / 8, 1 << (square % 8));
            square += 1;
        }
        places
    };

    #[inline(always)]
    fn places<V: Pod>(first: usize) -> (V, V) {
        let from = |row: &[u8]| pod_read_unaligned(&row[first % Square::LIMIT..][..size_of::<V>()]);
        (from(&PLACES[0]), from(&PLACES[1]))
    }

    #[target_feature(enable = "avx2")]
    #[inline]
    pub fn bytes_avx2(set: Bitboard, first: usize) -> [u8; 32] {
        let (bytes, bits) = places(first);
        let copies = _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(must_cast(set)), bytes);
        must_cast(_mm256_min_epu8(_mm256_and_si256(copies, bits), _mm256_set1_epi8(1)))
    }

    #[target_feature(enable = "avx512f,avx512bw")]
    #[inline]
    pub fn bytes_avx512(set: Bitboard, first: usize) -> [u8; 64] {
        let (bytes, bits) = places(first);
        let copies = _mm512_shuffle_epi8(_mm512_broadcast_i32x4(must_cast(set)), bytes);
        must_cast(_mm512_min_epu8(_mm512_and_si512(copies, bits), _mm512_set1_epi8(1)))
    }

    #[target_feature(enable = "avx512f")]
    #[inline]
    pub fn floats_avx512(bits: u16) -> [f32; 16] {
        must_cast(_mm512_maskz_mov_ps(bits, _mm512_set1_ps(1.0)))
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
                    let mut expected: Vec<_> = planes.map(|bit| T::from(bit as u8)).collect();
                    expected.extend(vec![T::from(9); spare]);
                    let mut buffer = vec![T::from(9); offset + 3 * area + spare];
                    T::expand(cpu, sets, area, &mut buffer[offset..]);
                    assert_eq!(buffer[offset..], expected, "{cpu:?}, area {area}");
                }
            }
        }
    }

    #[test]
    fn every_kernel_writes_the_right_cells_and_no_others_at_any_size_and_alignment() {
        check_every_area::<u8>();
        check_every_area::<f32>();
    }
}
