//! Sound bounds for regions that are too large to value, in normal play between two players.
//!
//! An amazon *plods* if it steps to the next square and shoots back. That opens nothing, so a side
//! that only plods holds the other to the squares which it can reach now. A plod on one of those
//! counts twice: it is a move for one side, and a move less for the other.

use crate::frozen::plod;
use crate::regions::flood;
use crate::rules::{Bitboard, ByColor, Color, Geometry, Position};

/// More plods on shared squares than this can seldom be promised.
const MOST_SHARED_PLODS: i32 = 3;

/// The side that wins by plodding, given that each has at least `spare` more moves elsewhere.
#[inline(always)]
pub(super) fn plodding_winner(position: &Position, spare: ByColor<i32>) -> Option<Color> {
    let (geometry, empty) = (position.geometry(), position.empty());
    let [white, black] = Color::BOTH;
    let reach = [
        flood(geometry, position.amazons(white), empty),
        flood(geometry, position.amazons(black), empty),
    ];
    for side in Color::BOTH {
        let (ours, theirs) = (reach[side as usize], reach[!side as usize]);
        // The side to move runs out first if both have as many moves.
        let first = side == position.turn();
        let needed = theirs.len() as i32 + i32::from(first) - spare[side];
        if outlasts(
            position,
            side,
            [ours & !theirs, ours & theirs],
            needed,
            if first { 0 } else { 2 },
        ) {
            return Some(side);
        }
    }
    None
}

#[inline(always)]
fn outlasts(
    position: &Position,
    side: Color,
    [own, shared]: [Bitboard; 2],
    needed: i32,
    blocked: u32,
) -> bool {
    let most = ((shared.len() as i32 + 2 - blocked as i32) / 3).min(MOST_SHARED_PLODS);
    if own.len() as i32 + 2 * most < needed {
        return false;
    }
    let (geometry, amazons) = (position.geometry(), position.amazons(side));
    let suffices = |free, room: Bitboard| {
        let wanted = (needed - (own ^ room).len() as i32 + 1).div_euclid(2);
        wanted <= 0 || wanted <= most && can_plod(geometry, free, shared, wanted, blocked)
    };
    // Those at the front are kept free for as long as may be.
    let (mut free, mut room) = (amazons & geometry.spread(shared), own);
    plod(position, amazons & !free, &mut room);
    if suffices(free, room) {
        return true;
    }
    let guards = free & geometry.spread(room);
    for guard in guards {
        if plod(position, Bitboard::of(guard), &mut room).0 > 0 {
            free ^= Bitboard::of(guard);
        }
    }
    !guards.is_empty() && suffices(free, room)
}

/// Whether some amazons can plod `wanted` times in `room`, whichever `blocked` squares the other
/// side has taken so far. Each of its turns takes two more: one to stand on, and one to shoot at.
fn can_plod(
    geometry: &Geometry,
    amazons: Bitboard,
    room: Bitboard,
    wanted: i32,
    blocked: u32,
) -> bool {
    let steps = geometry.spread(amazons) & room;
    if steps.len() <= blocked || wanted == 1 {
        return steps.len() > blocked;
    }
    let good = |&step: &_| {
        let step = Bitboard::of(step);
        (geometry.spread(step) & amazons).into_iter().any(|origin| {
            let moved = amazons ^ Bitboard::of(origin) ^ step;
            can_plod(geometry, moved, room ^ step, wanted - 1, blocked + 2)
        })
    };
    steps.into_iter().filter(good).nth(blocked as usize).is_some()
}
