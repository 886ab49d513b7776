//! One answer for each position, written by several threads. Values are for the side to move.

use super::Positions;
use crate::encoding::{Cell, Planes};
use crate::eval::{Evaluator, patterns, write_features};
use crate::frozen::{Features, Placement};
use crate::rules::{Position, State, Zobrist};
use crate::search::{Engine, Settings};
use crate::solver::Solver;
use crate::support::{Budget, Interrupted, Watch, in_parallel};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Few enough to stay in the cache, and enough to outweigh starting a thread.
const POSITIONS_PER_JOB: usize = 1024;

type Done = Result<(), Interrupted>;

fn placements(positions: &[Position]) -> Vec<Placement> {
    positions.iter().map(Placement::of).collect()
}

impl Positions {
    /// Has `write` fill `width` cells for each position, some hundreds of positions at a time.
    fn fill<T: Send>(
        &self,
        cells: &mut [T],
        width: usize,
        threads: usize,
        watch: Watch,
        write: impl Fn(&[Position], &mut [T]) + Sync,
    ) -> Done {
        let jobs = cells.chunks_mut(POSITIONS_PER_JOB * width).enumerate();
        in_parallel(jobs, threads, watch, |(job, cells), _| {
            let rows = (0..cells.len() / width).map(|row| self.get(job * POSITIONS_PER_JOB + row));
            write(&rows.collect::<Vec<_>>(), cells);
            Ok(())
        })
    }

    pub fn observe<T: Cell>(
        &self,
        planes: Planes,
        cells: &mut [T],
        threads: usize,
        watch: Watch,
    ) -> Done {
        self.fill(cells, planes.cells(), threads, watch, |positions, cells| {
            planes.write_all(positions.iter().map(|&position| State::new(position)), cells);
        })
    }

    pub fn features(&self, rows: &mut [f32], threads: usize, watch: Watch) -> Done {
        self.fill(rows, Features::WHOLE, threads, watch, |positions, rows| {
            write_features(self.like.geometry(), &placements(positions), Features::WHOLE, rows);
        })
    }

    /// The cells in each row of [`Positions::patterns`].
    pub fn pattern_length(&self) -> usize {
        patterns::row_length(self.iter().map(|position| position.most_amazons()).max().unwrap_or(0))
    }

    pub fn patterns(&self, rows: &mut [i16], threads: usize, watch: Watch) -> Done {
        let length = self.pattern_length();
        self.fill(rows, length, threads, watch, |positions, rows| {
            patterns::write_rows(self.like.geometry(), &placements(positions), length, rows);
        })
    }

    pub fn evaluate(
        &self,
        evaluator: &dyn Evaluator,
        values: &mut [f32],
        threads: usize,
        watch: Watch,
    ) -> Done {
        self.fill(values, 1, threads, watch, |positions, values| {
            let mut found = Vec::with_capacity(positions.len());
            evaluator.session(&self.like).evaluate(positions, &mut found);
            values.copy_from_slice(&found);
        })
    }

    /// With `symmetric`, each key is the least of those of the position's images.
    pub fn keys(&self, symmetric: bool, keys: &mut [u64], threads: usize, watch: Watch) -> Done {
        let zobrist = Zobrist::of(&self.like);
        self.fill(keys, 1, threads, watch, |positions, keys| {
            for (key, position) in keys.iter_mut().zip(positions) {
                *key = match symmetric {
                    true => zobrist.keys::<8>(position).into_iter().fold(u64::MAX, u64::min),
                    false => zobrist.key(position),
                };
            }
        })
    }

    /// Each search is that of a new engine with this seed. A finished game has a move of −1s.
    /// `done` counts the positions as they are finished.
    pub fn analyse(
        &self,
        evaluator: &Arc<dyn Evaluator>,
        (budget, seed): (Budget, u64),
        (moves, values): (&mut [[i64; 3]], &mut [f32]),
        done: &AtomicU64,
        threads: usize,
        watch: Watch,
    ) -> Done {
        let jobs = self.iter().zip(moves.iter_mut().zip(values));
        in_parallel(jobs, threads, watch, |(position, (mv, value)), watch| {
            let mut engine = Engine::new(Settings::new(Arc::clone(evaluator)), seed);
            (*mv, *value) = match engine.best(&position, budget, watch)? {
                Some(line) => (
                    line.moves[0].squares().map(|square| square.index() as i64),
                    line.score(|value| evaluator.calibrate(value)),
                ),
                None => ([-1; 3], position.turn().sign(position.winner_if_stuck()).into()),
            };
            done.fetch_add(1, Relaxed);
            Ok(())
        })
    }

    /// Each winner, or −1 where the budget ran out.
    pub fn solve(
        &self,
        budget: Budget,
        winners: &mut [i8],
        done: &AtomicU64,
        threads: usize,
        watch: Watch,
    ) -> Done {
        in_parallel(self.iter().zip(winners), threads, watch, |(position, winner), watch| {
            let found = Solver::new(1).solve(&position, budget, &0.into(), watch)?;
            *winner = found.map_or(-1, |found| found.winner as i8);
            done.fetch_add(1, Relaxed);
            Ok(())
        })
    }
}
