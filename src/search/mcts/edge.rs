//! One legal action of a node, and what the search knows of it.

use crate::rules::Square;
use crate::support::Rng;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Edge {
    pub square: Square,
    /// +1 if it is proven to win, and −1 if to lose.
    pub proof: i8,
    /// Simulations through it whose leaves are being evaluated. They count as virtual visits.
    pub in_flight: u16,
    /// The network's probability, never quite 0. It is a logit until [`softmax`] has run.
    pub prior: f32,
    pub visits: u32,
    /// The sum of the values found below, for the side that chooses.
    pub total: f32,
    /// The node that it leads to, or 0 if there is none yet.
    pub child: u32,
}

impl Edge {
    /// The mean value, if it has been visited.
    #[inline]
    pub fn mean(&self) -> Option<f32> {
        (self.visits > 0).then(|| self.total / self.visits as f32)
    }
}

/// Turns logits into probabilities.
pub(super) fn softmax(edges: &mut [Edge]) {
    let highest = edges.iter().map(|edge| edge.prior).fold(f32::MIN, f32::max);
    let mut total = 0.0;
    for edge in &mut *edges {
        edge.prior = libm::expf(edge.prior - highest).max(1e-20);
        total += edge.prior;
    }
    edges.iter_mut().for_each(|edge| edge.prior /= total);
}

/// The mean of a node's own `value`, unless that is NaN, and of all that was found below it.
pub(super) fn mean(edges: &[Edge], value: f32) -> f32 {
    let own = if value.is_nan() { (0.0, 0) } else { (value, 1) };
    let (total, visits) =
        edges.iter().fold(own, |(total, visits), edge| (total + edge.total, visits + edge.visits));
    total / visits as f32
}

/// A draw from the standard Gumbel distribution.
pub(super) fn gumbel_noise(rng: &mut Rng) -> f32 {
    -libm::logf(-libm::logf(rng.fraction()))
}

/// An index drawn from softmax(`logits` / `temperature`). At 0 it is that of the highest logit.
pub fn sample(logits: impl Iterator<Item = f32>, temperature: f32, rng: &mut Rng) -> usize {
    let mut noise = || if temperature > 0.0 { temperature * gumbel_noise(rng) } else { 0.0 };
    best(logits.map(|logit| logit + noise()))
}

/// The index of the first of the highest scores.
#[inline]
pub(super) fn best(scores: impl Iterator<Item = f32>) -> usize {
    scores
        .enumerate()
        .fold((0, f32::NEG_INFINITY), |best, next| if next.1 > best.1 { next } else { best })
        .0
}

#[cfg(test)]
pub(super) fn fixed(rows: &[(f32, u32, f32)]) -> Vec<Edge> {
    let edge = |&(prior, visits, mean): &(f32, u32, f32)| Edge {
        prior,
        visits,
        total: mean * visits as f32,
        ..Edge::default()
    };
    rows.iter().map(edge).collect()
}
