//! A small network of any shape, run on eight boards at once.
//!
//! Sums run in a fixed order and use no fused arithmetic, so every machine gets the same bits.

use super::quantised::{BLOCK, Column, Pairs, Quantised};
use crate::regions::LANES;
use crate::support::Cpu;
use std::mem::swap;

/// `outputs = weights × inputs + biases`, with a row of weights for each output.
#[derive(Clone, Debug)]
pub(super) struct Affine {
    pub rows: Vec<Vec<f32>>,
    pub biases: Vec<f32>,
}

impl Affine {
    /// The one map that does `first` and then this.
    pub fn after(&self, first: &Self) -> Self {
        let dot = |row: &[f32], term: &dyn Fn(usize) -> f32| {
            row.iter().enumerate().map(|(k, &w)| f64::from(w) * f64::from(term(k))).sum::<f64>()
        };
        let width = first.rows.first().map_or(0, Vec::len);
        let row =
            |row| (0..width).map(|input| dot(row, &|k| first.rows[k][input]) as f32).collect();
        let bias = |(row, &bias)| (f64::from(bias) + dot(row, &|k| first.biases[k])) as f32;
        let rows = || self.rows.iter().map(Vec::as_slice);
        Self {
            rows: rows().map(row).collect(),
            biases: rows().zip(&self.biases).map(bias).collect(),
        }
    }
}

#[derive(Debug)]
struct Block {
    /// For each input.
    weights: Vec<[f32; BLOCK]>,
    biases: [f32; BLOCK],
}

/// A linear term, plus hidden layers of rectified units.
#[derive(Debug)]
pub(super) struct Perceptron {
    layers: Vec<Vec<Block>>,
    /// The first layer again.
    quantised: Vec<Quantised>,
    output: Vec<f32>,
    linear: Vec<f32>,
    bias: f32,
}

/// The values of one layer and the next, kept from call to call.
pub(super) type Scratch = [Vec<Column>; 2];

impl Perceptron {
    /// `output` and `linear` have one row each. The shapes must fit.
    pub fn new(hidden: &[Affine], mut output: Affine, mut linear: Affine) -> Self {
        let block = |(rows, biases): (&[Vec<f32>], &[f32])| {
            let across =
                |input| std::array::from_fn(|unit| rows.get(unit).map_or(0.0, |row| row[input]));
            let biases = std::array::from_fn(|unit| biases.get(unit).copied().unwrap_or(0.0));
            Block { weights: (0..rows[0].len()).map(across).collect(), biases }
        };
        let blocks = |layer: &Affine| {
            layer.rows.chunks(BLOCK).zip(layer.biases.chunks(BLOCK)).map(block).collect()
        };
        let layers: Vec<Vec<_>> = hidden.iter().map(blocks).collect();
        Self {
            quantised: layers[0].iter().map(|b| Quantised::new(&b.weights, b.biases)).collect(),
            layers,
            output: output.rows.remove(0),
            linear: linear.rows.remove(0),
            bias: linear.biases[0] + output.biases[0],
        }
    }

    /// Inputs beyond those that it has weights for are ignored. Given the features' `pairs`, it is
    /// quicker and less exact.
    #[inline(always)]
    pub fn run(
        &self,
        cpu: Cpu,
        features: &[Column],
        pairs: Option<&Pairs>,
        [inputs, outputs]: &mut Scratch,
    ) -> Column {
        for (depth, layer) in self.layers.iter().enumerate() {
            outputs.resize(layer.len() * BLOCK, [0.0; LANES]);
            for (index, outputs) in outputs.as_chunks_mut().0.iter_mut().enumerate() {
                match (depth, pairs) {
                    (0, Some(pairs)) => self.quantised[index].run(cpu, pairs, outputs),
                    _ => layer[index].run(if depth == 0 { features } else { inputs }, outputs),
                }
                // The fence makes the compiler vectorise along the boards, not across the units.
                for sum in std::hint::black_box(outputs).as_flattened_mut() {
                    *sum = if *sum > 0.0 { *sum } else { 0.0 };
                }
            }
            swap(inputs, outputs);
        }
        let (linear, hidden) = (dot(features, &self.linear), dot(inputs, &self.output));
        add_scaled(add_scaled([self.bias; LANES], &linear, 1.0), &hidden, 1.0)
    }
}

impl Block {
    #[inline(always)]
    fn run(&self, inputs: &[Column], outputs: &mut [Column; BLOCK]) {
        // Named sums stay in registers, where an array of them would not.
        let [mut a, mut b, mut c, mut d, mut e, mut f, mut g, mut h] =
            self.biases.map(|bias| [bias; LANES]);
        for (input, w) in inputs.iter().zip(&self.weights) {
            (a, b) = (add_scaled(a, input, w[0]), add_scaled(b, input, w[1]));
            (c, d) = (add_scaled(c, input, w[2]), add_scaled(d, input, w[3]));
            (e, f) = (add_scaled(e, input, w[4]), add_scaled(f, input, w[5]));
            (g, h) = (add_scaled(g, input, w[6]), add_scaled(h, input, w[7]));
        }
        *outputs = [a, b, c, d, e, f, g, h];
    }
}

#[inline(always)]
fn add_scaled(mut sums: Column, input: &Column, weight: f32) -> Column {
    for lane in 0..LANES {
        sums[lane] += input[lane] * weight;
    }
    sums
}

#[inline(always)]
fn dot(inputs: &[Column], weights: &[f32]) -> Column {
    // Four sums, so that no addition waits for the one before.
    let ([mut a, mut b, mut c, mut d], count) =
        ([[0.0; LANES]; 4], inputs.len().min(weights.len()));
    let ((inputs, last), (weights, last_weights)) =
        (inputs[..count].as_chunks(), weights[..count].as_chunks());
    for ([i, j, k, l], &[w, x, y, z]) in inputs.iter().zip(weights) {
        (a, b) = (add_scaled(a, i, w), add_scaled(b, j, x));
        (c, d) = (add_scaled(c, k, y), add_scaled(d, l, z));
    }
    for (input, &weight) in last.iter().zip(last_weights) {
        a = add_scaled(a, input, weight);
    }
    add_scaled(add_scaled(a, &b, 1.0), &add_scaled(c, &d, 1.0), 1.0)
}
