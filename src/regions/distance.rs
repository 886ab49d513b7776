//! How many moves each side needs to reach each empty square.

use super::flood::Ground;
use crate::rules::{Bitboard, Color, Position};

/// The moves in which a distance is counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Metric {
    Queen,
    King,
}

impl Metric {
    #[inline(always)]
    fn step(self, ground: &Ground<Bitboard>, from: Bitboard) -> Bitboard {
        if self == Self::Queen { ground.queen_step(from) } else { ground.king_step(from) }
    }
}

/// For each square, the moves that a side's nearest amazon needs, if it is empty and in reach.
pub fn distances(position: &Position, color: Color, metric: Metric) -> Vec<Option<u8>> {
    let ground = Ground::new(position.geometry(), position.empty());
    let mut found = vec![None; position.geometry().area()];
    let mut reached = position.amazons(color);
    for distance in 1.. {
        let ring = metric.step(&ground, reached) & !reached;
        if ring.is_empty() {
            break;
        }
        ring.into_iter().for_each(|square| found[square.index()] = Some(distance));
        reached |= ring;
    }
    found
}

/// The empty squares to which the side to move is nearer, and those to which the other side is.
pub fn nearer(position: &Position, metric: Metric) -> [Bitboard; 2] {
    let ground = Ground::new(position.geometry(), position.empty());
    let (mut ours, mut theirs) =
        (position.amazons(position.turn()), position.amazons(!position.turn()));
    let (mut won, mut lost) = (Bitboard::EMPTY, Bitboard::EMPTY);
    loop {
        let open = position.empty() & !(ours | theirs);
        (ours, theirs) = (ours | metric.step(&ground, ours), theirs | metric.step(&ground, theirs));
        won |= ours & !theirs & open;
        lost |= theirs & !ours & open;
        let left = open & !(ours | theirs);
        if left == open || left.is_empty() {
            return [won, lost];
        }
    }
}
