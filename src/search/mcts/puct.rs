//! PUCT, the selection rule of AlphaZero.

use super::edge::{Edge, best, mean};
use super::parameters::{DIRICHLET_TOTAL_ALPHA, DIRICHLET_WEIGHT, FPU_REDUCTION};
use crate::support::Rng;

/// The action with the highest Q + c × prior × √(1 + N) / (1 + n), unless it is proven to lose.
pub(super) fn select(edges: &[Edge], value: f32, c_puct: f32) -> usize {
    let visits = |edge: &Edge| edge.visits + u32::from(edge.in_flight);
    let visited: f32 = edges.iter().filter(|edge| edge.visits > 0).map(|edge| edge.prior).sum();
    let first_play = mean(edges, value) - FPU_REDUCTION * visited.sqrt();
    let weight = c_puct * (1.0 + edges.iter().map(visits).sum::<u32>() as f32).sqrt();
    best(edges.iter().map(|edge| {
        let bonus = weight * edge.prior / (1 + visits(edge)) as f32;
        if edge.proof < 0 { f32::MIN } else { edge.mean().unwrap_or(first_play) + bonus }
    }))
}

/// Mixes Dirichlet noise into the priors.
pub(super) fn add_noise(edges: &mut [Edge], rng: &mut Rng) {
    let shape = DIRICHLET_TOTAL_ALPHA / edges.len() as f32;
    let draws: Vec<_> = edges.iter().map(|_| gamma(shape, rng)).collect();
    let total: f32 = draws.iter().sum();
    for (edge, draw) in edges.iter_mut().zip(draws) {
        edge.prior += DIRICHLET_WEIGHT * (draw / total - edge.prior);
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
        // The weight is 0.25 × √4, so the scores are q + 0.0625 and 3q / 4 − 0.2 × √0.5 + 0.25.
        assert_eq!(select(&fixed(&[(0.5, 3, 0.1), (0.5, 0, 0.0)]), 0.0, 0.25), 1);
        assert_eq!(select(&fixed(&[(0.5, 3, 0.3), (0.5, 0, 0.0)]), 0.0, 0.25), 0);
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
