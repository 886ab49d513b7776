//! Many guided searches at once, and their games as training data.

mod episode;
mod player;
mod pool;
mod replay;
mod teacher;

pub use episode::Episode;
pub use player::Length;
pub use pool::Pool;
pub use replay::{Replay, Targets};
pub use teacher::demonstrate;
