//! The arithmetic of Gumbel AlphaZero (Danihelka and others, 2022).

use super::edge::{Edge, best};
use super::parameters::{C_SCALE, C_VISIT, CONSIDERED};

/// σ of the completed values of one node, less its largest.
pub(super) struct Sigma {
    /// What an unvisited action is taken to be worth.
    mixed: f32,
    highest: f32,
    slope: f32,
    visits: u32,
}

impl Sigma {
    /// `value` is the network's, for the side that chooses.
    pub fn new(edges: &[Edge], value: f32) -> Self {
        let (mut visits, mut most, mut weighted, mut weight) = (0, 0, 0.0, 0.0);
        let (mut lowest, mut highest) = (f32::INFINITY, f32::NEG_INFINITY);
        for edge in edges {
            if let Some(mean) = edge.mean() {
                (visits, most) = (visits + edge.visits, most.max(edge.visits));
                (weighted, weight) = (weighted + edge.prior * mean, weight + edge.prior);
                (lowest, highest) = (lowest.min(mean), highest.max(mean));
            }
        }
        let mixed = if visits == 0 {
            value
        } else {
            (value + visits as f32 * weighted / weight) / (1.0 + visits as f32)
        };
        if edges.iter().any(|edge| edge.visits == 0) {
            (lowest, highest) = (lowest.min(mixed), highest.max(mixed));
        }
        // The floor keeps rounding errors between equal values from being blown up.
        let slope = (C_VISIT + most as f32) * C_SCALE / (highest - lowest).max(1e-4);
        Self { mixed, highest, slope, visits }
    }

    #[inline]
    pub fn of(&self, edge: &Edge) -> f32 {
        self.slope * (edge.mean().unwrap_or(self.mixed) - self.highest)
    }

    /// Writes the improved policy, softmax(logit + σ).
    pub fn improve(&self, edges: &[Edge], policy: &mut Vec<f32>) {
        let unvisited = libm::expf(self.slope * (self.mixed - self.highest).min(0.0));
        policy.clear();
        policy.extend(edges.iter().map(|edge| {
            edge.prior * if edge.visits == 0 { unvisited } else { libm::expf(self.of(edge)) }
        }));
        let total: f32 = policy.iter().sum();
        policy.iter_mut().for_each(|probability| *probability /= total);
    }
}

/// Below the root: the action whose visits lag furthest behind the improved policy.
pub(super) fn select(edges: &[Edge], value: f32, policy: &mut Vec<f32>) -> usize {
    let sigma = Sigma::new(edges, value);
    sigma.improve(edges, policy);
    let all = 1.0 + sigma.visits as f32;
    best(
        edges
            .iter()
            .zip(&*policy)
            .map(|(edge, probability)| probability - edge.visits as f32 / all),
    )
}

/// Sequential halving: the number of actions in each pass. A pass tries each of them once.
pub(super) fn schedule(actions: usize, simulations: usize) -> impl Iterator<Item = usize> {
    let first = actions.clamp(2, CONSIDERED);
    let rounds = first.next_power_of_two().ilog2() as usize;
    let widths = std::iter::successors(Some(first), |width| Some((width / 2).max(2)));
    let passes = widths
        .flat_map(move |width| std::iter::repeat_n(width, (simulations / (rounds * width)).max(1)));
    passes.scan(simulations, |left, width| {
        let width = width.min(*left);
        *left -= width;
        (width > 0).then_some(width)
    })
}

#[cfg(test)]
mod tests {
    use super::super::edge::fixed;
    use super::*;

    #[test]
    fn the_improved_policy_matches_a_case_worked_out_on_paper() {
        // The mixed value is (0.2 + 4 × (0.5 × 0.4 − 0.3 × 0.6) / 0.8) / 5 = 0.06. Rescaled, the
        // values are 1, 0 and 0.66, and σ multiplies them by 5.3. So the policy is proportional to
        // 0.5 e^5.3 = 100.168, 0.3, and 0.2 e^3.498 = 6.610.
        let (edges, mut policy) =
            (fixed(&[(0.5, 3, 0.4), (0.3, 1, -0.6), (0.2, 0, 0.0)]), Vec::new());
        // The lags are 0.935 − 3/5, 0.003 − 1/5 and 0.062.
        assert_eq!(select(&edges, 0.2, &mut policy), 0);
        for (found, expected) in policy.iter().zip([0.935_47, 0.002_80, 0.061_73]) {
            assert!((found - expected).abs() < 1e-4, "{policy:?}");
        }
    }

    #[test]
    fn equal_values_leave_the_prior_and_visits_follow_it() {
        let (edges, mut policy) = (fixed(&[(0.6, 3, 0.5), (0.4, 0, 0.0)]), Vec::new());
        assert_eq!(select(&edges, 0.5, &mut policy), 1);
        assert!((policy[0] - 0.6).abs() < 1e-2);
    }

    #[test]
    fn halving_spends_an_equal_share_on_each_round() {
        assert_eq!(schedule(4, 16).collect::<Vec<_>>(), [4, 4, 2, 2, 2, 2]);
        assert_eq!(schedule(30, 8).collect::<Vec<_>>(), [8]);
        assert_eq!(schedule(30, 26).collect::<Vec<_>>(), [16, 8, 2]);
    }
}
