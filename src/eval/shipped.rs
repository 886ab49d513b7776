//! The default evaluation.

use super::{Evaluator, Session};
use crate::frozen::Classic;
use crate::rules::Position;
use std::sync::Arc;

/// For normal play and for misère on the standard board. They lose to `classic` on smaller ones.
#[derive(Debug)]
pub struct Shipped(pub [Arc<dyn Evaluator>; 2]);

impl Evaluator for Shipped {
    fn session(&self, like: &Position) -> Box<dyn Session + '_> {
        if (like.geometry().width(), like.geometry().height()) == (10, 10) {
            self.0[usize::from(like.is_misere())].session(like)
        } else {
            Classic::shared().session(like)
        }
    }

    fn sharpness(&self) -> f32 {
        self.0[0].sharpness()
    }
}
