//! Many guided searches at once, and their games as training data.

mod player;
mod pool;
mod replay;

pub use player::{Episode, Length};
pub use pool::Pool;
pub use replay::{Replay, Targets};
