//! Many guided searches at once, and their games as training data.

mod episode;
mod game;
mod marginals;
mod pool;
mod replay;
mod td;
mod teacher;

pub use episode::Episode;
pub use pool::{Pool, Settings};
pub use replay::{Replay, Targets};
pub use td::{Recipe, Samples, practise};
pub use teacher::demonstrate;
