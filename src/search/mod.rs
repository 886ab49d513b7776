//! Looking ahead: the engine, and the exact solver.

mod engine;
mod options;
mod pace;
mod solver;
mod tree;
mod variations;
mod worker;

pub use engine::Engine;
pub use options::{Rater, greedy};
pub use pace::seconds_on_clock;
pub use solver::{Solution, solve};
pub use variations::Variation;
