//! Botzone's moves: columns and rows in turn, from the corner at the first player's left.

use crate::rules::{Color, Name, NamedMove};

const SIDE: usize = 8;

/// From a row to a rank, or back. The first player is at the top, so White's games are flipped.
fn flip(row: usize, first: Color) -> usize {
    if first == Color::White { row } else { SIDE - 1 - row }
}

/// The move that six numbers name, if they are on the board.
pub fn botzone_move(numbers: [i64; 6], first: Color) -> Option<NamedMove> {
    let number = |at: usize| usize::try_from(numbers[at]).ok().filter(|&number| number < SIDE);
    let name = |at| Name::new(number(at)?, flip(number(at + 1)?, first));
    Some(NamedMove([name(0)?, name(2)?, name(4)?]))
}

/// The line for a move, if it is on the board.
pub fn botzone_line(mv: NamedMove, first: Color) -> Option<String> {
    let pairs =
        || mv.0.map(|name| format!("{} {}", name.file(), flip(name.rank(), first))).join(" ");
    mv.0.iter().all(|name| name.file().max(name.rank()) < SIDE).then(pairs)
}
