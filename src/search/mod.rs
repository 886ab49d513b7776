//! Looking ahead: the engine, and the search that a network guides.

mod background;
mod engine;
pub mod guided;
mod hints;
mod lines;
mod opinion;
mod time_management;
mod tree;
mod variations;
mod worker;

pub use background::Background;
pub use engine::{Analysis, Engine};
pub use opinion::Opinion;
pub use time_management::seconds_on_clock;
pub use tree::doubt;
pub use variations::Variation;
