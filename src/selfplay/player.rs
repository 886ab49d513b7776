//! One game that a guided search plays against itself.

use crate::rules::{Color, History, Position, State};
use crate::search::guided::{Guided, Style};
use crate::support::{Cpu, Stream};
use crate::territory::prove;

/// How far to play from each start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    OneTurn,
    UntilProven,
}

/// A game with the search's targets, one for each sub-action.
#[derive(Clone, Debug, PartialEq)]
pub struct Episode {
    pub history: History,
    pub winner: Option<Color>,
    /// Over the legal squares in ascending order. Empty where there was no search.
    pub policies: Vec<Vec<f32>>,
    /// For the side that acts, or NaN where there was no search.
    pub values: Vec<f32>,
}

#[derive(Debug)]
pub(super) struct Player {
    pub search: Guided,
    pub episode: Episode,
    state: State,
    stream: Stream,
    searching: bool,
}

impl Player {
    pub fn new(start: Position, style: Style, stream: Stream) -> Self {
        let episode = Episode {
            history: History::new(start),
            winner: start.winner(),
            policies: Vec::new(),
            values: Vec::new(),
        };
        Self {
            search: Guided::new(style),
            episode,
            state: State::new(start),
            stream,
            searching: false,
        }
    }

    /// Plays on until the search needs an evaluation, and returns whether it does.
    #[inline(always)]
    pub fn advance(&mut self, cpu: Cpu, length: Length) -> bool {
        while self.episode.winner.is_none()
            && (length == Length::UntilProven || self.episode.history.moves().is_empty())
        {
            let (square, policy, value) = if let Some(square) = self.state.forced() {
                (square, Vec::new(), f32::NAN)
            } else {
                if !std::mem::replace(&mut self.searching, true) {
                    self.search.begin(&self.state);
                }
                if self.search.gather(cpu, &mut self.stream) {
                    return true;
                }
                self.searching = false;
                let decision = self.search.decide(&mut self.stream);
                (decision.square, decision.policy, decision.value)
            };
            self.episode.policies.push(policy);
            self.episode.values.push(value);
            if let Some(mv) = self.state.choose_unchecked(cpu, square) {
                self.episode.history.push_unchecked(mv);
                self.episode.winner = prove(self.state.pieces()).map(|proof| proof.winner);
            }
        }
        false
    }
}
