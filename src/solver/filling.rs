//! How long a side can go on moving where it is alone.
//!
//! That is usually one move for each empty square, but less in a *defective* territory, where
//! every way of playing cuts some squares off.

use super::shape::exact_key;
use crate::regions::{Owner, Region, flood, regions};
use crate::rules::{Bitboard, Move, Position};
use crate::support::{Budget, Cpu, Memo, Meter, Spent};

const NODES_PER_RESTART: u64 = 250;
const MOST_RESTARTS: u64 = 100;

/// What the side wants. Its score is the number of its moves, times this.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    MostMoves = 1,
    FewestMoves = -1,
}

/// Bounds on a best score. They are equal if it is known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Filling {
    pub sure: i32,
    pub hoped: i32,
    /// A move that keeps the sure score.
    pub first: Option<Move>,
}

/// Each region, with bounds on the moves that it gives if one side owns it. Each attempt at a count
/// may cost `effort` nodes.
pub fn count_regions(
    position: &Position,
    effort: u64,
    meter: &mut Meter,
) -> Vec<(Region, Option<(i32, i32)>)> {
    let mut filler = Filler::new(Goal::MostMoves);
    let mut count = |region: Region| {
        let Owner::Side(side) = region.owner else { return None };
        let filling = filler.fill(&position.with_turn(side), region.squares, effort, meter);
        Some((filling.sure, filling.hoped))
    };
    regions(position).map(|region| (region, count(region))).collect()
}

/// The turns that a game still lasts if each side makes all the moves that it can, where counting
/// shows that.
pub fn turns_left(position: &Position) -> Option<u32> {
    const EFFORT: u64 = 2000;
    if position.winner().is_some() {
        return Some(0);
    }
    if position.is_misere() || regions(position).any(|region| region.owner == Owner::Shared) {
        return None;
    }
    let watch = &mut || Ok(());
    let mut meter = Meter::new(Budget::new(Some(20 * EFFORT), None), watch);
    let [ours, theirs] = [position.turn(), !position.turn()].map(|side| {
        let all = position.geometry().all();
        Filler::new(Goal::MostMoves).fill(&position.with_turn(side), all, EFFORT, &mut meter)
    });
    let turns = |ours: i32, theirs: i32| (2 * ours).min(2 * theirs + 1) as u32;
    Some(turns(ours.sure, theirs.sure)).filter(|&least| least == turns(ours.hoped, theirs.hoped))
}

/// It remembers what it has proven.
#[derive(Debug)]
pub struct Filler {
    goal: Goal,
    known: Memo<u128, Filling>,
    /// The meter's reading at which the present attempt gives up.
    give_up_at: u64,
    /// Disturbs the order of the moves, unless it is 0.
    shuffle: u32,
}

impl Filler {
    pub fn new(goal: Goal) -> Self {
        Self { goal, known: Memo::default(), give_up_at: 0, shuffle: 0 }
    }

    pub fn bytes(&self) -> usize {
        self.known.bytes()
    }

    /// The score of the side to move within `squares`, which are whole regions of its own. Each
    /// attempt at a score may cost `effort` nodes.
    pub fn fill(
        &mut self,
        position: &Position,
        squares: Bitboard,
        effort: u64,
        meter: &mut Meter,
    ) -> Filling {
        let mut total = Filling::default();
        for part in parts(&position.only(squares)) {
            let Filling { sure, hoped, .. } = self.bounds(&part);
            for target in (sure + 1..=hoped).rev() {
                if self.attempt(&part, target, effort, meter) {
                    break;
                }
            }
            let found = self.bounds(&part);
            total.sure += found.sure;
            total.hoped += found.hoped;
            total.first =
                total.first.or(found.first.filter(|mv| position.movable().contains(mv.origin)));
        }
        total
    }

    /// Whether it shows that one part can score `target`. In a large part an early slip leaves a
    /// hopeless search, so half the effort goes on short ones, each in another order.
    fn attempt(&mut self, part: &Position, target: i32, effort: u64, meter: &mut Meter) -> bool {
        let restarts = (effort / 2 / NODES_PER_RESTART).min(MOST_RESTARTS);
        let short = (0..restarts).map(|shuffle| (shuffle as u32, NODES_PER_RESTART));
        let mut searches = short.chain([(0, effort - restarts * NODES_PER_RESTART)]);
        let answer = searches.find_map(|(shuffle, nodes)| {
            (self.shuffle, self.give_up_at) = (shuffle, meter.nodes().saturating_add(nodes));
            self.reaches(part, target, meter).ok()
        });
        answer == Some(true)
    }

