//! Many guided searches at once, and their games as training data.

mod batch;
mod episode;
mod game;
mod replay;
mod samples;
mod td;
mod teacher;

pub use batch::{GameBatch, Settings};
pub use episode::Episode;
pub use replay::{Replay, Targets};
pub use samples::Sample;
pub use td::{Recipe, td_game};
pub use teacher::demonstrate;
