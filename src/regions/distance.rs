//! How many moves each side needs to reach each empty square.

use super::flood::Ground;
use super::lanes::{Row, Sets};
use crate::rules::{Bitboard, Color, Geometry, Position};
use crate::support::{Cpu, LANES, OnWords, Words};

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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Nearer<S = Bitboard> {
    pub queen: [S; 2],
    pub king: [S; 2],
}

impl Nearer {
    #[inline(always)]
    pub fn of(position: &Position) -> Self {
        let amazons = [position.amazons(position.turn()), position.amazons(!position.turn())];
        Self::race(&Ground::new(position.geometry(), position.empty()), amazons).0
    }

    pub fn by(&self, metric: Metric) -> [Bitboard; 2] {
        if metric == Metric::Queen { self.queen } else { self.king }
    }
}

impl<S: Sets> Nearer<S> {
    /// It also gives where each side gets in one move.
    #[inline(always)]
    fn race(ground: &Ground<S>, amazons: [S; 2]) -> (Self, [S; 2]) {
        let none = ground.empty.splat(Bitboard::EMPTY);
        let ([mut ours, mut theirs], mut king) = (amazons, [none; 2]);
        loop {
            let (further, farther) = (ground.king_step(ours), ground.king_step(theirs));
            if !(further & !ours | farther & !theirs).any() {
                break;
            }
            (ours, theirs) = (further, farther);
            king = [king[0] | ours & !theirs, king[1] | theirs & !ours];
        }
        // A queen's step costs ten of a king's, so it is spent only on squares that both reach.
        let (contested, mut queen) =
            (ours & theirs, [ours & !theirs & ground.empty, theirs & !ours & ground.empty]);
        let first = [ground.queen_step(amazons[0]), ground.queen_step(amazons[1])];
        let [mut ours, mut theirs] = first;
        loop {
            queen = [queen[0] | ours & !theirs, queen[1] | theirs & !ours];
            if !(contested & !(ours | theirs)).any() {
                return (Self { queen, king }, first);
            }
            (ours, theirs) = (ground.queen_step(ours), ground.queen_step(theirs));
        }
    }
}

/// The empty squares of some boards, the amazons of the side to move, and the other side's.
pub struct Race<'a>(pub &'a Geometry, pub &'a [Row; 3]);

impl OnWords for Race<'_> {
    /// Who is nearer, and where each side gets in one move.
    type Output = (Nearer<Row>, [Row; 2]);

    #[inline(always)]
    fn run<W: Words>(self, zeros: W) -> Self::Output {
        let [empty, ours, theirs] = self.1;
        let ground = Ground::new(self.0, empty.load(zeros));
        let (Nearer { queen: [a, b], king: [c, d] }, [e, f]) =
            Nearer::race(&ground, [ours.load(zeros), theirs.load(zeros)]);
        (Nearer { queen: [a.row(), b.row()], king: [c.row(), d.row()] }, [e.row(), f.row()])
    }
}

impl Nearer<Row> {
    /// Of up to [`LANES`] positions of one size.
    #[inline(always)]
    pub fn of_each(
        cpu: Cpu,
        geometry: &Geometry,
        positions: impl Iterator<Item = Position>,
    ) -> Self {
        let mut rows = [Row::default(); 3];
        for (lane, position) in (0..LANES).zip(positions) {
            rows[0].set(lane, position.empty());
            rows[1].set(lane, position.amazons(position.turn()));
            rows[2].set(lane, position.amazons(!position.turn()));
        }
        cpu.lend_words(Race(geometry, &rows)).0
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> Nearer {
        let Self { queen: [a, b], king: [c, d] } = self;
        Nearer { queen: [a.get(lane), b.get(lane)], king: [c.get(lane), d.get(lane)] }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::testing::random_position;
    use crate::support::Rng;

    #[test]
    fn every_kernel_finds_the_squares_with_the_smaller_distance() {
        let mut rng = Rng::new(0, 0);
        for _ in 0..300 {
            let parent = random_position(&mut rng, 128);
            let after = parent.moves().step_by(11).take(LANES - 1).map(|mv| parent.after(mv));
            let group: Vec<_> = after.chain([parent]).collect();
            for (lane, position) in group.iter().enumerate() {
                let nearer = |metric, side: Color| {
                    let [own, other] = [side, !side].map(|side| distances(position, side, metric));
                    let far = |found: &[Option<u8>], s: usize| found[s].unwrap_or(u8::MAX);
                    let empty = position.empty().into_iter();
                    empty.filter(|s| far(&own, s.index()) < far(&other, s.index())).collect()
                };
                let both = |metric| [position.turn(), !position.turn()].map(|c| nearer(metric, c));
                let expected = Nearer { queen: both(Metric::Queen), king: both(Metric::King) };
                assert_eq!(Nearer::of(position), expected);
                for cpu in Cpu::available() {
                    let all = Nearer::of_each(cpu, parent.geometry(), group.iter().copied());
                    assert_eq!(all.get(lane), expected);
                }
            }
        }
    }
}