    fn bounds(&self, part: &Position) -> Filling {
        self.known.get(&exact_key(part)).unwrap_or_else(|| {
            let size = part.empty().len() as i32;
            let (sure, hoped) = if self.goal == Goal::MostMoves { (1, size) } else { (-size, -1) };
            Filling { sure, hoped, first: part.shot_back() }
        })
    }

    /// Whether one part can score `target` or more.
    fn reaches(&mut self, part: &Position, target: i32, meter: &mut Meter) -> Result<bool, Spent> {
        let mut found = self.bounds(part);
        if found.sure >= target || found.hoped < target {
            return Ok(found.sure >= target);
        }
        if meter.nodes() >= self.give_up_at {
            return Err(Spent);
        }
        found.hoped = target - 1;
        for mv in self.ordered_moves(part) {
            meter.charge(1)?;
            if self.parts_reach(&part.after(mv).passed(), target - self.goal as i32, meter)? {
                found = Filling { sure: target, first: Some(mv), ..self.bounds(part) };
                break;
            }
        }
        Ok(self.known.keep(exact_key(part), found).sure >= target)
    }

    /// Whether the parts of a position can score `target` between them. The small ones are solved
    /// exactly, and the largest has to make up the rest.
    fn parts_reach(
        &mut self,
        position: &Position,
        target: i32,
        meter: &mut Meter,
    ) -> Result<bool, Spent> {
        let parts: Vec<_> =
            parts(position).into_iter().map(|part| (self.bounds(&part).hoped, part)).collect();
        let mut slack = parts.iter().map(|(hoped, _)| hoped).sum::<i32>() - target;
        let Some(((hoped, largest), others)) = parts.split_last() else { return Ok(slack >= 0) };
        for &(mut hoped, part) in others {
            while slack >= 0 && !self.reaches(&part, hoped, meter)? {
                (hoped, slack) = (hoped - 1, slack - 1);
            }
        }
        Ok(slack >= 0 && self.reaches(largest, hoped - slack, meter)?)
    }

    /// To last long, shoot into corners and stay in the open. To end soon, go into a corner.
    fn ordered_moves(&self, part: &Position) -> Vec<Move> {
        let open = part.empty() | part.amazons(part.turn());
        let mut neighbours = [0; 128];
        for square in open {
            let noise =
                (self.shuffle * (square.index() as u32 + 1)).wrapping_mul(0x9e37_79b9) >> 29;
            let count = (part.geometry().spread(Bitboard::of(square)) & open).len();
            neighbours[square.index()] = (4 * count + noise) as i32;
        }
        let mut moves = Vec::with_capacity(part.count_moves(Cpu::current()) as usize);
        moves.extend(part.moves());
        moves.sort_by_key(|mv| {
            let (at_arrow, at_amazon) =
                (neighbours[mv.arrow.index()], neighbours[mv.destination.index()]);
            if self.goal == Goal::MostMoves {
                16 * at_arrow - at_amazon
            } else {
                16 * at_amazon - at_arrow
            }
        });
        moves
    }
}

/// The regions in which the side to move has a move, from the smallest. If partners share one,
/// their rotation ties all of them together, and there is a single part.
fn parts(position: &Position) -> Vec<Position> {
    let ours = position.amazons(position.turn());
    let (open, seat) = (position.empty() | ours, position.amazons_of(position.due()));
    let (mut parts, mut left) = (Vec::new(), ours & position.geometry().spread(position.empty()));
    while let Some(amazon) = left.first() {
        let squares = flood(position.geometry(), Bitboard::of(amazon), open);
        if squares.meets(seat) && squares.meets(ours & !seat) {
            return vec![position.only(flood(position.geometry(), ours, open))];
        }
        parts.push(position.only(squares));
        left &= !squares;
    }
    parts.sort_by_key(|part| part.empty().len());
    parts
}
