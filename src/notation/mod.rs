//! Moves, positions and games as text.

mod botzone;
mod fen;
pub mod json;
mod move_text;
mod picture;
mod positions;
pub mod records;
mod typography;

pub use botzone::{botzone_line, botzone_move};
pub use fen::{fen, letter};
pub use move_text::{parse_move, parse_name};
pub use picture::{caption, picture};
pub use positions::{PRESETS, parse_position};
use typography::{plain, quoted};

/// Text that does not say what it should.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct NotationError(pub String);

impl NotationError {
    pub fn new(cause: impl ToString) -> Self {
        Self(cause.to_string())
    }
}

/// Refuses data in a format that a later release wrote.
pub fn check_version(found: u32, newest: u32) -> Result<(), NotationError> {
    if (1..=newest).contains(&found) {
        return Ok(());
    }
    Err(NotationError(format!(
        "this is format version {found}, and this release reads up to {newest}: upgrade amazons"
    )))
}
