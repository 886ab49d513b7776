//! The arithmetic of classic AlphaZero.

use super::edge::{Edge, best};
use crate::support::Rng;

/// AlphaZero's constant, for values from −1 to 1.
const EXPLORATION: f32 = 1.25;
/// An unvisited action is taken to be this much worse than its parent, as in Leela and KataGo.
const CAUTION: f32 = 0.2;
/// The share of the root's prior that is noise, and the noise's concentration over all actions.
const NOISE_SHARE: f32 = 0.25;
const CONCENTRATION: f32 = 10.0;

pub(super) fn select(edges: &[Edge], value: f32) -> usize {
    let visits: u32 = edges.iter().map(|edge| edge.visits).sum();
    let weight = EXPLORATION * (1.0 + visits as f32).sqrt();
    best(edges.iter().map(|edge| {
        edge.mean().unwrap_or(value - CAUTION) + weight * edge.prior / (1.0 + edge.visits as f32)
    }))
}

/// Mixes Dirichlet noise into the priors.
pub(super) fn add_noise(edges: &mut [Edge], rng: &mut Rng) {
    let shape = CONCENTRATION / edges.len() as f32;
    let draws: Vec<_> = edges.iter().map(|_| gamma(shape, rng)).collect();
    let total: f32 = draws.iter().sum();
    for (edge, draw) in edges.iter_mut().zip(draws) {
        edge.prior += NOISE_SHARE * (draw / total - edge.prior);
    }
}

/// Marsaglia and Tsang's method. It is here, and not a library's, so that no upgrade changes a
/// seeded game.
fn gamma(shape: f32, rng: &mut Rng) -> f32 {
    let boost = libm::powf(rng.fraction(), 1.0 / shape).max(1e-30);
    let d = shape + 2.0 / 3.0;
    loop {
        let normal = (-2.0 * libm::logf(rng.fraction())).sqrt()
            * libm::cosf(std::f32::consts::TAU * rng.fraction());
        let root = 1.0 + normal / (9.0 * d).sqrt();
        let v = root * root * root;
        if v > 0.0
            && libm::logf(rng.fraction()) < 0.5 * normal * normal + d - d * v + d * libm::logf(v)
        {
            return d * v * boost;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::edge::fixed;
    use super::*;

    #[test]
    fn the_bonus_outweighs_a_small_lead_but_not_a_large_one() {
        // The weight is 1.25 × √4 = 2.5, so the scores are q + 0.3125 and (0 − 0.2) + 1.25.
        assert_eq!(select(&fixed(&[(0.5, 3, 0.7), (0.5, 0, 0.0)]), 0.0), 1);
        assert_eq!(select(&fixed(&[(0.5, 3, 0.8), (0.5, 0, 0.0)]), 0.0), 0);
    }

    #[test]
    fn gamma_draws_have_their_shape_as_mean_and_variance() {
        let mut rng = Rng::new(0, 0);
        for shape in [0.3, 5.0] {
            let draws: Vec<_> = (0..50_000).map(|_| gamma(shape, &mut rng)).collect();
            let mean = draws.iter().sum::<f32>() / 50_000.0;
            let variance = draws.iter().map(|draw| (draw - mean).powi(2)).sum::<f32>() / 50_000.0;
            assert!((mean / shape - 1.0).abs() < 0.03 && (variance / shape - 1.0).abs() < 0.08);
        }
    }
}
