//! Tree searches guided by a network that lives elsewhere.
//!
//! A search runs until it needs evaluations, and says which to [`Evaluations`]. Whoever holds the
//! network answers those in batches. Nodes are actions, so a value keeps its sign inside a turn and
//! flips after the arrow. Exponentials come from `libm`, which rounds alike on every machine.
//!
//! [`Guided`] searches one action, for a training target. [`NetworkEngine`] searches a whole turn,
//! for the best move, with many leaves in each batch.

mod edge;
mod engine;
mod evaluations;
mod gumbel;
mod pace;
mod puct;
mod training;
mod tree;
mod turn;
mod variations;

pub use engine::NetworkEngine;
pub use evaluations::Evaluations;
pub use training::{Algorithm, Decision, Guided, Style};
pub use turn::Effort;
