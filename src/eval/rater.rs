//! The choices of a turn or of half a turn, with what an evaluator thinks of each.

use super::Evaluator;
use crate::frozen::Placement;
use crate::rules::{Move, Position, Square};
use crate::support::vectorised;

/// Rates choices for the side that makes them. It keeps its buffers from call to call.
#[derive(Debug)]
pub struct Rater<'e> {
    evaluator: &'e dyn Evaluator,
    squares: Vec<[Square; 2]>,
    placements: Vec<Placement>,
    values: Vec<f32>,
}

impl<'e> Rater<'e> {
    pub fn new(evaluator: &'e dyn Evaluator) -> Self {
        Self { evaluator, squares: Vec::new(), placements: Vec::new(), values: Vec::new() }
    }

    /// Each origin and destination; or, given those, each destination and arrow.
    pub fn options(
        &mut self,
        position: &Position,
        path: Option<[Square; 2]>,
    ) -> impl Iterator<Item = ([Square; 2], f32)> {
        let Self { squares, placements, .. } = self;
        squares.clear();
        placements.clear();
        vectorised!(|cpu| if let Some([origin, destination]) = path {
            for arrow in position.targets(cpu, origin, destination) {
                squares.push([destination, arrow]);
                placements
                    .push(Placement::of(&position.after([origin, destination, arrow].into())));
            }
        } else {
            for origin in position.movable() {
                for destination in position.destinations(cpu, origin) {
                    squares.push([origin, destination]);
                    placements.push(Placement::before_arrow(cpu, position, origin, destination));
                }
            }
        });
        self.evaluator.rate(position, &self.placements, &mut self.values);
        self.squares.iter().copied().zip(self.values.iter().map(|value| -value))
    }

    /// Every legal move.
    pub fn moves(&mut self, position: &Position) -> Vec<(Move, f32)> {
        let moves: Vec<_> = position.moves().collect();
        self.placements.clear();
        self.placements.extend(moves.iter().map(|&mv| Placement::of(&position.after(mv))));
        self.evaluator.rate(position, &self.placements, &mut self.values);
        moves.into_iter().zip(self.values.iter().map(|value| -value)).collect()
    }
}
