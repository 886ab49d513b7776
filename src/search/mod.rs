//! Looking ahead: the engine, and the Monte Carlo tree search that a network guides.

mod analysis;
mod engine;
mod history;
mod lines;
pub mod mcts;
pub mod network;
mod node;
mod parameters;
mod searcher;
#[cfg(test)]
mod tests;
mod time_management;
mod tree;
mod variations;
mod worker;

pub use analysis::{Analysis, Query, Variation};
pub use engine::{Engine, EngineState, RootValues};
pub use parameters::Parameters;
pub use searcher::Settings;
pub use time_management::seconds_on_clock;
