//! Many games at once, and their training data.

mod batch;
mod episode;
mod group;
mod replay;
mod samples;
mod td;
mod teacher;

pub use batch::{SelfPlay, Settings};
pub use episode::Episode;
pub use replay::{GameSamples, Replay, Targets};
pub use samples::Sample;
pub use td::{Recipe, td_game};
pub use teacher::demonstrate;
