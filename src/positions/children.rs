//! The positions one turn on.

use super::{Positions, PositionsError};
use crate::rules::{Move, MoveSampler, Square};
use crate::support::{Interrupted, Rng, Watch, in_parallel, vectorised};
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
            let (mut row, mut sampler) = (0, MoveSampler::default());
            vectorised!(|cpu| for (index, parent) in (first..).zip(bases) {
                let rng = &mut Rng::new(seed, index as u64);
                sampler.sample(
                    cpu,
                    parent,
                    self.limit,
                    rng,
                    #[inline(always)]
                    |mv| {
                        (links[row], parents[row]) = ((index as u32, mv), index as i64);
                        moves[row] = mv.squares().map(|square| square.index() as i64);
                        row += 1;
                    },
                );
            });
            Ok(())
        })?;
        Ok(Positions { links: Some(Arc::new(links)), ..self.parents })
    }
}
