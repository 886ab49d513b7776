//! The training environment. A [`Table`] is one board; a [`Batch`] steps many.

mod batch;
mod config;
mod error;
mod lane;
mod opponent;
mod snapshot;
mod table;

pub use batch::Batch;
pub use config::{Autoreset, Config, Rival, Shaping};
pub use error::{EnvError, Failure};
pub use lane::Outputs;
pub use opponent::{Builtin, Opponent, Request};
pub use table::{Remains, Report, Table};
