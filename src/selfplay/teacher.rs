//! Games that the engine plays for a network to imitate.

use super::Episode;
use crate::eval::{Evaluator, SearchState, Session};
use crate::frozen::Classic;
use crate::rules::{Phase, Square, State};
use crate::search::{Engine, Parameters, RootValues, Settings};
use crate::support::{Budget, Cpu, Interrupted, Rng, Watch};
use std::sync::Arc;

/// An action this far below the best is e times less likely. It is about the gap between the
/// engine's first few choices, so a target ranks them and the games vary.
const TEMPERATURE: f32 = 0.025;

/// Beyond this value every move looks alike to the search, which would teach a network to waste its
/// squares. The target then goes by the lead that `classic` counts, if that is as clear.
const DECIDED: f32 = 0.95;
/// For those leads. It is about a fifth of a square.
const DECIDED_TEMPERATURE: f32 = 0.3;

/// Plays a new game to its end, with a search of `nodes` for each turn.
pub fn demonstrate(
    evaluator: &Arc<dyn Evaluator>,
    mut episode: Episode,
    nodes: u64,
    mut rng: Rng,
    watch: Watch,
) -> Result<Episode, Interrupted> {
    let start = *episode.history.start();
    let mut state = State::new(start);
    // The solver gives one move, where a target needs the values of them all.
    let settings = Settings { solver: false, ..Settings::new(Arc::clone(evaluator)) };
    let (mut engine, mut session) = (Engine::new(settings, rng.seed()), evaluator.session(&start));
    let mut counter = Classic::shared().session(&start);
    while episode.winner.is_none()
        && let Some(root_values) =
            engine.root_values(state.pieces(), Budget::new(Some(nodes), None), watch)?
    {
        for _ in 0..3 {
            let (square, policy, value) = match state.forced() {
                Some(square) => (square, Vec::new(), f32::NAN),
                None => {
                    let (policy, value) =
                        target(&state, &root_values, &mut *session, &mut *counter);
                    (draw(&state, &policy, &mut rng), policy, value)
                }
            };
            episode.play(Cpu::current(), &mut state, square, &policy, value);
        }
    }
    Ok(episode)
}

/// The probability of each legal action, and the value of the best.
fn target(
    state: &State,
    root_values: &RootValues,
    session: &mut dyn Session,
    counter: &mut dyn Session,
) -> (Vec<f32>, f32) {
    let values = action_values(state, Some(root_values), session);
    let best = values.iter().copied().fold(-1.0, f32::max);
    let counted =
        (root_values.best.value.abs() >= DECIDED).then(|| action_values(state, None, counter));
    let agrees = |counted: &Vec<f32>| {
        counted.iter().copied().fold(-1.0, f32::max) * root_values.best.value.signum() >= DECIDED
    };
    let logits: Vec<_> = if let Some(counted) = counted.filter(agrees) {
        let lead = |value: &f32| value / (1.0 - value * value).max(1e-6).sqrt();
        counted.iter().map(|value| lead(value) / DECIDED_TEMPERATURE).collect()
    } else {
        let temperature = TEMPERATURE * Parameters::TUNED.spread_at(best);
        values.iter().map(|value| value / temperature).collect()
    };
    let highest = logits.iter().copied().fold(f32::MIN, f32::max);
    let odds = |logit| libm::expf(logit - highest);
    let total: f32 = logits.iter().map(odds).sum();
    (logits.iter().map(|logit| odds(logit) / total).collect(), best)
}

fn draw(state: &State, policy: &[f32], rng: &mut Rng) -> Square {
    let draws = state.legal().into_iter().zip(policy);
    let draws = draws.map(|(square, chance)| (square, chance / -libm::logf(rng.fraction())));
    draws.max_by(|a, b| a.1.total_cmp(&b.1)).expect("the game goes on").0
}

/// The value of the best half-move that starts with each legal square, in ascending order. It is
/// the search's where that looked into it, and otherwise the evaluation's.
fn action_values(
    state: &State,
    root_values: Option<&RootValues>,
    session: &mut dyn Session,
) -> Vec<f32> {
    let (path, picked) = match state.phase() {
        Phase::Pick => (None, None),
        Phase::Move { origin } => (None, Some(origin)),
        Phase::Shoot { origin, destination } => (Some([origin, destination]), Some(destination)),
    };
    let (node, mut evaluated) = (SearchState { position: state.position(), path }, Vec::new());
    let actions = node.actions();
    session.evaluate_actions(&node, &actions, &mut evaluated);
    for (half, value) in root_values.into_iter().flat_map(|root_values| root_values.searched(&node))
    {
        actions.binary_search(&half).into_iter().for_each(|index| evaluated[index] = value);
    }
    let mut values = [-1.0_f32; Square::LIMIT];
    for ([from, to], value) in actions.into_iter().zip(evaluated) {
        if picked.is_none_or(|picked| picked == from) {
            let cell = &mut values[if picked.is_some() { to } else { from }.index()];
            *cell = cell.max(value.min(1.0));
        }
    }
    state.legal().into_iter().map(|square| values[square.index()]).collect()
}
