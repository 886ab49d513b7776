//! What a network sees and says: observation planes and action ids.

mod actions;
mod examples;
mod expand;
mod images;
mod lines;
mod lookahead;
mod masks;
mod planes;
mod sight;
mod turns;

pub use actions::{ActionSpace, BadAction};
pub use examples::Examples;
pub use expand::Cell;
pub use images::TurnImages;
pub use lookahead::Lookahead;
pub use masks::Masks;
pub use planes::{Planes, Territory};
pub use sight::{marks_pieces, write_sight};
pub use turns::TurnIds;

/// Changes whenever a plane or an id changes its meaning. Checkpoints and stored data record it.
pub const VERSION: u32 = 1;
