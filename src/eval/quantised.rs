//! A first layer in 16-bit integers, which multiplies twice as many numbers at a time.
//!
//! Features are counts, so only the weights are rounded. That is too coarse for the values that
//! users see, which equal the module's, so it serves only the search.

#![allow(unsafe_code)]

use crate::frozen::FEATURES;
use crate::regions::LANES;
use crate::support::Cpu;

const PAIRS: usize = FEATURES / 2;
/// The units that are summed together, which keeps the adders busy and fits the registers.
pub(super) const BLOCK: usize = 8;

/// One number for each board.
pub(super) type Column = [f32; LANES];

/// Two features in each word, for each board.
pub(super) type Pairs = [[u32; LANES]; PAIRS];
/// For each pair of features and each unit, their two weights.
type Weights = [[[i16; 2]; BLOCK]; PAIRS];

#[inline(always)]
pub(super) fn pair_up(features: &[Column; FEATURES]) -> Pairs {
    // Adding 2²³ leaves a whole number in the low bits.
    let whole = |count: f32| (count + 8_388_608.0).to_bits();
    let mut pairs = [[0; LANES]; PAIRS];
    for (pair, two) in pairs.iter_mut().zip(features.as_chunks().0) {
        // The fence makes the compiler vectorise along the boards, not across the features.
        let [low, high] = std::hint::black_box(two);
        for lane in 0..LANES {
            pair[lane] = whole(low[lane]) & 0xffff | whole(high[lane]) << 16;
        }
    }
    pairs
}

#[derive(Debug)]
pub(super) struct Quantised {
    weights: Weights,
    scales: [f32; BLOCK],
    biases: [f32; BLOCK],
}

impl Quantised {
    /// From the units' weights for each input.
    pub fn new(weights: &[[f32; BLOCK]], biases: [f32; BLOCK]) -> Self {
        let largest = |unit: usize| weights.iter().map(|w| w[unit].abs()).fold(1e-20, f32::max);
        let scales: [f32; BLOCK] = std::array::from_fn(|unit| largest(unit) / f32::from(i16::MAX));
        let weight = |input: usize, unit: usize| {
            weights.get(input).map_or(0, |w| (w[unit] / scales[unit]).round() as i16)
        };
        let pair =
            |pair| std::array::from_fn(|unit| [weight(2 * pair, unit), weight(2 * pair + 1, unit)]);
        Self { weights: std::array::from_fn(pair), scales, biases }
    }

    #[inline(always)]
    pub fn run(&self, cpu: Cpu, pairs: &Pairs, outputs: &mut [Column; BLOCK]) {
        #[cfg(target_arch = "x86_64")]
        if cpu != Cpu::PORTABLE {
            // SAFETY: a `Cpu` of any other level proves that the machine has AVX2.
            return unsafe { self.run_avx2(pairs, outputs) };
        }
        let (mut sums, _) = ([[0_i32; LANES]; BLOCK], cpu);
        for (weights, pair) in self.weights.iter().zip(pairs) {
            for (sums, &[a, b]) in sums.iter_mut().zip(weights) {
                for (sum, &word) in sums.iter_mut().zip(pair) {
                    let (low, high) = (i32::from(word as i16), word as i32 >> 16);
                    *sum = sum.wrapping_add(i32::from(a) * low + i32::from(b) * high);
                }
            }
        }
        for (unit, sums) in sums.into_iter().enumerate() {
            outputs[unit] = sums.map(|sum| sum as f32 * self.scales[unit] + self.biases[unit]);
        }
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2")]
    #[inline]
    fn run_avx2(&self, pairs: &Pairs, outputs: &mut [Column; BLOCK]) {
        use bytemuck::must_cast;
        use std::arch::x86_64::*;

        let mut sums = [_mm256_setzero_si256(); BLOCK];
        for (weights, &pair) in self.weights.iter().zip(pairs) {
            for (sum, &two) in sums.iter_mut().zip(weights) {
                let products =
                    _mm256_madd_epi16(must_cast(pair), _mm256_set1_epi32(must_cast(two)));
                *sum = _mm256_add_epi32(*sum, products);
            }
        }
        for (unit, sum) in sums.into_iter().enumerate() {
            let scaled = _mm256_mul_ps(_mm256_cvtepi32_ps(sum), _mm256_set1_ps(self.scales[unit]));
            outputs[unit] = must_cast(_mm256_add_ps(scaled, _mm256_set1_ps(self.biases[unit])));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::Rng;
    use std::array::from_fn;

    #[test]
    fn every_kernel_gives_the_same_sums_which_are_nearly_the_exact_ones() {
        let mut rng = Rng::new(0, 0);
        let weights: Vec<[f32; BLOCK]> =
            (0..FEATURES - 5).map(|_| from_fn(|_| 0.2 * rng.fraction() - 0.1)).collect();
        let features: [Column; FEATURES] = from_fn(|_| from_fn(|_| rng.below(100) as f32));
        let run = |cpu| {
            let mut outputs = [[0.0; LANES]; BLOCK];
            Quantised::new(&weights, [1.0; BLOCK]).run(cpu, &pair_up(&features), &mut outputs);
            outputs
        };
        assert!(Cpu::available().into_iter().all(|cpu| run(cpu) == run(Cpu::PORTABLE)));
        for (board, unit) in (0..LANES).flat_map(|board| (0..BLOCK).map(move |unit| (board, unit)))
        {
            let terms = weights.iter().zip(&features).map(|(w, f)| w[unit] * f[board]);
            assert!((run(Cpu::PORTABLE)[unit][board] - 1.0 - terms.sum::<f32>()).abs() < 2e-3);
        }
    }
}
