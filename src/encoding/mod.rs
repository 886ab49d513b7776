//! What a network sees and says: observation planes and action ids.

mod actions;
mod examples;
mod expand;
mod planes;

pub use actions::{ActionSpace, BadAction, TurnIds};
pub use examples::Examples;
pub use expand::Cell;
pub use planes::Planes;

/// Changes whenever a plane or an id changes its meaning. Checkpoints and stored data record it.
pub const VERSION: u32 = 1;
