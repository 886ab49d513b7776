//! The players at the zero of the Elo ladder, and on the anchors below it.

use super::{Classic, Placement};
use crate::regions::LANES;
use crate::rules::{Move, MoveSampler, Position};
use crate::support::{Rng, vectorised};

/// Plays the move that `classic` likes best, one turn deep, among some that are drawn at random.
#[derive(Debug)]
pub struct Greedy {
    pub classic: &'static Classic,
    /// How many are drawn.
    pub moves: u32,
    /// The probability, at each turn, that only one is.
    pub epsilon: f32,
}

impl Greedy {
    /// A move for each of some positions of one size and variant, or `None` if its game is over.
    /// Each draws on its own stream, which also breaks ties, so none depends on the others.
    pub fn choose(&self, games: &mut [(Position, Rng)]) -> Vec<Option<Move>> {
        let (mut sampler, mut choices) = (MoveSampler::default(), Vec::with_capacity(games.len()));
        let (mut moves, mut after, mut values) = (Vec::new(), Vec::new(), Vec::new());
        // Eight boards are rated at once, so games with few moves each are rated together.
        for group in games.chunks_mut(LANES) {
            let mut ends = [0; LANES];
            moves.clear();
            after.clear();
            vectorised!(|cpu| for ((position, rng), end) in group.iter_mut().zip(&mut ends) {
                let blind = self.epsilon > 0.0 && rng.fraction() < self.epsilon;
                sampler.sample(cpu, position, if blind { 1 } else { self.moves }, rng, |mv| {
                    moves.push(mv);
                    after.push(Placement::of(&position.after(mv)));
                });
                *end = moves.len();
            });
            self.classic.evaluate_actions(&group[0].0, &after, &mut values);
            let mut start = 0;
            for ((_, rng), end) in group.iter_mut().zip(ends) {
                choices.push(lowest(&values[start..end], rng).map(|index| moves[start + index]));
                start = end;
            }
        }
        choices
    }
}

/// The index of one of the lowest values, drawn uniformly.
fn lowest(values: &[f32], rng: &mut Rng) -> Option<usize> {
    let least = values.iter().copied().min_by(f32::total_cmp)?;
    let mut ties = (0..values.len()).filter(|&index| values[index] == least);
    ties.nth(rng.below(ties.clone().count() as u32) as usize)
}
