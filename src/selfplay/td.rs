//! Games that the engine plays against itself, for its evaluation to learn from.

use crate::eval::{Evaluator, Place, write_features};
use crate::frozen::{FEATURES, Features, Placement};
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
    /// The share of a target that comes from later turns.
    pub lam: f32,
    /// The chance of a random turn, for a side that is sure to win. It falls with the side's value,
    /// so bad moves are seen, and games stay close enough to learn from.
    pub exploration: f32,
    /// The most random turns at the start.
    pub opening_turns: u32,
    /// The share of games on a random board.
    pub other_boards: f32,
}

/// Rows of features, each with its target for the side to move.
#[derive(Clone, Debug, Default)]
pub struct Samples {
    pub features: Vec<f32>,
    pub targets: Vec<f32>,
}

impl Samples {
    fn new(
        geometry: &Geometry,
        width: usize,
        rows: impl Iterator<Item = (Placement, f32)>,
    ) -> Self {
        let (placements, targets): (Vec<_>, Vec<_>) = rows.unzip();
        let mut features = vec![0.0; placements.len() * width];
        write_features(geometry, &placements, width, &mut features);
        Self { features, targets }
    }

    pub fn join<'a>(parts: impl Iterator<Item = &'a Self>) -> Self {
        let (features, targets): (Vec<_>, Vec<_>) =
            parts.map(|p| (&p.features[..], &p.targets[..])).unzip();
        Self { features: features.concat(), targets: targets.concat() }
    }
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
) -> Result<[Samples; 2], Interrupted> {
    let (cpu, budget) = (Cpu::current(), Budget::new(Some(recipe.nodes), None));
    let mut position = start;
    if rng.fraction() < recipe.other_boards {
        position = other_board(&start, &mut rng);
    }
    let mut engine = Engine::new(Settings::new(Arc::clone(evaluator)), rng.seed());
    let (mut session, mut values) = (evaluator.session(&position), Vec::new());
    let opening = rng.below(recipe.opening_turns + 1) as usize;
    let (mut turns, mut halves, mut proven) = (Vec::new(), Vec::new(), 0);
    while proven < PROVEN_TURNS
        && let Some(opinion) = engine.opinion(&position, budget, watch)?
    {
        let best = &opinion.best;
        if best.proven {
            proven += 1;
        } else {
            let half = |([from, to], value): ([_; 2], f32)| {
                (Placement::before_arrow(cpu, &position, from, to), -value)
            };
            // Those that the search chose would teach that every move is good, so one is drawn too.
            let drawn = State::new(position).random_move(cpu, &mut rng).map(|mv| {
                let path = [mv.origin, mv.destination];
                let place = Place { position, path: Some(path) };
                session.rate(&place, &place.options(), &mut values);
                (path, values.iter().copied().fold(-1.0, f32::max))
            });
            halves.extend(opinion.searched(&Place::new(position)).chain(drawn).map(half));
        }
        let random = turns.len() < opening || rng.fraction() < recipe.exploration * best.value;
        turns.push(Turn { position, value: best.value, informs: !(random || best.proven) });
        let explored = random.then(|| State::new(position).random_move(cpu, &mut rng));
        position = position.after(explored.flatten().unwrap_or(best.moves[0]));
    }
    let mut next = position.winner().map_or(0.0, |winner| f32::from(winner.sign(position.turn())));
    let targets = turns.iter().rev().map(|&Turn { position, value, informs }| {
        next = if informs { value - recipe.lam * (value + next) } else { value };
        (Placement::of(&position), next)
    });
    let geometry = position.geometry();
    Ok([
        Samples::new(geometry, Features::WHOLE, targets),
        Samples::new(geometry, FEATURES, halves.into_iter()),
    ])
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
