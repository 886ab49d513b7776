//! Exact results, by a depth-first search that splits the board where that is sound.
//!
//! In normal play between two players, a region that one side owns is worth just the number of
//! moves that it gives, so it is taken off the board and kept as a count. That fails in misère and
//! with teams, where regions are counted only once none is shared.

use super::filling::{Filler, Filling, Goal};
use crate::eval::{Evaluator, Rater};
use crate::frozen::prove_with;
use crate::regions::{Owner, regions};
use crate::rules::{Bitboard, ByColor, Color, Move, Position};
use crate::support::{Meter, Spent};
use rustc_hash::FxHashMap;

/// About 110 MB. A full table is emptied.
const MOST_ENTRIES: usize = 900_000;

/// The nodes for each attempt at filling a region, in the first pass. Most need a few hundred.
const FIRST_EFFORT: u64 = 500;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Solution {
    pub winner: Color,
    /// A move that keeps the win, or the loser's best try. `None` if the game is over.
    pub mv: Option<Move>,
}

/// The result with best play, unless the meter runs out first. The evaluator only orders moves.
///
/// A count that is too costly to settle is taken at its worst for the side whose win is being
/// proven. If neither side then wins, the counts get more effort.
pub fn solve(
    position: &Position,
    evaluator: &dyn Evaluator,
    meter: &mut Meter,
) -> Option<Solution> {
    if let Some(winner) = position.winner() {
        return Some(Solution { winner, mv: None });
    }
    let mover = position.turn();
    let mut solver = Solver {
        filler: Filler::new(if position.is_misere() { Goal::FewestMoves } else { Goal::MostMoves }),
        rater: Rater::new(evaluator),
        known: FxHashMap::default(),
        prover: if evaluator.evaluate(position) > 0.0 { mover } else { !mover },
        effort: FIRST_EFFORT,
        estimated: false,
    };
    loop {
        let (wins, mv) = match solver.mover_wins(position, 0, meter).ok()? {
            // A quick proof gives the loser no move, but it should still fill its squares well.
            (false, None) if !has_shared_region(position) => {
                (false, solver.score(position, position.geometry().all(), meter).1)
            }
            found => found,
        };
        let winner = if wins { mover } else { !mover };
        if winner == solver.prover || !solver.estimated {
            let mv = mv.filter(|_| wins || !has_shared_region(position));
            return Some(Solution { winner, mv: mv.or_else(|| solver.best_try(position)) });
        }
        solver.known.clear();
        (solver.prover, solver.effort, solver.estimated) =
            (!solver.prover, solver.effort.saturating_mul(2), false);
    }
}

fn has_shared_region(position: &Position) -> bool {
    regions(position).any(|region| region.owner == Owner::Shared)
}

struct Solver<'e> {
    filler: Filler,
    rater: Rater<'e>,
    known: FxHashMap<(Position, i32), bool>,
    prover: Color,
    effort: u64,
    /// Whether this pass has used a bound in place of a count.
    estimated: bool,
}

