//! One legal action of a node, and what the search knows of it.

use crate::rules::Square;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Choice {
    pub square: Square,
    /// The network's probability, never quite 0. It is a logit until [`softmax`] has run.
    pub prior: f32,
    pub visits: u32,
    /// The sum of the values found below, for the side that chooses.
    pub total: f32,
    /// The node that it leads to, or 0 if there is none yet.
    pub child: u32,
}

impl Choice {
    /// The mean value, if it has been visited.
    #[inline]
    pub fn mean(&self) -> Option<f32> {
        (self.visits > 0).then(|| self.total / self.visits as f32)
    }
}

/// Turns logits into probabilities.
pub(super) fn softmax(choices: &mut [Choice]) {
    let highest = choices.iter().map(|choice| choice.prior).fold(f32::MIN, f32::max);
    let mut total = 0.0;
    for choice in &mut *choices {
        choice.prior = libm::expf(choice.prior - highest).max(1e-20);
        total += choice.prior;
    }
    choices.iter_mut().for_each(|choice| choice.prior /= total);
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
pub(super) fn fixed(rows: &[(f32, u32, f32)]) -> Vec<Choice> {
    let choice = |&(prior, visits, mean): &(f32, u32, f32)| Choice {
        prior,
        visits,
        total: mean * visits as f32,
        ..Choice::default()
    };
    rows.iter().map(choice).collect()
}
