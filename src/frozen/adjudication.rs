//! A quick proof of the winner, without search.
//!
//! `adjudicate=True` ends games by this rule, so it is part of `Amazons-v0` and must not change.
//! Stronger reasoning belongs in the solver.

use crate::regions::{Owner, flood, regions};
use crate::rules::{Bitboard, Color, Move, Position, Seat};
use crate::support::vectorised;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Proof {
    pub winner: Color,
    /// If the winner is to move: a move that keeps the win.
    pub keeping: Option<Move>,
}

pub fn prove(position: &Position) -> Option<Proof> {
    match position.winner() {
        Some(winner) => Some(Proof { winner, keeping: None }),
        None if position.is_misere() => prove_misere(position),
        None => vectorised!(|_| prove_normal(position)),
    }
}

/// An amazon *plods* if it steps to the next square and shoots back. That opens nothing, so a
/// side that only plods holds the other to the squares that it can reach now. It wins if it can
/// plod for longer than that on squares that no one else can reach.
#[inline(always)]
fn prove_normal(position: &Position) -> Option<Proof> {
    let (geometry, empty) = (position.geometry(), position.empty());
    let reach = |amazons| flood(geometry, amazons, empty);
    let (mover, waiter) = (position.turn(), !position.turn());
    let (mut ours, mut theirs) = (position.amazons(mover), position.amazons(waiter));
    loop {
        let further = (geometry.spread(ours) & empty, geometry.spread(theirs) & empty);
        if further == (ours, theirs) {
            break;
        }
        (ours, theirs) = further;
        // Once both sides reach most of the board, too little is left for either to own.
        if 2 * ours.len().min(theirs.len()) > empty.len() {
            return None;
        }
    }
    // The side to move runs out first if both have as many moves.
    for (side, own, needed) in [
        (mover, ours & !theirs, theirs.len() as i32 + 1),
        (waiter, theirs & !ours, ours.len() as i32),
    ] {
        if (own.len() as i32) < needed {
            continue;
        }
        // A seat may be forced to move, so partners count only what they cannot spoil for each other.
        let seat = if side == mover { position.seat() } else { Seat::first(side) };
        let (first, second) = (position.amazons_of(seat), position.amazons_of(seat.partner()));
        let (count, keeping) = plod(position, first, &mut (own & !reach(second)));
        if count + plod(position, second, &mut (own & !reach(first))).0 >= needed {
            let keeping = keeping.or_else(|| position.shot_back()).filter(|_| side == mover);
            return Some(Proof { winner: side, keeping });
        }
    }
    None
}

/// How often some amazons can plod within `room`, which they use up, and the first such move. Each steps to the
/// neighbour with the fewest ways on, but keeps a dead end for last.
#[inline]
pub fn plod(position: &Position, amazons: Bitboard, room: &mut Bitboard) -> (i32, Option<Move>) {
    let around = |square| position.geometry().spread(Bitboard::of(square));
    let (size, mut first) = (room.len(), None);
    for mut origin in amazons {
        let ways_on = |square, room| (around(square) & room).len().wrapping_sub(2);
        while let Some(destination) =
            (around(origin) & *room).into_iter().min_by_key(|&s| ways_on(s, *room))
        {
            first.get_or_insert(Move { origin, destination, arrow: origin });
            *room ^= Bitboard::of(destination);
            origin = destination;
        }
    }
    ((size - room.len()) as i32, first)
}

/// A side has at most a move for each empty square of its regions, and at least one for each
/// region that is its alone. It wins if it must run out first.
fn prove_misere(position: &Position) -> Option<Proof> {
    let (mover, mut most, mut least) = (position.turn(), [0; 2], [0; 2]);
    for region in regions(position) {
        let size = (region.squares & position.empty()).len();
        match region.owner {
            Owner::Side(side) => {
                most[side as usize] += size;
                least[side as usize] += 1;
            }
            Owner::Shared => most = most.map(|most| most + size),
            Owner::Dead => {}
        }
    }
    if most[mover as usize] <= least[!mover as usize] {
        Some(Proof { winner: mover, keeping: position.shot_back() })
    } else {
        (most[!mover as usize] < least[mover as usize])
            .then_some(Proof { winner: !mover, keeping: None })
    }
}
