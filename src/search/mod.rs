//! Looking ahead: the engine, and the searches that a network guides.

mod analysis;
mod engine;
pub mod guided;
mod history;
mod lines;
mod parameters;
mod searcher;
#[cfg(test)]
mod tests;
mod time_management;
mod tree;
mod variations;
mod worker;

pub use analysis::{Analysis, Query, Variation};
pub use engine::{Engine, EngineState, Opinion};
pub use parameters::Parameters;
pub use searcher::Settings;
pub use time_management::seconds_on_clock;
