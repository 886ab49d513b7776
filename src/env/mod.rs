//! The training environment. A [`Slot`] is one board; a [`Batch`] steps many.

mod batch;
mod chunk;
mod config;
mod error;
mod opponent;
mod slot;
mod snapshot;

pub use batch::{Batch, Saved, Seeds, Setups};
pub use chunk::Outputs;
pub use config::{Autoreset, Config, OpponentKind, Shaping};
pub use error::{EnvError, Failure};
pub use opponent::{Opponent, Request, replies};
pub use slot::{FinishedGame, Report, Slot};
