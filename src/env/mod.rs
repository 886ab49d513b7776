//! The training environment. A [`Batch`] steps many boards, in a shard for each thread.
//!
//! A step has stages: it checks every action and plays and shows them (`shard`), scores and restarts the
//! games that end (`games`), and finds territory and writes what is left of the arrays (`show`).

mod batch;
mod boards;
mod config;
mod error;
mod games;
mod layout;
mod opponent;
mod report;
mod shard;
mod show;
mod snapshot;

pub use batch::{Batch, Saved, Seeds, Setups};
pub use boards::Header;
pub use config::{Autoreset, Config, OpponentKind, Shaping};
pub use error::{EnvError, Failure};
pub use layout::Outputs;
pub use opponent::{Opponent, Request, replies};
pub use report::{FinishedGame, Reports};
