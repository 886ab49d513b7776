//! Games that the engine plays for a network to imitate.

use super::Episode;
use crate::eval::Evaluator;
use crate::rules::{Phase, Position, Square, State};
use crate::search::{Opinion, doubt};
use crate::support::{Cpu, Interrupted, Rng, Watch};

/// An action this far below the best is e times less likely. It is about the gap between the
/// engine's first few choices, so a target ranks them and the games vary.
const TEMPERATURE: f32 = 0.025;

/// Plays until the result is proven, with a search of `nodes` for each turn.
pub fn demonstrate(
    evaluator: &dyn Evaluator,
    start: Position,
    nodes: u64,
    mut rng: Rng,
    watch: Watch,
) -> Result<Episode, Interrupted> {
    let (mut episode, mut state) = (Episode::new(start), State::new(start));
    while episode.winner.is_none() {
        let opinion = Opinion::new(evaluator, state.position(), nodes, rng.seed(), watch)?;
        for _ in 0..3 {
            let (square, policy, value) = match state.forced() {
                Some(square) => (square, Vec::new(), f32::NAN),
                None => choose(&state, &opinion, &mut rng),
            };
            episode.play(Cpu::current(), &mut state, square, policy, value);
        }
    }
    Ok(episode)
}

/// A square drawn from the target, the target, and the value of the best action.
fn choose(state: &State, opinion: &Opinion, rng: &mut Rng) -> (Square, Vec<f32>, f32) {
    let values = action_values(state, opinion);
    let best = values.iter().copied().fold(-1.0, f32::max);
    let odds = |value| libm::expf((value - best) / (TEMPERATURE * doubt(best)));
    let total: f32 = values.iter().map(odds).sum();
    let policy: Vec<_> = values.iter().map(|value| odds(value) / total).collect();
    let draws = state.legal().into_iter().zip(&policy);
    let (square, _) = draws
        .map(|(square, chance)| (square, chance / -libm::logf(rng.fraction())))
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .expect("the game goes on");
    (square, policy, best)
}

/// The value of the best option that starts with each legal square, in ascending order.
fn action_values(state: &State, opinion: &Opinion) -> Vec<f32> {
    let (path, picked) = match state.phase() {
        Phase::Pick => (None, None),
        Phase::Move { origin } => (None, Some(origin)),
        Phase::Shoot { origin, destination } => (Some([origin, destination]), Some(destination)),
    };
    let mut values = [-1.0_f32; Square::LIMIT];
    for ([from, to], value) in opinion.options(path) {
        if picked.is_none_or(|picked| picked == from) {
            let cell = &mut values[if picked.is_some() { to } else { from }.index()];
            *cell = cell.max(value.min(1.0));
        }
    }
    state.legal().into_iter().map(|square| values[square.index()]).collect()
}
