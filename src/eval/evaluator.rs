//! What the engine, the solver and the teachers are handed.

use super::{HalfMove, SearchState};
use crate::rules::{Move, Position};
use std::fmt::Debug;

/// An evaluation that cannot be read, or cannot play some game.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct BadEvaluation(pub String);

/// Weights that threads share.
pub trait Evaluator: Debug + Send + Sync {
    fn architecture(&self) -> &'static str {
        "counts"
    }

    /// Whether it is for misère, or for normal play. If not, its values there mean nothing.
    fn knows(&self, _misere: bool) -> bool {
        true
    }

    fn check(&self, position: &Position) -> Result<(), BadEvaluation> {
        let misere = position.is_misere();
        let [ours, theirs] = [!misere, misere].map(|is| if is { "misère" } else { "normal play" });
        let why =
            || BadEvaluation(format!("the evaluation is for {ours}, and this game is {theirs}"));
        self.knows(misere).then_some(()).ok_or_else(why)
    }

    /// For one thread, and for positions of the size and variant of `like`.
    fn session(&self, like: &Position) -> Box<dyn Session + '_>;

    /// An evaluation that learned from short searches and random moves underrates how surely the
    /// engine wins from a lead, by this factor in the log-odds. `benches/engine.py scores` shows the fit.
    fn sharpness(&self) -> f32;

    /// The result that the engine can expect where its search finds this value.
    fn calibrate(&self, value: f32) -> f32 {
        libm::tanhf(self.sharpness() * libm::atanhf(value.clamp(-0.999, 0.999)))
    }
}

/// One thread's use of an [`Evaluator`]. It may keep whatever saves it work, as long as its answers
/// do not depend on what it was asked before. Values run from −1 to 1, and are exact where the game
/// is over.
pub trait Session {
    /// Replaces `values` with each position's, for its side to move.
    fn evaluate(&mut self, positions: &[Position], values: &mut Vec<f32>);

    /// Replaces `values` with each action's, for the side that chooses. They are for a search, which
    /// can bear an error in the third decimal.
    fn evaluate_actions(
        &mut self,
        state: &SearchState,
        actions: &[HalfMove],
        values: &mut Vec<f32>,
    );

    /// Whether it can rate the amazons' moves of a position only if it is given all of them.
    fn needs_every_path(&self) -> bool {
        false
    }

    /// If it has any, replaces `priors` with a number from −1 to 0 for each action, and returns true.
    /// The search rates those with the highest first, and may never come to the others.
    fn priors(
        &mut self,
        _state: &SearchState,
        _options: &[HalfMove],
        _priors: &mut Vec<f32>,
    ) -> bool {
        false
    }

    /// About how many squares of lead a value stands for. The solver estimates its work from that.
    fn lead(&self, position: &Position, value: f32) -> f32 {
        let (empty, value) = (position.empty().len() as f32, value.clamp(-0.999, 0.999));
        value * ((0.5 + 0.25 * empty) / (1.0 - value * value)).sqrt()
    }

    fn value(&mut self, position: &Position) -> f32 {
        let mut values = Vec::new();
        self.evaluate(&[*position], &mut values);
        values[0]
    }

    /// Every legal move, with its value for the side that makes it.
    fn evaluate_moves(&mut self, position: &Position) -> Vec<(Move, f32)> {
        /// Few enough to stay in the cache.
        const AT_ONCE: usize = 64;
        let mut evaluated: Vec<_> = position.moves().map(|mv| (mv, 0.0)).collect();
        let (mut after, mut values) = (Vec::with_capacity(AT_ONCE), Vec::new());
        for some in evaluated.chunks_mut(AT_ONCE) {
            after.clear();
            after.extend(some.iter().map(|&(mv, _)| position.after(mv)));
            self.evaluate(&after, &mut values);
            some.iter_mut().zip(&values).for_each(|((_, own), value)| *own = -value);
        }
        evaluated
    }
}
