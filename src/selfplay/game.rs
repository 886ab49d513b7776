//! One game that a guided search plays against itself.

use super::Episode;
use crate::rules::{Position, State};
use crate::search::guided::{Guided, Style};
use crate::support::{Cpu, Rng};

#[derive(Debug)]
pub(super) struct GuidedGame {
    pub search: Guided,
    pub episode: Episode,
    state: State,
    rng: Rng,
    searching: bool,
}

impl GuidedGame {
    pub fn new(start: Position, style: Style, rng: Rng) -> Self {
        Self {
            search: Guided::new(style),
            episode: Episode::new(start),
            state: State::new(start),
            rng,
            searching: false,
        }
    }

    /// Plays on until the search needs an evaluation, and returns whether it does. A training game
    /// goes on until its result is proven, and any other for one turn.
    #[inline(always)]
    pub fn advance(&mut self, cpu: Cpu, training: bool) -> bool {
        while self.episode.winner.is_none() && (training || self.episode.history.moves().is_empty())
        {
            let (square, policy, value) = if let Some(square) = self.state.forced() {
                (square, Vec::new(), f32::NAN)
            } else {
                if !std::mem::replace(&mut self.searching, true) {
                    self.search.begin(&self.state);
                }
                if self.search.gather(cpu, &mut self.rng) {
                    return true;
                }
                self.searching = false;
                let decision = self.search.decide(&mut self.rng);
                (decision.square, decision.policy, decision.value)
            };
            self.episode.play(cpu, &mut self.state, square, policy, value);
        }
        false
    }
}
