//! Many guided searches at once, and their games as training data.

mod episode;
mod game;
mod pool;
mod replay;
mod teacher;

pub use episode::Episode;
pub use pool::{Pool, Settings};
pub use replay::{Replay, Targets};
pub use teacher::demonstrate;
