//! The rules, once, for every size and variant.

mod bitboard;
mod clock;
mod game;
mod geometry;
mod history;
mod invalid;
mod legality;
mod moves;
mod note;
mod packed;
mod parts;
mod perft;
mod position;
mod reach;
mod sampling;
mod select;
mod setup;
mod side;
mod square;
mod state;
mod symmetry;
#[cfg(test)]
pub(crate) mod testing;
mod zobrist;

pub use bitboard::Bitboard;
pub use clock::{Clocks, InvalidClock, TimeControl};
pub use game::{Game, Outcome, Reason};
pub use geometry::{Geometry, Line};
pub use history::History;
pub use invalid::InvalidPosition;
pub use legality::{Fault, IllegalMove, Piece};
pub use moves::{Move, NamedMove};
pub use note::{Mark, Note, Properties};
pub use packed::PackedState;
pub use parts::{StateSets, StateTurn};
pub use position::Position;
pub use sampling::MoveSampler;
pub use setup::{Setup, Variant};
pub use side::{ByColor, Color, Seat};
pub use square::{Name, Square};
pub use state::{Phase, State};
pub use symmetry::{Symmetry, SymmetryTable};
pub use zobrist::Zobrist;
