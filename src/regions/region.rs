//! The parts into which arrows have cut a board.

use super::flood::flood;
use crate::rules::{Bitboard, Color, Position};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    Side(Color),
    Shared,
    /// It has no amazon, or no empty square.
    Dead,
}

impl Owner {
    pub fn name(self) -> &'static str {
        match self {
            Self::Side(side) => ["white", "black"][side as usize],
            Self::Shared => "shared",
            Self::Dead => "dead",
        }
    }
}

/// Squares that are joined without crossing an arrow. Amazons belong to it and join it too, since
/// they can leave their squares. Play in one region never touches another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    pub squares: Bitboard,
    pub owner: Owner,
}

pub fn regions(position: &Position) -> impl Iterator<Item = Region> + use<> {
    let position = *position;
    let mut left = position.geometry().all() & !position.arrows();
    std::iter::from_fn(move || {
        let squares = flood(position.geometry(), Bitboard::of(left.first()?), left);
        left ^= squares;
        let owner = match Color::BOTH.map(|color| position.amazons(color).meets(squares)) {
            _ if !position.empty().meets(squares) => Owner::Dead,
            [false, false] => Owner::Dead,
            [true, false] => Owner::Side(Color::White),
            [false, true] => Owner::Side(Color::Black),
            [true, true] => Owner::Shared,
        };
        Some(Region { squares, owner })
    })
}
