//! Machinery that knows nothing of the game.

mod allowance;
mod budget;
mod cpu;
mod fingerprint;
mod helper;
mod memo;
mod prefetch;
mod rng;
mod watch;
mod words;
mod workers;

pub use allowance::Allowance;
pub use budget::{Budget, Meter, Spent};
pub(crate) use cpu::vectorised;
pub use cpu::{Cpu, Level, UnknownKernel};
pub use fingerprint::fingerprint;
pub use helper::Helper;
pub use memo::Memo;
pub use prefetch::{LINE, prefetch};
pub use rng::Rng;
pub use watch::{Interrupted, Watch, in_parallel};
pub use words::{LANES, OnWords, Words};
pub use workers::{Workers, cores};
