//! The choices of half a turn, with what the evaluation thinks of each.

use crate::rules::{Move, Position, Square};
use crate::support::{Cpu, Stream};
use crate::territory::{Sketch, Weights};

/// Rates choices for the side that makes them. It keeps its buffers from call to call.
#[derive(Debug)]
pub struct Rater<'w> {
    weights: &'w Weights,
    squares: Vec<[Square; 2]>,
    sketches: Vec<Sketch>,
    values: Vec<f32>,
}

impl<'w> Rater<'w> {
    pub fn new(weights: &'w Weights) -> Self {
        Self { weights, squares: Vec::new(), sketches: Vec::new(), values: Vec::new() }
    }

    /// Each origin and destination; or, given those, each destination and arrow.
    pub fn options(
        &mut self,
        position: &Position,
        path: Option<[Square; 2]>,
    ) -> impl Iterator<Item = ([Square; 2], f32)> {
        self.squares.clear();
        self.sketches.clear();
        Cpu::current().run(
            #[inline(always)]
            |cpu| match path {
                None => {
                    for origin in position.movable() {
                        for destination in position.destinations(cpu, origin) {
                            self.squares.push([origin, destination]);
                            self.sketches.push(Sketch::before_arrow(
                                cpu,
                                position,
                                origin,
                                destination,
                            ));
                        }
                    }
                }
                Some([origin, destination]) => {
                    for arrow in position.targets(cpu, origin, destination) {
                        self.squares.push([destination, arrow]);
                        self.sketches.push(Sketch::of(&position.after(Move {
                            origin,
                            destination,
                            arrow,
                        })));
                    }
                }
            },
        );
        self.weights.rate(position, &self.sketches, &mut self.values);
        self.squares.iter().copied().zip(self.values.iter().map(|value| -value))
    }

    /// Every legal move.
    pub fn moves(&mut self, position: &Position) -> Vec<(Move, f32)> {
        let moves: Vec<_> = position.moves().collect();
        self.sketches.clear();
        self.sketches.extend(moves.iter().map(|&mv| Sketch::of(&position.after(mv))));
        self.weights.rate(position, &self.sketches, &mut self.values);
        moves.into_iter().zip(self.values.iter().map(|value| -value)).collect()
    }
}

/// The move that the evaluation likes best, one turn deep. The stream breaks ties.
pub fn greedy(position: &Position, stream: &mut Stream) -> Option<Move> {
    let mut rated = Rater::new(Weights::tuned()).moves(position);
    let best = rated.iter().map(|&(_, value)| value).max_by(f32::total_cmp)?;
    rated.retain(|&(_, value)| value == best);
    rated.get(stream.below(rated.len() as u32) as usize).map(|&(mv, _)| mv)
}
