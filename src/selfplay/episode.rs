//! A game with a search's targets, one for each sub-action.

use crate::frozen::prove;
use crate::rules::{Color, History, Position, Square, State};
use crate::support::Cpu;

#[derive(Clone, Debug, PartialEq)]
pub struct Episode {
    pub history: History,
    /// Whether it ends as soon as its result is proven.
    pub adjudicate: bool,
    /// Set when it ends.
    pub winner: Option<Color>,
    /// Over the legal squares in ascending order. Empty where there was no search.
    pub policies: Vec<Vec<f32>>,
    /// For the side that acts, or NaN where there was no search.
    pub values: Vec<f32>,
}

impl Episode {
    /// Of games that are numbered in order, the share `endings` is not adjudicated.
    pub fn new(start: Position, number: usize, endings: f64) -> Self {
        let adjudicate = (number as f64 * endings).ceil() == ((number + 1) as f64 * endings).ceil();
        let (history, winner) = (History::new(start), start.winner());
        Self { history, adjudicate, winner, policies: Vec::new(), values: Vec::new() }
    }

    /// Chooses a legal square in `state`, the game's present one, and keeps its targets.
    #[inline(always)]
    pub(super) fn play(
        &mut self,
        cpu: Cpu,
        state: &mut State,
        square: Square,
        policy: Vec<f32>,
        value: f32,
    ) {
        self.policies.push(policy);
        self.values.push(value);
        if let Some(mv) = state.choose_unchecked(cpu, square) {
            self.history.push_unchecked(mv);
            let proof = self.adjudicate.then(|| prove(state.pieces())).flatten();
            self.winner = proof.map(|proof| proof.winner).or(state.pieces().winner());
        }
    }
}
