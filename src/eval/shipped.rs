//! The default evaluation.

use super::{Evaluator, Session};
use crate::rules::Position;
use std::sync::Arc;

/// For normal play, and for misère.
#[derive(Debug)]
pub struct Shipped(pub [Arc<dyn Evaluator>; 2]);

impl Evaluator for Shipped {
    fn session(&self, like: &Position) -> Box<dyn Session + '_> {
        self.0[usize::from(like.is_misere())].session(like)
    }

    fn sharpness(&self) -> f32 {
        self.0[0].sharpness()
    }
}
