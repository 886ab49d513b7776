//! Random streams that give the same numbers on every machine.

use rand::rngs::Xoshiro128PlusPlus;
use rand::{Rng as _, SeedableRng};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Rng(Xoshiro128PlusPlus);

impl Rng {
    /// Stream number `index` of a seed. The seed is hashed before the index goes in, so
    /// neighbouring seeds share no stream.
    pub fn new(seed: u64, index: u64) -> Self {
        let hashed = Xoshiro128PlusPlus::seed_from_u64(seed).next_u64();
        Self(Xoshiro128PlusPlus::seed_from_u64(hashed ^ index))
    }

    /// A number below `bound`. The mapping is ours, so no upgrade of `rand` changes a seeded
    /// game. Its bias is at most `bound` in 2³².
    #[inline(always)]
    pub fn below(&mut self, bound: u32) -> u32 {
        ((u64::from(self.0.next_u32()) * u64::from(bound)) >> 32) as u32
    }

    /// A number strictly between 0 and 1.
    pub fn fraction(&mut self) -> f32 {
        (self.below(1 << 23) as f32 + 0.5) / (1 << 23) as f32
    }

    /// An index, with a probability in proportion to its weight. Some weight must be positive.
    pub fn weighted(&mut self, weights: &[f64]) -> usize {
        let mut left = f64::from(self.fraction()) * weights.iter().sum::<f64>();
        let passes = |weight: &f64| {
            left -= weight;
            left < 0.0
        };
        weights.iter().position(passes).unwrap_or(0)
    }

    /// A seed for something that needs streams of its own.
    pub fn seed(&mut self) -> u64 {
        self.0.next_u64()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashSet;

    #[test]
    fn neighbouring_seeds_and_indices_share_no_stream() {
        let firsts: HashSet<_> = (0..100)
            .flat_map(|seed| (0..100).map(move |index| Rng::new(seed, index).seed()))
            .collect();
        assert_eq!(firsts.len(), 100 * 100);
    }
}
