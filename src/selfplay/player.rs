//! One game that a guided search plays against itself.

use super::Episode;
use crate::rules::{Position, State};
use crate::search::guided::{Guided, Style};
use crate::support::{Cpu, Stream};

/// How far to play from each start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    OneTurn,
    UntilProven,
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
        Self {
            search: Guided::new(style),
            episode: Episode::new(start),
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
            self.episode.play(cpu, &mut self.state, square, policy, value);
        }
        false
    }
}
