//! Machinery that knows nothing of the game.

mod budget;
mod cpu;
mod prefetch;
mod random;
mod threads;
mod watch;

pub use budget::{Budget, Meter, Spent};
pub use cpu::{Cpu, Level, UnknownKernel};
pub use prefetch::{LINE, prefetch};
pub use random::Stream;
pub use threads::{Crew, cores};
pub use watch::{Interrupted, Watch};
