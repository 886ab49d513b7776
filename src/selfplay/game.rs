//! One game that a guided search plays against itself.

use super::Episode;
use crate::rules::{Position, State};
use crate::search::guided::{Evaluations, Guided, Style};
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
    pub fn new(episode: Episode, style: Style, rng: Rng) -> Self {
        let (search, state) = (Guided::new(style), State::new(*episode.history.end()));
        Self { search, episode, state, rng, searching: false }
    }

    pub fn start(&self) -> &Position {
        self.episode.history.start()
    }

    /// Plays on until the search needs an evaluation that is not known, or the game is over.
    #[inline(always)]
    pub fn advance(&mut self, cpu: Cpu, evaluations: &Evaluations) {
        while self.episode.winner.is_none() {
            let (square, policy, value) = if let Some(square) = self.state.forced() {
                (square, Vec::new(), f32::NAN)
            } else {
                if !std::mem::replace(&mut self.searching, true) {
                    self.search.begin(&self.state);
                }
                if !self.search.run(cpu, evaluations, &mut self.rng) {
                    return;
                }
                self.searching = false;
                let decision = self.search.decide(&mut self.rng);
                (decision.square, decision.policy, decision.value)
            };
            self.episode.play(cpu, &mut self.state, square, policy, value);
        }
    }
}
