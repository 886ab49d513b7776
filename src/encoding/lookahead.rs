//! The planes that show what each legal action does to the territory.
//!
//! A network needs many layers, and long training, to work that out. Floods do it in microseconds.

use crate::regions::{LANES, Nearer, Race, Row};
use crate::rules::{Bitboard, Phase, Position, Square};
use crate::support::{Cpu, vectorised};

/// A plane marks the actions whose lead is within so many squares of the best action's.
const GAPS: [i64; 4] = [0, 1, 3, 6];
/// Nearer by queen moves, nearer by king moves, and within one queen move.
const LEADS: usize = 3;
pub(super) const PLANES: usize = LEADS * GAPS.len();

/// The boards after up to [`LANES`] actions, from the side that acts.
#[derive(Default)]
struct Group {
    /// As `Race` takes them.
    rows: [Row; 3],
    actions: [Square; LANES],
    count: usize,
}

/// An amazon's lead is that after its best move, and a move's is that before its arrow.
#[inline(never)]
pub(super) fn planes(pieces: &Position, phase: Phase, legal: Bitboard) -> [Bitboard; PLANES] {
    let mut leads = [[i64::MIN; Square::LIMIT]; LEADS];
    let (ours, empty, mut group) =
        (pieces.amazons(pieces.turn()), pieces.empty(), Group::default());
    vectorised!(|cpu| for action in legal {
        for (left, taken) in changes(cpu, pieces, phase, action) {
            group.rows[1]
                .set(group.count, if left.is_empty() { ours } else { ours ^ left ^ taken });
            group.rows[0].set(group.count, empty ^ left ^ taken);
            group.rows[2].set(group.count, pieces.amazons(!pieces.turn()));
            (group.actions[group.count], group.count) = (action, group.count + 1);
            if group.count == LANES {
                group.measure(pieces, &mut leads);
            }
        }
    });
    group.measure(pieces, &mut leads);

    let mut planes = [Bitboard::EMPTY; PLANES];
    for (leads, planes) in leads.iter().zip(planes.chunks_mut(GAPS.len())) {
        let best = legal.into_iter().map(|action| leads[action.index()]).max().unwrap_or(0);
        for (plane, gap) in planes.iter_mut().zip(GAPS) {
            *plane = legal.into_iter().filter(|s| leads[s.index()] >= best - gap).collect();
        }
    }
    planes
}

/// Each way to go on with an action: the square that is left, if any, and the one that is taken.
#[inline(always)]
fn changes(
    cpu: Cpu,
    pieces: &Position,
    phase: Phase,
    action: Square,
) -> impl Iterator<Item = (Bitboard, Bitboard)> {
    let (left, taken) = match phase {
        Phase::Pick => (Bitboard::of(action), pieces.destinations(cpu, action)),
        Phase::Move { origin } => (Bitboard::of(origin), Bitboard::of(action)),
        Phase::Shoot { .. } => (Bitboard::EMPTY, Bitboard::of(action)),
    };
    taken.into_iter().map(move |square| (left, Bitboard::of(square)))
}

impl Group {
    /// Raises each action's leads to those of its boards, and empties the group.
    #[inline(never)]
    fn measure(&mut self, pieces: &Position, leads: &mut [[i64; Square::LIMIT]; LEADS]) {
        let count = std::mem::take(&mut self.count);
        let sign = if pieces.is_misere() { -1 } else { 1 };
        vectorised!(|cpu| if count > 0 {
            let (Nearer { queen, king }, reach) =
                cpu.lend_words(Race(pieces.geometry(), &self.rows));
            for (leads, [ours, theirs]) in leads.iter_mut().zip([queen, king, reach]) {
                for (lane, action) in self.actions.iter().enumerate().take(count) {
                    let lead = i64::from(ours.get(lane).len()) - i64::from(theirs.get(lane).len());
                    leads[action.index()] = leads[action.index()].max(sign * lead);
                }
            }
        });
    }
}
