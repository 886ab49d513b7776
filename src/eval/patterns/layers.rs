//! The network of the architecture `patterns`. `amazons.train.PatternEvaluation` rounds as this does.
//!
//! One layer reads each amazon, and its units are summed over each side. The next reads those and the
//! board's counts, and a third follows. The first unit of the second also goes straight to the lead.

use super::inputs::{Inputs, OF_AMAZON, OF_BOARD, PRESENT};
use super::rings::{PATTERNS, patterns};
use super::units::{UNITS, Units};
use crate::eval::BadEvaluation;
use crate::eval::file::File;
use crate::regions::LANES;
use crate::support::{Cpu, vectorised};
use bytemuck::{must_cast, must_cast_ref};
use std::array::from_fn;

/// The units of each of the first two layers.
const WIDTH: usize = 2 * UNITS;
/// The bits after the point: of a weight, and of the inputs of the second and the third layer.
const WEIGHT_BITS: u32 = 12;
const SECOND_BITS: u32 = 6;
const THIRD_BITS: u32 = 8;

#[derive(Debug)]
struct Layer<const PAIRS: usize, const N: usize> {
    weights: [[Units; N]; PAIRS],
    biases: [Units; N],
}

#[derive(Debug)]
pub(super) struct Layers {
    amazon: Layer<{ OF_AMAZON / 2 }, 2>,
    /// What each pattern adds to that layer's sums.
    rings: Vec<[Units; 2]>,
    board: Layer<{ OF_BOARD / 2 + WIDTH }, 2>,
    third: Layer<UNITS, 1>,
    /// Weights and a bias: between turns, and before an arrow.
    outputs: [([f32; UNITS], f32); 2],
}

fn fixed(number: f32, bits: u32) -> i32 {
    (number * (1 << bits) as f32).round_ties_even() as i32
}

impl<const PAIRS: usize, const N: usize> Layer<PAIRS, N> {
    /// `inputs` gives the two columns of each pair, whose values have so many `bits` after the point.
    fn read(
        file: &File,
        name: &str,
        bits: u32,
        inputs: impl Fn(usize) -> [usize; 2],
    ) -> Result<Self, BadEvaluation> {
        let layer = file.affine(name, Some(N * UNITS), 2 * PAIRS)?;
        let units = |unit: &dyn Fn(usize) -> i32| {
            from_fn(|block| Units(from_fn(|n| unit(block * UNITS + n))))
        };
        let weight = |unit: usize, input: usize| {
            fixed(layer.rows[unit][input], WEIGHT_BITS).clamp(-32767, 32767) as i16
        };
        Ok(Self {
            weights: from_fn(|pair| {
                units(&|unit| must_cast(inputs(pair).map(|input| weight(unit, input))))
            }),
            biases: units(&|unit| fixed(layer.biases[unit], WEIGHT_BITS).wrapping_shl(bits)),
        })
    }
}

impl Layers {
    pub fn read(file: &File) -> Result<Self, BadEvaluation> {
        let neighbours = |pair| [2 * pair, 2 * pair + 1];
        let amazon = Layer::read(file, "folded.amazon", 0, neighbours)?;
        let row = |row: &[f32]| {
            from_fn(|block| Units(from_fn(|n| fixed(row[block * UNITS + n], WEIGHT_BITS))))
        };
        let rings =
            file.matrix("rings", [1 + PATTERNS, WIDTH])?.chunks(WIDTH).skip(1).map(row).collect();
        // After the counts, each pair is one unit's sums over the two sides.
        let sides = |pair: usize| match pair.checked_sub(OF_BOARD / 2) {
            Some(unit) => [OF_BOARD + unit, OF_BOARD + WIDTH + unit],
            None => neighbours(pair),
        };
        let output = file.affine("output", Some(2), UNITS)?;
        let scale = 1.0 / (1 << (WEIGHT_BITS + THIRD_BITS)) as f32;
        Ok(Self {
            rings,
            amazon,
            board: Layer::read(file, "folded.board", 0, sides)?,
            third: Layer::read(file, "third", THIRD_BITS, |pair| [pair, UNITS + pair])?,
            outputs: from_fn(|head| {
                (from_fn(|unit| output.rows[head][unit] * scale), output.biases[head])
            }),
        })
    }

    /// Each board's lead in squares, for its side to move.
    #[inline(never)]
    pub fn leads(&self, inputs: &Inputs, awaits_arrow: bool) -> [f32; LANES] {
        vectorised!(|cpu| {
            let sides = self.read_amazons(cpu, inputs);
            let sums = self.read_boards(cpu, inputs, &sides);
            self.finish(cpu, &sums, &self.outputs[usize::from(awaits_arrow)])
        })
    }

