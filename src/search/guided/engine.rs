//! A network as an engine, for one game or for many at once.

use super::pace::Pace;
use super::tree::{ROOT, Tree};
use super::turn::Turn;
use super::{Effort, Evaluations};
use crate::encoding::Planes;
use crate::rules::{Position, Square};
use crate::search::Analysis;
use crate::support::Rng;

/// The most rows in a call that serves many games.
const LARGEST_BATCH: usize = 1024;

#[derive(Debug)]
pub struct NetworkEngine {
    evaluations: Evaluations,
    pace: Pace,
    turns: Vec<Turn>,
}

impl NetworkEngine {
    /// For positions of one size and variant.
    pub fn new(planes: Planes, leaves: usize) -> Self {
        let evaluations = Evaluations::new(planes, LARGEST_BATCH.max(leaves));
        Self { evaluations, pace: Pace::default(), turns: Vec::new() }
    }

    /// The position of the last search, if that was of one game.
    pub fn last(&self) -> Option<&Position> {
        (self.turns.len() == 1).then(|| self.turns[0].position())
    }

    /// Begins a search in each game, none of which is over. If it `continues` the last one's game, it
    /// keeps the evaluations, and unless it has to repeat, the tree.
    pub fn begin(&mut self, games: Vec<(Position, Rng)>, effort: &Effort, continues: bool) {
        let last = self.turns.pop().filter(|last| last.effort.only.is_empty());
        let keeps_tree = continues && !effort.repeats() && effort.only.is_empty();
        let turn = |(position, rng): (Position, Rng)| {
            let kept = last.as_ref().filter(|_| keeps_tree && effort.simulations != Some(0));
            let tree = kept.and_then(|last| last.tree.subtree(&position));
            Turn::new(tree.unwrap_or_else(|| Tree::new(position)), effort.clone(), rng)
        };
        self.turns = games.into_iter().map(turn).collect();
        if continues {
            self.evaluations.withdraw()
        } else {
            self.evaluations.forget()
        }
        self.pace.begin_turn();
    }

    pub fn evaluations(&self) -> &Evaluations {
        &self.evaluations
    }

    /// Searches on as far as it can. Then [`Evaluations::rows`] is 0 only if every search is over.
    pub fn advance(&mut self) {
        self.turns.iter_mut().for_each(|turn| turn.advance(&mut self.evaluations, &self.pace));
        self.pace.begin_call(self.evaluations.rows());
    }

    pub fn answer(&mut self, logits: &[f32], values: &[f32]) {
        self.pace.end_call();
        if self.evaluations.answer(logits, values) {
            self.advance();
        }
    }

    /// As [`Evaluations::take_turns`].
    pub fn take_turns(&mut self, width: usize) -> bool {
        let amazons = self.turns.iter().map(|turn| turn.position().most_amazons()).max();
        let fits = self.evaluations.take_turns(width, amazons.unwrap_or(0));
        self.advance();
        fits
    }

    /// Each search then ends as soon as it has a move.
    pub fn stop(&mut self) {
        self.turns.iter_mut().for_each(Turn::stop);
    }

    /// Of each game: its position, and up to `lines` lines.
    pub fn analyses(&self, lines: usize) -> impl Iterator<Item = (&Position, Analysis)> {
        self.turns.iter().map(move |turn| (turn.position(), turn.analysis(lines)))
    }

    /// The network's own, for the side to move in the first game.
    pub fn value(&self) -> f32 {
        self.turns.first().map_or(0.0, |turn| turn.tree.node(ROOT).value)
    }

    /// Of the first game: for each square of its move, the chance of each action there.
    pub fn policies(&self) -> Vec<Vec<(Square, f32)>> {
        self.turns.first().map(Turn::policies).unwrap_or_default()
    }
}
