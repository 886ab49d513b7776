//! Fitting one network to samples, with Adam.

use amazons::support::{Cpu, Stream};
use amazons::territory::{FEATURES, Features, HIDDEN, Network, squash};
use bytemuck::Zeroable;

const BATCH: usize = 256;
const LEARNING_RATE: f32 = 2e-3;
/// Small sets are gone over again until there have been this many updates.
const LEAST_UPDATES: usize = 3000;

pub struct Sample {
    pub features: [f32; FEATURES],
    pub target: f32,
}

/// A network that only counts territory, with a hidden layer that is ready to learn.
pub fn counting_territory(misere: bool, stream: &mut Stream) -> Network {
    let mut network = Network::zeroed();
    for (feature, weight) in Features::TERRITORY.into_iter().zip([0.5, 0.3, 0.2]) {
        network.linear[feature] = if misere { -weight } else { weight };
        network.linear[feature + Features::THEIRS] = -network.linear[feature];
    }
    network.hidden.as_flattened_mut().fill_with(|| (stream.below(2001) as f32 - 1000.0) * 4e-5);
    network
}

fn cells(network: &mut Network) -> &mut [f32] {
    bytemuck::cast_slice_mut(std::slice::from_mut(network))
}

/// Makes a network give the same values when each feature `x` arrives as `x * scale + shift`.
fn rebase(network: &mut Network, map: impl Iterator<Item = (f32, f32)>) {
    for (feature, (scale, shift)) in map.enumerate() {
        network.linear[feature] /= scale;
        network.bias -= network.linear[feature] * shift;
        for (weight, bias) in network.hidden[feature].iter_mut().zip(&mut network.hidden_bias) {
            *weight /= scale;
            *bias -= *weight * shift;
        }
    }
}

/// Returns the mean squared error on the way.
pub fn fit(network: &mut Network, samples: Vec<&Sample>, stream: &mut Stream) -> f32 {
    // Adam learns far faster from features with mean 0 and deviation 1.
    let some = || samples.iter().step_by(samples.len() / 5000 + 1);
    let mean =
        |term: &dyn Fn(&Sample) -> f32| some().map(|s| term(s)).sum::<f32>() / some().len() as f32;
    let means: [f32; FEATURES] = std::array::from_fn(|i| mean(&|s| s.features[i]));
    let spreads: [f32; FEATURES] =
        std::array::from_fn(|i| (mean(&|s| (s.features[i] - means[i]).powi(2)) + 0.1).sqrt());
    rebase(network, means.iter().zip(spreads).map(|(mean, spread)| (1.0 / spread, -mean / spread)));

    let updates = (samples.len() / BATCH).max(LEAST_UPDATES);
    let (mut first, mut second, mut error) = (Network::zeroed(), Network::zeroed(), 0.0);
    for update in 1..=updates {
        let mut gradient = Network::zeroed();
        Cpu::current().run(
            #[inline(always)]
            |_| {
                for _ in 0..BATCH {
                    let sample = samples[stream.below(samples.len() as u32) as usize];
                    let inputs =
                        std::array::from_fn(|i| (sample.features[i] - means[i]) / spreads[i]);
                    error += f64::from(add_gradient(network, &inputs, sample, &mut gradient));
                }
            },
        );
        let rate =
            LEARNING_RATE * (update as f32 / 100.0).min(1.0 - update as f32 / updates as f32);
        let unbias = 1.0 - 0.99_f32.powi(update as i32);
        let moments = cells(&mut first).iter_mut().zip(cells(&mut second));
        for ((weight, slope), (first, second)) in
            cells(network).iter_mut().zip(cells(&mut gradient)).zip(moments)
        {
            *first += 0.1 * (*slope - *first) + 1e-20;
            *second += 0.01 * (*slope * *slope - *second) + 1e-20;
            *weight -= rate * *first / ((*second / unbias).sqrt() + 1e-6);
        }
    }
    rebase(network, spreads.into_iter().zip(means));
    (error / (updates * BATCH) as f64) as f32
}

/// Adds one sample's gradient, and returns its squared error.
#[inline(always)]
fn add_gradient(
    network: &Network,
    inputs: &[f32; FEATURES],
    sample: &Sample,
    gradient: &mut Network,
) -> f32 {
    let mut sums = network.hidden_bias;
    for (input, weights) in inputs.iter().zip(&network.hidden) {
        sums.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += input * weight);
    }
    let linear: f32 =
        inputs.iter().zip(&network.linear).map(|(input, weight)| input * weight).sum();
    let hidden: f32 =
        sums.iter().zip(&network.output).map(|(sum, weight)| sum.max(0.0) * weight).sum();
    let certainty = Network::certainty(sample.features[Features::CONTESTED]);
    let value = squash((network.bias + linear + hidden) * certainty);
    let miss = value - sample.target;
    // The true slope has this factor to the power 1.5, and would hardly correct a confident error.
    let slope = miss * (1.0 - value * value).max(0.0).sqrt() * certainty;

    let mut unit_slopes = [0.0; HIDDEN];
    for unit in 0..HIDDEN {
        gradient.output[unit] += slope * sums[unit].max(0.0);
        unit_slopes[unit] = if sums[unit] > 0.0 { slope * network.output[unit] } else { 0.0 };
        gradient.hidden_bias[unit] += unit_slopes[unit];
    }
    gradient.bias += slope;
    for ((input, linear), row) in inputs.iter().zip(&mut gradient.linear).zip(&mut gradient.hidden)
    {
        *linear += slope * input;
        row.iter_mut().zip(&unit_slopes).for_each(|(cell, slope)| *cell += slope * input);
    }
    miss * miss
}
