//! What the solver's threads know of the positions that they have met.

use rustc_hash::FxHashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

const SHARDS: usize = 64;
/// About 280 MB in all. A full shard drops the half that cost least to find.
const MOST_IN_A_SHARD: usize = 114_000;

/// Guesses at the work that it would take to prove a win for the side to move, and a loss. 0 means
/// proven.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct ProofNumbers {
    pub win: f32,
    pub loss: f32,
}

impl ProofNumbers {
    pub const UNLIMITED: Self = Self { win: f32::INFINITY, loss: f32::INFINITY };

    pub fn proven(wins: bool) -> Self {
        if wins {
            Self { win: 0.0, ..Self::UNLIMITED }
        } else {
            Self { loss: 0.0, ..Self::UNLIMITED }
        }
    }

    pub fn is_proven(self) -> bool {
        self.win == 0.0 || self.loss == 0.0
    }

    /// A proof is within no limits.
    pub fn within(self, limits: Self) -> bool {
        self.win < limits.win && self.loss < limits.loss
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Entry {
    pub numbers: Option<ProofNumbers>,
    /// The nodes spent on it.
    pub work: u32,
    /// The threads that are searching it.
    pub visitors: u16,
}

#[derive(Debug)]
pub(super) struct Table([Mutex<FxHashMap<[u64; 2], Entry>>; SHARDS]);

impl Table {
    pub fn new() -> Self {
        Self(std::array::from_fn(|_| Mutex::default()))
    }

    pub fn bytes(&self) -> usize {
        let room = (0..SHARDS).map(|shard| self.shard(shard as u128).0.capacity());
        size_of::<Self>() + room.sum::<usize>() * size_of::<([u64; 2], Entry)>()
    }

    fn shard(&self, key: u128) -> (MutexGuard<'_, FxHashMap<[u64; 2], Entry>>, [u64; 2]) {
        let shard = self.0[key as usize % SHARDS].lock();
        (shard.unwrap_or_else(PoisonError::into_inner), bytemuck::must_cast(key))
    }

    pub fn numbers(&self, key: u128) -> Option<ProofNumbers> {
        let (shard, key) = self.shard(key);
        shard.get(&key)?.numbers
    }

    pub fn update<R>(&self, key: u128, change: impl FnOnce(&mut Entry) -> R) -> R {
        let (mut shard, key) = self.shard(key);
        if shard.len() >= MOST_IN_A_SHARD {
            let mut entries: Vec<_> = shard.drain().collect();
            let worth = |&(key, entry): &(_, Entry)| (entry.visitors, entry.work, key);
            shard.extend(
                entries.select_nth_unstable_by_key(MOST_IN_A_SHARD / 2, worth).2.iter().copied(),
            );
        }
        change(shard.entry(key).or_default())
    }
}
