//! The choices of a turn or of half a turn, with what an evaluator thinks of each.

use super::Evaluator;
use crate::frozen::Placement;
use crate::rules::{Move, Position, Square};
use crate::support::vectorised;

/// Each origin and destination; or, given those as `path`, each destination and arrow.
#[inline]
pub fn each_option(
    position: &Position,
    path: Option<[Square; 2]>,
    mut visit: impl FnMut([Square; 2]),
) {
    vectorised!(|cpu| if let Some([origin, destination]) = path {
        for arrow in position.targets(cpu, origin, destination) {
            visit([destination, arrow]);
        }
    } else {
        for origin in position.movable() {
            for destination in position.destinations(cpu, origin) {
                visit([origin, destination]);
            }
        }
    });
}

/// Rates choices for the side that makes them. It keeps its buffers from call to call.
#[derive(Debug)]
pub struct Rater<'e> {
    evaluator: &'e dyn Evaluator,
    placements: Vec<Placement>,
    values: Vec<f32>,
}

impl<'e> Rater<'e> {
    pub fn new(evaluator: &'e dyn Evaluator) -> Self {
        Self { evaluator, placements: Vec::new(), values: Vec::new() }
    }

    /// The values of some of [`each_option`].
    pub fn rate(
        &mut self,
        position: &Position,
        path: Option<[Square; 2]>,
        options: impl Iterator<Item = [Square; 2]>,
    ) -> &[f32] {
        let placements = &mut self.placements;
        placements.clear();
        vectorised!(|cpu| for [from, to] in options {
            placements.push(match path {
                Some([origin, _]) => Placement::of(&position.after([origin, from, to].into())),
                None => Placement::before_arrow(cpu, position, from, to),
            });
        });
        self.evaluator.rate_quickly(position, &self.placements, &mut self.values);
        self.values.iter_mut().for_each(|value| *value = -*value);
        &self.values
    }

    /// All of [`each_option`], with their values.
    pub fn options(
        &mut self,
        position: &Position,
        path: Option<[Square; 2]>,
    ) -> impl Iterator<Item = ([Square; 2], f32)> {
        let mut options = Vec::new();
        each_option(position, path, |squares| options.push(squares));
        let values = self.rate(position, path, options.iter().copied());
        options.into_iter().zip(values.iter().copied())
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
