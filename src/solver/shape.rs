//! Keys for positions that ignore their place on the board, and their orientation.

use crate::rules::{Bitboard, Position};
use crate::support::fingerprint;

/// The position as it stands.
pub(super) fn exact_key(position: &Position) -> u128 {
    let [ours, theirs, empty, seat] = sets(position).map(|set| set.0);
    fingerprint([ours, theirs, empty, seat, position.geometry().width() as u128])
}

/// The same for every position that a shift, a turn or a mirror takes it to.
pub(super) fn shape_key(position: &Position) -> u128 {
    let (geometry, sets) = (position.geometry(), sets(position));
    let places = |set: Bitboard| set.into_iter().map(|square| geometry.place(square));
    let (mut top, mut bottom, mut left, mut right) = (usize::MAX, 0, usize::MAX, 0);
    for (row, column) in places(sets[0] | sets[1] | sets[2]) {
        (top, bottom) = (top.min(row), bottom.max(row));
        (left, right) = (left.min(column), right.max(column));
    }
    let (height, width) = (1 + bottom.saturating_sub(top), 1 + right.saturating_sub(left));
    let mut images = [[0; 5]; 8];
    for (kind, set) in sets.into_iter().enumerate() {
        for (row, column) in places(set) {
            let (ys, xs) = ([row - top, bottom - row], [column - left, right - column]);
            for (flips, [upright, turned]) in images.as_chunks_mut().0.iter_mut().enumerate() {
                let (y, x) = (ys[flips / 2], xs[flips % 2]);
                upright[kind] |= 1_u128 << (y * width + x);
                turned[kind] |= 1_u128 << (x * height + y);
            }
        }
    }
    for [upright, turned] in images.as_chunks_mut().0 {
        (upright[4], turned[4]) = (width as u128, height as u128);
    }
    fingerprint(images.into_iter().min().unwrap_or_default())
}

/// From the point of view of the side to move. The last holds the two seats that are due next.
fn sets(position: &Position) -> [Bitboard; 4] {
    let (turn, due) = (position.turn(), position.due());
    let seats = match position.has_teams() {
        true => position.amazons_of(due) | position.amazons_of(due.next(true)),
        false => Bitboard::EMPTY,
    };
    [position.amazons(turn), position.amazons(!turn), position.empty(), seats]
}
