//! Games that the engine plays against itself, for its evaluation to learn from.

use super::Sample;
use crate::eval::{Evaluator, SearchState};
use crate::rules::{Color, Geometry, Position, Setup, State};
use crate::search::{Engine, Settings};
use crate::support::{Budget, Cpu, Interrupted, Rng, Watch};
use std::sync::Arc;

/// A game goes on for this many positions once it is proven, which teach the evaluation to count.
const PROVEN_TURNS: usize = 2;

/// The settings of `amazons.train.td` that decide its games.
#[derive(Clone, Copy, Debug, serde::Deserialize)]
pub struct Recipe {
    pub nodes: u64,
    /// That of the TD(λ) targets.
    pub lam: f32,
    /// The probability of a random turn, for a side that is sure to win. It falls with the side's value,
    /// so bad moves are seen, and games stay close enough to learn from.
    pub exploration: f32,
    /// The most random turns at the start.
    pub opening_turns: u32,
    /// The fraction of games on a random board.
    pub other_boards: f32,
}

struct Turn {
    position: Position,
    /// The search's.
    value: f32,
    /// Whether the next position says anything more of this one.
    informs: bool,
}

/// Plays one game. Returns a sample of the position at each turn, and one of each amazon's move
/// whose arrows were evaluated.
pub fn td_game(
    evaluator: &Arc<dyn Evaluator>,
    start: Position,
    recipe: Recipe,
    mut rng: Rng,
    watch: Watch,
) -> Result<Vec<Sample>, Interrupted> {
    let (cpu, budget) = (Cpu::current(), Budget::new(Some(recipe.nodes), None));
    let mut position = start;
    if rng.fraction() < recipe.other_boards {
        position = other_board(&start, &mut rng);
    }
    let mut engine = Engine::new(Settings::new(Arc::clone(evaluator)), rng.seed());
    let (mut session, mut values) = (evaluator.session(&position), Vec::new());
    let opening = rng.below(recipe.opening_turns + 1) as usize;
    let (mut turns, mut samples, mut proven) = (Vec::new(), Vec::new(), 0);
    while proven < PROVEN_TURNS
        && let Some(root_values) = engine.root_values(&position, budget, watch)?
    {
        let best = &root_values.best;
        if best.proven {
            proven += 1;
        } else {
            let half = |(path, value): (_, f32)| {
                Sample::new(&SearchState { position, path: Some(path) }, -value)
            };
            // Those that the search chose would teach that every move is good, so one is drawn too.
            let drawn = State::new(position).random_move(cpu, &mut rng).map(|mv| {
                let path = [mv.origin, mv.destination];
                let state = SearchState { position, path: Some(path) };
                session.evaluate_actions(&state, &state.actions(), &mut values);
                (path, values.iter().copied().fold(-1.0, f32::max))
            });
            samples
                .extend(root_values.searched(&SearchState::new(position)).chain(drawn).map(half));
        }
        let random = turns.len() < opening || rng.fraction() < recipe.exploration * best.value;
        turns.push(Turn { position, value: best.value, informs: !(random || best.proven) });
        let explored = random.then(|| State::new(position).random_move(cpu, &mut rng));
        position = position.after(explored.flatten().unwrap_or(best.moves[0]));
    }
    let mut next = position.winner().map_or(0.0, |winner| f32::from(winner.sign(position.turn())));
    let targets = turns.iter().rev().map(|&Turn { position, value, informs }| {
        next = if informs { value - recipe.lam * (value + next) } else { value };
        Sample::new(&SearchState::new(position), next)
    });
    samples.extend(targets);
    Ok(samples)
}

/// Any rectangle with a few amazons anywhere, under the rule of winning of `like`.
fn other_board(like: &Position, rng: &mut Rng) -> Position {
    let (width, height) = (4 + rng.below(9), 4 + rng.below(7));
    let geometry = Geometry::of(width as usize, height as usize).expect("at most 120 squares");
    let (mut setup, mut free) = (Setup::empty(geometry), geometry.all());
    for color in Color::BOTH.repeat(1 + rng.below(5) as usize) {
        let amazon = free.choose(Cpu::current(), rng).into_iter().collect();
        setup.amazons[color] |= amazon;
        free ^= amazon;
    }
    Position::new(Setup { misere: like.is_misere(), ..setup })
        .expect("amazons on different squares")
}
