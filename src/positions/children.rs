//! The positions one turn on.

use super::{Positions, PositionsError};
use crate::rules::{Bitboard, Move, Position, Square};
use crate::support::{Cpu, Interrupted, Rng, Watch, in_parallel, vectorised};
use std::sync::Arc;

/// With their parents and moves they take 2 GB.
const MOST_CHILDREN: usize = 50_000_000;

/// Enough for a job to outweigh starting a thread.
const PARENTS_PER_JOB: usize = 128;

/// Children that have been counted, but not yet made.
#[derive(Debug)]
pub struct Children {
    parents: Positions,
    limit: u32,
    /// The number in each job.
    counts: Vec<usize>,
}

impl Children {
    /// At most `limit` for each parent.
    pub fn count(parents: &Positions, limit: Option<u32>) -> Result<Self, PositionsError> {
        let (limit, mut counts, mut total) = (limit.unwrap_or(u32::MAX), Vec::new(), 0);
        for first in (0..parents.len()).step_by(PARENTS_PER_JOB) {
            let mut count = 0;
            vectorised!(|cpu| for index in first..parents.len().min(first + PARENTS_PER_JOB) {
                count += parents.get(index).count_moves(cpu).min(limit) as usize;
            });
            counts.push(count);
            total += count;
            if total > MOST_CHILDREN {
                return Err(PositionsError::TooMany(MOST_CHILDREN));
            }
        }
        Ok(Self { parents: Positions::new(parents.like, parents.iter()), limit, counts })
    }

    pub fn total(&self) -> usize {
        self.counts.iter().sum()
    }

    /// Writes each child's parent and move. Parent `i` draws on stream `i` of the seed.
    pub fn make(
        self,
        seed: u64,
        mut parents: &mut [i64],
        mut moves: &mut [[i64; 3]],
        threads: usize,
        watch: Watch,
    ) -> Result<Positions, Interrupted> {
        let mut links = vec![(0, Move::from([Square::default(); 3])); self.total()];
        let mut rest = &mut links[..];
        let jobs =
            self.counts.iter().zip(self.parents.bases.chunks(PARENTS_PER_JOB)).enumerate().map(
                |(job, (&count, bases))| {
                    let rows = (
                        rest.split_off_mut(..count),
                        parents.split_off_mut(..count),
                        moves.split_off_mut(..count),
                    );
                    (job * PARENTS_PER_JOB, bases, rows)
                },
            );
        in_parallel(jobs, threads, watch, |(first, bases, rows), _| {
            let (Some(links), Some(parents), Some(moves)) = rows else { return Ok(()) };
            let (mut row, mut chosen) = (0, Vec::new());
            vectorised!(|cpu| for (index, parent) in (first..).zip(bases) {
                let rng = || Rng::new(seed, index as u64);
                each_move(cpu, parent, self.limit, rng, &mut chosen, |mv| {
                    (links[row], parents[row]) = ((index as u32, mv), index as i64);
                    moves[row] = mv.squares().map(|square| square.index() as i64);
                    row += 1;
                });
            });
            Ok(())
        })?;
        Ok(Positions { links: Some(Arc::new(links)), ..self.parents })
    }
}

/// Visits the legal moves in order: all of them, or `limit` that are drawn uniformly.
#[inline(always)]
fn each_move(
    cpu: Cpu,
    position: &Position,
    limit: u32,
    rng: impl FnOnce() -> Rng,
    chosen: &mut Vec<u128>,
    mut visit: impl FnMut(Move),
) {
    let count = if limit == u32::MAX { 0 } else { position.count_moves(cpu) };
    // A bit for each move, set by Floyd's method of sampling.
    chosen.clear();
    if count > limit {
        chosen.resize(count as usize / 128 + 2, 0);
        let mut rng = rng();
        for last in count - limit..count {
            let drawn = rng.below(last + 1);
            let pick =
                if chosen[drawn as usize / 128] >> (drawn % 128) & 1 == 0 { drawn } else { last };
            chosen[pick as usize / 128] |= 1 << (pick % 128);
        }
    }
    let mut passed = 0;
    for origin in position.movable() {
        for destination in position.destinations(cpu, origin) {
            let targets = position.targets(cpu, origin, destination);
            if let Some(&[low, high, ..]) = chosen.get(passed / 128..) {
                let window = low >> (passed % 128) | high << 1 << (127 - passed % 128);
                for rank in Bitboard(window & ((1 << targets.len()) - 1)) {
                    let arrow = targets.nth(cpu, rank.index() as u32).unwrap_or_default();
                    visit(Move { origin, destination, arrow });
                }
                passed += targets.len() as usize;
            } else {
                for arrow in targets {
                    visit(Move { origin, destination, arrow });
                }
            }
        }
    }
}
