//! What a network's logits stand for.

use crate::encoding::TurnIds;
use crate::rules::{Geometry, Square, State};

/// Minus infinity, which masks an action, would turn sums into NaN.
const LOWEST_LOGIT: f32 = -1e30;

#[derive(Clone, Copy, Debug)]
pub enum PolicyHead {
    /// A logit for each of so many squares.
    Squares(usize),
    /// A logit for each whole turn. Such a network sees only the start of a turn.
    Turns(TurnIds),
}

impl PolicyHead {
    /// The head over whole turns that has `width` logits, if those cover so many `amazons` a side.
    pub fn over_turns(geometry: &'static Geometry, width: usize, amazons: usize) -> Option<Self> {
        let block = TurnIds::new(geometry, 1).size();
        let fits = width.is_multiple_of(block) && amazons <= width / block;
        fits.then(|| Self::Turns(TurnIds::new(geometry, width / block)))
    }

    pub fn width(&self) -> usize {
        match self {
            Self::Squares(area) => *area,
            Self::Turns(ids) => ids.size(),
        }
    }

    /// The state as the network sees it.
    #[inline(always)]
    pub fn input(&self, state: &State) -> State {
        if let Self::Turns(_) = self { State::new(state.position()) } else { *state }
    }

    /// Appends the logits of the legal squares or turns of a state, out of a network's `row`.
    #[inline(always)]
    pub fn extract(&self, state: &State, row: &[f32], legal: &mut Vec<f32>) {
        let logit = |id: usize| row.get(id).map_or(0.0, |logit| logit.max(LOWEST_LOGIT));
        if let Self::Turns(ids) = self {
            let position = state.position();
            let ours = position.amazons(position.turn());
            legal.extend(position.moves().map(|mv| ids.encode(ours, mv).map_or(0.0, logit)));
        } else {
            legal.extend(state.legal().into_iter().map(|square| logit(square.index())));
        }
    }

    /// Replaces `logits` with those of the legal squares, given what [`Self::extract`] kept.
    ///
    /// From logits over whole turns, a square gets the log-sum-exp of those of the turns that go on
    /// through it, or with `greedy` their maximum.
    #[inline(always)]
    pub fn for_squares(&self, state: &State, legal: &[f32], greedy: bool, logits: &mut Vec<f32>) {
        logits.clear();
        if let Self::Squares(_) = self {
            return logits.extend(&legal[..state.legal().len() as usize]);
        }
        let (chosen, mut sums) = (state.phase().chosen(), [f32::MIN; Square::LIMIT]);
        let turns = state.position().moves().zip(legal);
        for (mv, &logit) in turns.filter(|(mv, _)| mv.squares().starts_with(&chosen)) {
            let sum = &mut sums[mv.squares()[chosen.len()].index()];
            let (low, high) = (sum.min(logit), sum.max(logit));
            *sum = if greedy { high } else { high + libm::log1pf(libm::expf(low - high)) };
        }
        logits.extend(state.legal().into_iter().map(|square| sums[square.index()]));
    }
}
