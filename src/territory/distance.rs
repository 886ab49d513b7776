//! How many moves each side needs to reach each empty square.

use super::flood::Ground;
use crate::rules::{Bitboard, Color, Position};

/// The moves in which a distance is counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece {
    Queen,
    King,
}

impl Piece {
    #[inline(always)]
    fn step(self, ground: &Ground<Bitboard>, from: Bitboard) -> Bitboard {
        if self == Self::Queen { ground.queen_step(from) } else { ground.king_step(from) }
    }
}

/// For each square, the moves that a side's nearest amazon needs, if it is empty and in reach.
pub fn distances(position: &Position, color: Color, piece: Piece) -> Vec<Option<u8>> {
    let ground = Ground::new(position.geometry(), position.empty());
    let mut found = vec![None; position.geometry().area()];
    let mut reached = position.amazons(color);
    for distance in 1.. {
        let ring = piece.step(&ground, reached) & !reached;
        if ring.is_empty() {
            break;
        }
        ring.into_iter().for_each(|square| found[square.index()] = Some(distance));
        reached |= ring;
    }
    found
}

/// The empty squares to which the side to move is nearer, and those to which the other side is.
pub fn nearer(position: &Position, piece: Piece) -> [Bitboard; 2] {
    let ground = Ground::new(position.geometry(), position.empty());
    let (mut ours, mut theirs) =
        (position.amazons(position.turn()), position.amazons(!position.turn()));
    let (mut won, mut lost) = (Bitboard::EMPTY, Bitboard::EMPTY);
    loop {
        let open = position.empty() & !(ours | theirs);
        (ours, theirs) = (ours | piece.step(&ground, ours), theirs | piece.step(&ground, theirs));
        won |= ours & !theirs & open;
        lost |= theirs & !ours & open;
        let left = open & !(ours | theirs);
        if left == open || left.is_empty() {
            return [won, lost];
        }
    }
}

/// The lead of the side to move in squares that it is nearer to by queen moves, as a share of the
/// board. Misère negates it. This is the potential of reward shaping.
pub fn lead(position: &Position) -> f32 {
    let [ours, theirs] = nearer(position, Piece::Queen).map(|squares| squares.len() as f32);
    let lead = if position.is_misere() { theirs - ours } else { ours - theirs };
    lead / position.geometry().area() as f32
}