    #[inline(always)]
    fn read_amazons(&self, cpu: Cpu, inputs: &Inputs) -> [[Units; 2]; LANES] {
        let (mut paired, patterns, weights) =
            ([[Units::default(); 2]; LANES], patterns(), self.amazon.weights);
        for (lane, paired) in paired.iter_mut().enumerate() {
            let mut sides = [[Units::default(); 2]; 2];
            for (totals, amazons) in sides.iter_mut().zip(&inputs.amazons) {
                let [mut first, mut second] = *totals;
                for amazon in amazons.iter().filter(|amazon| amazon.ring.0[lane] & PRESENT != 0) {
                    let ([mut a, mut b], ring) = (
                        self.amazon.biases,
                        &self.rings[usize::from(patterns[amazon.ring.0[lane] as u16 as usize])],
                    );
                    for (word, weights) in amazon.counts.iter().zip(weights.as_chunks::<2>().0) {
                        for (&pair, weights) in
                            must_cast_ref::<_, [i32; 2]>(&word.0[lane]).iter().zip(weights)
                        {
                            (a, b) = (
                                a.add_products(cpu, weights[0], pair),
                                b.add_products(cpu, weights[1], pair),
                            );
                        }
                    }
                    let add = |total: i32, sum: i32| total.wrapping_add(sum.max(0));
                    (a, b) =
                        (a.with(ring[0], i32::wrapping_add), b.with(ring[1], i32::wrapping_add));
                    (first, second) = (first.with(a, add), second.with(b, add));
                }
                *totals = [first, second];
            }
            // The fence makes the compiler vectorise along the units, not across the boards.
            let &[ours, theirs] = std::hint::black_box(&sides);
            let bits = WEIGHT_BITS - SECOND_BITS;
            *paired = [ours[0].paired(theirs[0], bits), ours[1].paired(theirs[1], bits)];
        }
        paired
    }

    #[inline(always)]
    fn read_boards(
        &self,
        cpu: Cpu,
        inputs: &Inputs,
        sides: &[[Units; 2]; LANES],
    ) -> [[Units; 2]; LANES] {
        let (words, mut sums) = (&inputs.board, [self.board.biases; LANES]);
        let (of_counts, of_sides) = self.board.weights.split_at(OF_BOARD / 2);
        // Two boards at once keep the multipliers busy, and still fit in registers.
        for (first, sums) in (0..).step_by(2).zip(sums.as_chunks_mut().0) {
            let [[mut a, mut b], [mut c, mut d]] = *sums;
            macro_rules! add {
                ($weights:expr, $one:expr, $other:expr) => {
                    (a, b) = (
                        a.add_products(cpu, $weights[0], $one),
                        b.add_products(cpu, $weights[1], $one),
                    );
                    (c, d) = (
                        c.add_products(cpu, $weights[0], $other),
                        d.add_products(cpu, $weights[1], $other),
                    );
                };
            }
            for (word, weights) in words.iter().zip(of_counts.as_chunks::<2>().0) {
                let pairs: &[[i32; 2]; LANES] = must_cast_ref(&word.0);
                add!(weights[0], pairs[first][0], pairs[first + 1][0]);
                add!(weights[1], pairs[first][1], pairs[first + 1][1]);
            }
            // The counts are whole, and the other inputs have bits after the point.
            let scaled = |sums: Units| sums.with(sums, |sum, _| sum << SECOND_BITS);
            (a, b, c, d) = (scaled(a), scaled(b), scaled(c), scaled(d));
            let [one, other]: [&[i32; WIDTH]; 2] =
                [must_cast_ref(&sides[first]), must_cast_ref(&sides[first + 1])];
            for ((weights, &one), &other) in of_sides.iter().zip(one).zip(other) {
                add!(weights, one, other);
            }
            *sums = [[a, b], [c, d]];
        }
        sums
    }

    #[inline(always)]
    fn finish(
        &self,
        cpu: Cpu,
        sums: &[[Units; 2]; LANES],
        (weights, bias): &([f32; UNITS], f32),
    ) -> [f32; LANES] {
        let bits = WEIGHT_BITS + SECOND_BITS;
        let mut leads = [0.0; LANES];
        for (lead, &[a, b]) in leads.iter_mut().zip(sums) {
            let (pairs, mut units) = (a.paired(b, bits - THIRD_BITS), self.third.biases[0]);
            for (&pair, weights) in std::hint::black_box(&pairs).0.iter().zip(&self.third.weights) {
                units = units.add_products(cpu, weights[0], pair);
            }
            // It adds by halves, as vector instructions do, and in that order on every machine.
            let mut terms = [0.0; UNITS];
            for unit in 0..UNITS {
                terms[unit] = units.0[unit].max(0) as f32 * weights[unit];
            }
            for half in [8, 4, 2, 1] {
                for unit in 0..half {
                    terms[unit] += terms[unit + half];
                }
            }
            *lead = 2.0 * (terms[0] + bias + a.0[0] as f32 / (1 << bits) as f32);
        }
        leads
    }
}
