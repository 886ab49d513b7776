//! Looking ahead: the engine, the exact solver, and the search that a network guides.

mod engine;
pub mod guided;
mod lesson;
mod options;
mod pace;
mod solver;
mod tree;
mod variations;
mod worker;

pub use engine::Engine;
pub use lesson::Lesson;
pub use options::{Rater, greedy};
pub use pace::seconds_on_clock;
pub use solver::{Solution, solve};
pub use tree::doubt;
pub use variations::Variation;
