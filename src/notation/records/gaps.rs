//! Whether the gaps of a list part games, judged in a way that a few bad moves do not upset.
//!
//! The moves on both sides of a gap are replayed leniently, once as one game and once as two. The
//! reading in which fewer of them misfit is the likelier.

use super::draft::Step;
use super::lists::{CONVINCING, Starts, pieces};
use crate::rules::{Bitboard, Color, Move, Position, Square};
use crate::support::Cpu;

/// Gaps wider than this are not told apart.
const WIDEST: u32 = 8;

/// How many gaps of one width show what that width means.
const SAMPLE: usize = 200;

fn longest(steps: &[Step], gap: u32) -> usize {
    pieces(steps, gap).map(<[Step]>::len).max().unwrap_or(0)
}

/// Whether a gap is more than the line end after every move or pair.
pub(super) fn could_part_games(steps: &[Step], gap: u32) -> bool {
    gap > 0 && longest(steps, gap) >= if gap == 1 { CONVINCING } else { 2 }
}

/// The narrowest gap that parts games.
pub(super) fn separator(starts: &Starts, steps: &[Step]) -> Option<u32> {
    let widest = widest(steps);
    let parts_games = |&gap: &u32| {
        // One bad move can tip the balance by one. A blank line needs no proof, and a gap beside
        // wider ones needs more.
        let needed = match gap {
            _ if gap < widest => 4,
            2.. if longest(steps, gap) >= CONVINCING => 0,
            _ => 2,
        };
        case_for(starts, steps, gap).is_some_and(|case| case >= needed)
    };
    (1..=widest).find(parts_games)
}

/// Cuts at the separator and at wider gaps, except where a game plainly goes on.
pub(super) fn cut<'s>(starts: &Starts, steps: &'s [Step]) -> Vec<&'s [Step]> {
    let (mut segments, mut from) = (Vec::new(), 0);
    if let Some(gap) = separator(starts, steps) {
        for (at, before, after) in neighbours(steps, gap) {
            if evidence(starts, before, after) >= 0 {
                segments.push(&steps[std::mem::replace(&mut from, at)..at]);
            }
        }
    }
    segments.push(&steps[from..]);
    segments
}

/// The widest gap in a bad game, if nothing shows that the game goes on across it.
pub(super) fn undecided(starts: &Starts, steps: &[Step]) -> Option<u32> {
    Some(widest(steps)).filter(|&gap| case_for(starts, steps, gap).is_some_and(|case| case >= 0))
}

pub(super) fn widest(steps: &[Step]) -> u32 {
    steps.iter().skip(1).map(|step| step.gap.min(WIDEST)).max().unwrap_or(0)
}

/// The sum of the evidence at gaps of just this width.
fn case_for(starts: &Starts, steps: &[Step], gap: u32) -> Option<i32> {
    could_part_games(steps, gap).then_some(())?;
    neighbours(steps, gap)
        .filter(|&(at, ..)| steps[at].gap.min(WIDEST) == gap)
        .take(SAMPLE)
        .map(|(_, before, after)| evidence(starts, before, after))
        .reduce(|sum, evidence| sum + evidence)
}

/// Each gap's place, and the pieces on either side. A line that is no move has nothing to say, so
/// it goes with the piece before it.
fn neighbours(steps: &[Step], gap: u32) -> impl Iterator<Item = (usize, &[Step], &[Step])> {
    let (mut from, mut at) = (0, 0);
    pieces(steps, gap).filter_map(move |after| {
        let found = (at > 0).then(|| (at, &steps[from..at], after));
        if at - from > Square::LIMIT || after.iter().any(Step::is_readable) {
            from = at;
        }
        at += after.len();
        found
    })
}

/// How many more moves misfit as one game than as two.
pub(super) fn evidence(starts: &Starts, before: &[Step], after: &[Step]) -> i32 {
    let misfits = |pieces: &[&[Step]]| {
        let count = |start| {
            let mut board = Lenient::new(start);
            let steps = pieces.iter().flat_map(|piece| piece.iter().take(Square::LIMIT));
            steps.map(|step| i32::from(!board.fits(step))).sum::<i32>()
        };
        starts.candidates.iter().map(count).min().unwrap_or(0)
    };
    misfits(&[before, after]) - misfits(&[before]) - misfits(&[after])
}

/// A board that goes on after a bad move, believing as little of it as it can.
struct Lenient<'p> {
    start: &'p Position,
    /// Where each side may have an amazon.
    amazons: [Bitboard; 2],
    /// The squares that are not known to be taken.
    free: Bitboard,
    last_mover: Option<Color>,
}

impl<'p> Lenient<'p> {
    fn new(start: &'p Position) -> Self {
        let amazons = Color::BOTH.map(|color| start.amazons(color));
        Self { start, amazons, free: start.empty(), last_mover: None }
    }

    fn fits(&mut self, step: &Step) -> bool {
        let (geometry, last_mover) = (self.start.geometry(), self.last_mover.take());
        let Some(Move { origin, destination, arrow }) = step.locate(geometry) else { return false };
        let owner =
            Color::BOTH.into_iter().find(|&color| self.amazons[color as usize].contains(origin));
        let (left, reached) = (Bitboard::of(origin), Bitboard::of(destination));
        let free = if owner.is_some() { self.free | left } else { self.free };
        let reaches = |from, to| geometry.reach(Cpu::current(), from, free).contains(to);
        let sound = owner.is_some() && reaches(origin, destination) && reaches(destination, arrow);
        self.free = free;
        if sound {
            self.free = free & !(reached | Bitboard::of(arrow));
            self.amazons = self.amazons.map(|amazons| amazons & !(left | reached));
            self.last_mover = owner;
        }
        let mover = owner.or(last_mover.map(|color| !color)).unwrap_or(Color::White);
        self.amazons[mover as usize] |= reached;
        sound && owner != last_mover
    }
}
