//! The small network that blends the features into a value.
//!
//! Sums run in a fixed order and use no fused or library arithmetic, so every machine gets the
//! same bits.

use super::{FEATURES, Features};
use crate::regions::LANES;
use safetensors::SafeTensors;
use std::array;

const HIDDEN: usize = 32;

/// It estimates the lead of the side to move, in squares: a linear term, plus one hidden layer.
#[derive(Debug)]
pub struct Network {
    hidden: [[f32; HIDDEN]; FEATURES],
    hidden_bias: [f32; HIDDEN],
    output: [f32; HIDDEN],
    linear: [f32; FEATURES],
    bias: f32,
}

/// From a lead in squares to a value from −1 to 1. A square counts for less, the more is still
/// contested, and the curve's long tails keep a larger lead better than a large one.
#[inline(always)]
pub fn expected_result(lead: f32, contested: f32) -> f32 {
    let x = lead * (1.0 / (0.5 + 0.25 * contested).sqrt());
    x / (1.0 + x * x).sqrt()
}

#[inline(always)]
fn add_scaled(mut sums: [f32; HIDDEN], input: f32, weights: &[f32; HIDDEN]) -> [f32; HIDDEN] {
    for unit in 0..HIDDEN {
        sums[unit] += input * weights[unit];
    }
    sums
}

impl Network {
    /// Reads the tensors whose names start with `prefix`. They have PyTorch's layout.
    pub fn read(file: &SafeTensors, prefix: &str) -> Self {
        let tensor = |name| {
            let bytes = file.tensor(&format!("{prefix}.{name}")).expect("a whole file").data();
            move |index: usize| f32::from_le_bytes(bytes.as_chunks().0[index])
        };
        let hidden = tensor("hidden.0.weight");
        Self {
            hidden: array::from_fn(|input| array::from_fn(|unit| hidden(unit * FEATURES + input))),
            hidden_bias: array::from_fn(tensor("hidden.0.bias")),
            output: array::from_fn(tensor("output.weight")),
            linear: array::from_fn(tensor("linear.weight")),
            bias: tensor("linear.bias")(0),
        }
    }

    /// The expected result of each board, for its side to move.
    #[inline(always)]
    pub(super) fn values(&self, features: &[[f32; LANES]; FEATURES]) -> [f32; LANES] {
        let mut leads = [self.bias; LANES];
        for (feature, weight) in features.iter().zip(&self.linear) {
            for lane in 0..LANES {
                leads[lane] += feature[lane] * weight;
            }
        }
        let mut sums = [self.hidden_bias; LANES];
        for (first, sums) in [0, 4].into_iter().zip(sums.as_chunks_mut().0) {
            // Four boards at once keep the adders busy, and still fit in registers.
            let [mut a, mut b, mut c, mut d] = *sums;
            for (feature, weights) in features.iter().zip(&self.hidden) {
                a = add_scaled(a, feature[first], weights);
                b = add_scaled(b, feature[first + 1], weights);
                c = add_scaled(c, feature[first + 2], weights);
                d = add_scaled(d, feature[first + 3], weights);
            }
            *sums = [a, b, c, d];
        }
        for (lead, sums) in leads.iter_mut().zip(&sums) {
            // The fence makes the compiler vectorise along the units, not across the boards.
            *lead += self.finish(*std::hint::black_box(sums));
        }
        for lane in 0..LANES {
            leads[lane] = expected_result(leads[lane], features[Features::CONTESTED][lane]);
        }
        leads
    }

    /// The hidden layer's share of the lead. It adds by halves, as vector instructions do.
    #[inline(always)]
    fn finish(&self, mut sums: [f32; HIDDEN]) -> f32 {
        for (sum, weight) in sums.iter_mut().zip(&self.output) {
            *sum = if *sum > 0.0 { *sum } else { 0.0 } * weight;
        }
        for half in [16, 8, 4, 2, 1] {
            for unit in 0..half {
                sums[unit] += sums[unit + half];
            }
        }
        sums[0]
    }
}
