//! Self-play games, and the samples that they give.

use crate::fit::Sample;
use amazons::notation::parse_position;
use amazons::rules::{Color, Geometry, Position, Setup, State, Variant};
use amazons::search::{Engine, Rater};
use amazons::support::{Budget, Cpu, Stream};
use amazons::territory::{Sketch, Weights};

/// How much of a target comes from later turns, as in TD(λ).
const LAMBDA: f32 = 0.75;

/// One turn in this many is played at random, so that the networks see bad positions too.
const BLUNDER_EVERY: u32 = 40;

/// Each position of a game, with its target value for the side to move.
pub type Game = Vec<(Position, f32)>;

/// Mostly the two usual boards, and sometimes any rectangle with any few amazons.
fn start(stream: &mut Stream) -> Position {
    let presets =
        ["standard", "standard", "standard", "standard", "8x8", "8x8", "8x8", "6x6", "6x6-4"];
    if let Some(name) = presets.get(stream.below(10) as usize) {
        return parse_position(name).expect("a preset");
    }
    let (width, height) = (4 + stream.below(11), 4 + stream.below(6));
    let mut setup =
        Setup::empty(Geometry::of(width as usize, height as usize).expect("at most 126 squares"));
    let mut free = setup.geometry.all();
    for color in Color::BOTH.repeat(1 + stream.below(6) as usize) {
        let amazon = free.choose(Cpu::current(), stream).into_iter().collect();
        setup.amazons[color] |= amazon;
        free ^= amazon;
    }
    Position::new(setup).expect("amazons on different squares")
}

pub fn play(weights: &Weights, misere: bool, nodes: u64, mut stream: Stream) -> Game {
    let variant = Variant { misere: Some(misere), ..Variant::default() };
    let mut position = start(&mut stream).vary(variant).expect("any position can be misère");
    let mut engine = Engine::new(weights, 1, stream.seed());
    let (opening, mut turns) = (1 + stream.below(4) as usize, Vec::new());
    while let Some(random) = State::new(position).random_move(Cpu::current(), &mut stream) {
        let found = engine.search(&position, Budget::new(Some(nodes), None), 1, &mut || Ok(()));
        let best = &found.expect("nothing interrupts it")[0];
        let blunder = turns.len() < opening || stream.below(BLUNDER_EVERY) == 0;
        turns.push((position, best.value, blunder));
        position = position.after(if blunder { random } else { best.moves[0] });
    }
    let mut target = if misere { 1.0 } else { -1.0 };
    let backwards = turns.into_iter().rev().map(|(position, value, blunder)| {
        // What follows a blunder says nothing about the position before it.
        target = if blunder { value } else { (1.0 - LAMBDA) * value - LAMBDA * target };
        (position, target)
    });
    backwards.collect()
}

fn with_features(
    like: &Position,
    sketches: &[Sketch],
    targets: impl Iterator<Item = f32>,
) -> Vec<Sample> {
    let rows = Sketch::features(like.geometry(), sketches);
    rows.into_iter().zip(targets).map(|(features, target)| Sample { features, target }).collect()
}

pub fn samples(game: &Game) -> Vec<Sample> {
    let sketches: Vec<_> = game.iter().map(|(position, _)| Sketch::of(position)).collect();
    let targets = game.iter().map(|&(_, target)| target);
    game.first().map(|(like, _)| with_features(like, &sketches, targets)).unwrap_or_default()
}

/// Some amazon moves of each position, more of the good than the bad, each valued by its best
/// arrow.
pub fn samples_before_arrow(weights: &Weights, game: &Game) -> Vec<Sample> {
    let (mut rater, mut sketches, mut targets) = (Rater::new(weights), Vec::new(), Vec::new());
    for (position, _) in game {
        let mut paths: Vec<_> = rater.options(position, None).collect();
        paths.sort_by(|a, b| b.1.total_cmp(&a.1));
        for &(path, _) in [0, 1, 3, 7, 15, 31].iter().filter_map(|&rank| paths.get(rank)) {
            sketches.push(Sketch::before_arrow(Cpu::current(), position, path[0], path[1]));
            targets.push(
                -rater.options(position, Some(path)).map(|(_, value)| value).fold(-1.0, f32::max),
            );
        }
    }
    game.first()
        .map(|(like, _)| with_features(like, &sketches, targets.into_iter()))
        .unwrap_or_default()
}