impl Solver<'_> {
    /// Whether the side to move wins if it also has `spare` moves elsewhere (the other side has
    /// them if that is negative), and with which move.
    fn mover_wins(
        &mut self,
        position: &Position,
        spare: i32,
        meter: &mut Meter,
    ) -> Result<(bool, Option<Move>), Spent> {
        meter.charge(1)?;
        match prove_with(position, spare) {
            Some(proof) => Ok((proof.winner == position.turn(), proof.keeping)),
            None => self.split(position, spare, meter),
        }
    }

    /// [`Solver::mover_wins`], by counting what is owned and searching what is shared.
    fn split(
        &mut self,
        position: &Position,
        mut spare: i32,
        meter: &mut Meter,
    ) -> Result<(bool, Option<Move>), Spent> {
        let (mut shared, mut owned) = (Bitboard::EMPTY, ByColor::<Bitboard>::default());
        for region in regions(position) {
            match region.owner {
                Owner::Side(side) => owned[side] |= region.squares,
                Owner::Shared => shared |= region.squares,
                Owner::Dead => {}
            }
        }
        if !shared.is_empty() && (position.is_misere() || position.has_teams()) {
            return self.try_moves(&position.only(shared | owned.0[0] | owned.0[1]), 0, meter);
        }
        let (ours, filling_move) = self.score(position, owned[position.turn()], meter);
        spare += ours - self.score(&position.passed(), owned[!position.turn()], meter).0;
        if shared.is_empty() {
            // With as many moves as the other side, the side to move runs out first.
            return Ok((spare > 0 || spare == 0 && position.is_misere(), filling_move));
        }
        let (wins, mv) = self.try_moves(&position.only(shared), spare, meter)?;
        Ok((wins, mv.or(filling_move)))
    }

    /// A win with no move is a win by making a spare one.
    fn try_moves(
        &mut self,
        position: &Position,
        spare: i32,
        meter: &mut Meter,
    ) -> Result<(bool, Option<Move>), Spent> {
        if let Some(&wins) = self.known.get(&(*position, spare)) {
            return Ok((wins, None));
        }
        let mut moves = self.rater.moves(position);
        meter.charge(moves.len())?;
        moves.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut found = (moves.is_empty() && position.is_misere(), None);
        for (mv, _) in moves {
            if !self.mover_wins(&position.after(mv), -spare, meter)?.0 {
                found = (true, Some(mv));
                break;
            }
        }
        if !found.0 && spare > 0 {
            found.0 = !self.mover_wins(&position.passed(), 1 - spare, meter)?.0;
        }
        if self.known.len() >= MOST_ENTRIES {
            self.known.clear();
        }
        self.known.insert((*position, spare), found.0);
        Ok(found)
    }

    /// The score of the side to move in its own squares, rounded against the prover.
    fn score(
        &mut self,
        position: &Position,
        squares: Bitboard,
        meter: &mut Meter,
    ) -> (i32, Option<Move>) {
        let Filling { sure, hoped, first } =
            self.filler.fill(position, squares, self.effort, meter);
        self.estimated |= sure != hoped;
        (if position.turn() == self.prover { sure } else { hoped }, first)
    }

    fn best_try(&mut self, position: &Position) -> Option<Move> {
        self.rater.moves(position).into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map(|(mv, _)| mv)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::frozen::{Classic, prove};
    use crate::rules::testing::random_position;
    use crate::support::{Budget, Rng};

    /// Plain minimax, which knows nothing of regions.
    fn brute_winner(position: &Position, seen: &mut FxHashMap<Position, Color>) -> Color {
        if let Some(winner) = position.winner().or_else(|| seen.get(position).copied()) {
            return winner;
        }
        let mover = position.turn();
        let wins = position.moves().any(|mv| brute_winner(&position.after(mv), seen) == mover);
        *seen.entry(*position).or_insert(if wins { mover } else { !mover })
    }

    fn brute_score(position: &Position, goal: Goal, seen: &mut FxHashMap<Position, i32>) -> i32 {
        if let Some(&score) = seen.get(position) {
            return score;
        }
        let scores = position
            .moves()
            .map(|mv| goal as i32 + brute_score(&position.after(mv).passed(), goal, seen));
        let best = scores.max().unwrap_or(0);
        *seen.entry(*position).or_insert(best)
    }

    /// Random positions, played on at random until brute force can settle them.
    fn small_positions(count: usize) -> impl Iterator<Item = Position> {
        let mut rng = Rng::new(7, 0);
        (0..count).map(move |_| {
            let (mut position, most) = (random_position(&mut rng, 30), 4 + rng.below(7));
            while position.empty().len() > most {
                let count = position.count_moves(crate::support::Cpu::current());
                let Some(mv) = position.moves().nth(rng.below(count) as usize) else { break };
                position = position.after(mv);
            }
            position
        })
    }

    fn with_nodes<R>(nodes: u64, work: impl FnOnce(&mut Meter) -> R) -> R {
        work(&mut Meter::new(Budget::new(Some(nodes), None), &mut || Ok(())))
    }

    #[test]
    fn solutions_and_quick_proofs_equal_brute_force() {
        let (classic, mut zugzwangs, mut quick) = (Classic::load(), 0, FxHashMap::default());
        for position in small_positions(12_000).filter(|position| position.winner().is_none()) {
            let seen = &mut FxHashMap::default();
            let truth = brute_winner(&position, seen);
            let mut check = |winner, mv: Option<Move>| {
                assert_eq!(winner, truth, "{position:?}");
                if winner == position.turn() {
                    let mv = position.check(mv.unwrap().named(position.geometry())).unwrap();
                    assert_eq!(brute_winner(&position.after(mv), seen), truth, "{position:?}");
                }
            };
            let solution = with_nodes(u64::MAX, |meter| solve(&position, &classic, meter)).unwrap();
            check(solution.winner, solution.mv);
            for nodes in [3, 30, 300] {
                if let Some(hurried) = with_nodes(nodes, |meter| solve(&position, &classic, meter))
                {
                    check(hurried.winner, hurried.mv);
                }
            }
            if let Some(proof) = prove(&position) {
                check(proof.winner, proof.keeping);
                *quick.entry((position.is_misere(), position.has_teams())).or_insert(0) += 1;
            }
            let passed = brute_winner(&position.passed(), seen);
            zugzwangs += u32::from(
                truth != position.turn() && passed != truth && has_shared_region(&position),
            );
        }
        assert!(zugzwangs > 50, "{zugzwangs}");
        assert!(quick.len() == 4 && quick.values().all(|&count| count > 5), "{quick:?}");
    }

    #[test]
    fn filling_counts_equal_brute_force() {
        let mut defective = 0;
        for position in small_positions(20_000) {
            for region in regions(&position).filter(|r| r.owner == Owner::Side(position.turn())) {
                let (alone, size) =
                    (position.only(region.squares), (region.squares & position.empty()).len());
                for goal in [Goal::MostMoves, Goal::FewestMoves].into_iter().filter(|_| size <= 8) {
                    let truth = brute_score(&alone, goal, &mut FxHashMap::default());
                    let fill = |effort| {
                        with_nodes(u64::MAX, |meter| {
                            Filler::new(goal).fill(&position, region.squares, effort, meter)
                        })
                    };
                    let (exact, hurried) = (fill(u64::MAX), fill(3));
                    assert_eq!((exact.sure, exact.hoped), (truth, truth), "{alone:?} {goal:?}");
                    assert!((hurried.sure..=hurried.hoped).contains(&truth));
                    defective += u32::from(goal == Goal::MostMoves && truth < size as i32);
                }
            }
        }
        assert!(defective > 50, "{defective}");
    }
}
