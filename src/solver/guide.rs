//! The evaluation that orders the solver's moves. No result depends on it.

use crate::eval::{self, Evaluator};
use crate::frozen::Classic;
use crate::rules::Position;
use std::sync::{Arc, LazyLock};

/// Of the largest board that the learned guide was trained on, by `benches/guide.py`.
const LEARNED_SQUARES: usize = 30;

static LEARNED: LazyLock<Arc<dyn Evaluator>> = LazyLock::new(|| {
    eval::read(include_bytes!("guide.safetensors")).expect("the guide is a valid evaluation")
});

/// Elsewhere it is `classic`: the engine's evaluation costs more time than its better order saves.
pub fn guide(position: &Position) -> &'static dyn Evaluator {
    let is_plain = !(position.is_misere() || position.has_teams());
    let is_learned = is_plain && position.geometry().area() <= LEARNED_SQUARES;
    if is_learned { &**LEARNED } else { Classic::shared() }
}
