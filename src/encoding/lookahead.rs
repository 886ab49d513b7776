//! The planes that show what each legal action does to the territory.
//!
//! A network needs many layers, and long training, to work that out. Floods do it in microseconds.

use crate::regions::{LANES, Nearer, Race, Row};
use crate::rules::{Bitboard, Phase, Position, Square};
use crate::support::vectorised;

/// A plane marks the actions whose lead is within so many squares of the best action's.
const GAPS: [i16; 4] = [0, 1, 3, 6];
/// Nearer by queen moves, nearer by king moves, and within one queen move.
const LEADS: usize = 3;
pub(super) const PLANES: usize = LEADS * GAPS.len();

/// An amazon's move, or an arrow, with the leads that it leaves for the side that acts.
#[derive(Clone, Copy, Debug)]
struct Outcome {
    from: Option<Square>,
    to: Square,
    leads: [i16; LEADS],
}

/// Finds the planes. It keeps the floods for the choice of an amazon, which serve for its destination.
#[derive(Clone, Debug, Default)]
pub struct Lookahead {
    outcomes: Vec<Outcome>,
    /// The position, if those are all its amazons' moves.
    of: Option<Position>,
}

impl Lookahead {
    /// An amazon's lead is that after its best move, and a move's is that before its arrow.
    #[inline(never)]
    pub(super) fn planes(
        &mut self,
        pieces: &Position,
        phase: Phase,
        legal: Bitboard,
    ) -> [Bitboard; PLANES] {
        if legal.len() < 2 {
            return [legal; PLANES];
        }
        let picked = if let Phase::Move { origin } = phase { Some(origin) } else { None };
        if picked.is_none() || self.of.as_ref() != Some(pieces) {
            self.list(pieces, phase, legal);
            self.outcomes.chunks_mut(LANES).for_each(|group| measure(pieces, group));
        }
        let outcomes = self.outcomes.iter().filter(|one| picked.is_none() || one.from == picked);
        let best = outcomes.clone().fold([i16::MIN; LEADS], |best, one| {
            std::array::from_fn(|kind| best[kind].max(one.leads[kind]))
        });
        // Each action goes into the narrowest plane that has it, and then into the wider ones.
        let mut planes = [Bitboard::EMPTY; PLANES];
        for one in outcomes {
            let action = one.from.filter(|_| phase == Phase::Pick).unwrap_or(one.to);
            for (kind, planes) in planes.chunks_mut(GAPS.len()).enumerate() {
                let wider = GAPS.iter().filter(|&&gap| gap < best[kind] - one.leads[kind]).count();
                planes.get_mut(wider).into_iter().for_each(|plane| *plane |= Bitboard::of(action));
            }
        }
        for plane in (0..PLANES).filter(|plane| plane % GAPS.len() > 0) {
            planes[plane] |= planes[plane - 1];
        }
        planes
    }

    fn list(&mut self, pieces: &Position, phase: Phase, legal: Bitboard) {
        self.outcomes.clear();
        self.of = (phase == Phase::Pick).then_some(*pieces);
        let mut add = |from, targets: Bitboard| {
            let outcome = |to| Outcome { from, to, leads: [0; LEADS] };
            self.outcomes.extend(targets.into_iter().map(outcome));
        };
        match phase {
            Phase::Pick => vectorised!(|cpu| for from in legal {
                add(Some(from), pieces.destinations(cpu, from));
            }),
            Phase::Move { origin } => add(Some(origin), legal),
            Phase::Shoot { .. } => add(None, legal),
        }
    }
}

/// Finds the leads of up to [`LANES`] outcomes.
#[inline(never)]
fn measure(pieces: &Position, group: &mut [Outcome]) {
    let (ours, theirs) = (pieces.amazons(pieces.turn()), pieces.amazons(!pieces.turn()));
    let (mut rows, sign) = ([Row::default(); 3], if pieces.is_misere() { -1 } else { 1 });
    vectorised!(|cpu| {
        for (lane, &Outcome { from, to, .. }) in group.iter().enumerate() {
            let moved = from.map_or(Bitboard::EMPTY, |from| Bitboard::of(from) | Bitboard::of(to));
            rows[0].set(lane, pieces.empty() ^ (moved | Bitboard::of(to)));
            rows[1].set(lane, ours ^ moved);
            rows[2].set(lane, theirs);
        }
        let (Nearer { queen, king }, reach) = cpu.lend_words(Race(pieces.geometry(), &rows));
        for (kind, [ours, theirs]) in [queen, king, reach].iter().enumerate() {
            for (lane, outcome) in group.iter_mut().enumerate() {
                let lead = ours.get(lane).len() as i16 - theirs.get(lane).len() as i16;
                outcome.leads[kind] = sign * lead;
            }
        }
    });
}
