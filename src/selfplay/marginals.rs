//! From logits over whole turns to logits over the squares of one phase.

use crate::encoding::TurnIds;
use crate::rules::{Square, State};

/// A square's logit is that of all the turns that go on through it: the log of their summed
/// chances, or just their `highest` logit.
pub(super) fn marginals(
    ids: &TurnIds,
    state: &State,
    logits: &[f32],
    highest: bool,
) -> [f32; Square::LIMIT] {
    let (position, chosen) = (state.position(), state.phase().chosen());
    let mut found = [f32::MIN; Square::LIMIT];
    for mv in position.moves().filter(|mv| mv.squares().starts_with(&chosen)) {
        let Some(id) = ids.encode(position.amazons(position.turn()), mv) else { continue };
        let sum = &mut found[mv.squares()[chosen.len()].index()];
        let (low, high) = (sum.min(logits[id]), sum.max(logits[id]));
        *sum = if highest { high } else { high + libm::log1pf(libm::expf(low - high)) };
    }
    found
}
