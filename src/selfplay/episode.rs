//! A game with a search's targets, one for each action.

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
    /// Each action's policy target in turn, over the legal squares in ascending order.
    pub policies: Vec<f32>,
    /// The length of each. It is 0 where there was no search.
    pub lengths: Vec<u8>,
    /// For the side that acts, or NaN where there was no search.
    pub values: Vec<f32>,
}

impl Episode {
    /// Of games that are numbered in order, the fraction `endings` is not adjudicated.
    pub fn new(start: Position, number: u64, endings: f64) -> Self {
        let adjudicate = (number as f64 * endings).ceil() == ((number + 1) as f64 * endings).ceil();
        let (history, winner) = (History::new(start), start.winner());
        let (policies, lengths, values) = Default::default();
        Self { history, adjudicate, winner, policies, lengths, values }
    }

    /// Chooses a legal square in `state`, the game's present one, and keeps its targets.
    #[inline(always)]
    pub(super) fn play(
        &mut self,
        cpu: Cpu,
        state: &mut State,
        square: Square,
        policy: &[f32],
        value: f32,
    ) {
        self.policies.extend(policy);
        self.lengths.push(policy.len() as u8);
        self.values.push(value);
        if let Some(mv) = state.choose_unchecked(cpu, square) {
            self.history.push_unchecked(mv);
            let proof = self.adjudicate.then(|| prove(state.pieces())).flatten();
            self.winner = proof.map(|proof| proof.winner).or(state.pieces().winner());
        }
    }
}
