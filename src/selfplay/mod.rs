//! Many guided searches at once, and their games as training data.

mod batch;
mod episode;
mod game;
mod replay;
mod td;
mod teacher;

pub use batch::{GameBatch, Settings};
pub use episode::Episode;
pub use replay::{Replay, Targets};
pub use td::{Recipe, Samples, td_game};
pub use teacher::demonstrate;
