//! What can be wrong with a position.

use super::{Name, Seat, Square};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum InvalidPosition {
    #[error(
        "a {width}x{height} board is not supported: each side must be from 1 to {}, with at most {} squares",
        Name::LIMIT,
        Square::LIMIT
    )]
    Size { width: usize, height: usize },
    #[error("two pieces share a square, or a piece is off the board")]
    Placement,
    #[error("teams need at least two amazons a side, one for each seat, but {0} has none")]
    EmptySeat(Seat),
    #[error("the game is already over in this position")]
    Over,
    #[error("{0}")]
    Malformed(String),
}
