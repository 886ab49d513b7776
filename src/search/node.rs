//! A node of the engine's tree, which threads read and write at once.
//!
//! Values and visits are only hints, so a race on them costs a little accuracy and nothing else.
//! Proofs rest on `status` and `tried`, which are written after what they announce, and never go back.

use crate::eval::HalfMove;
use crate::rules::Square;
use crate::support::vectorised;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU16, AtomicU32, AtomicU64};

/// An action. Its numbers are for the side that chooses it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Edge {
    pub half: HalfMove,
    /// The evaluator's.
    pub raw: i16,
    /// The same, corrected by its correction history.
    pub score: i16,
}

impl Edge {
    pub const SCALE: f32 = 32_000.0;

    pub fn evaluation(self) -> f32 {
        f32::from(self.raw) / Self::SCALE
    }

    pub fn value(self) -> f32 {
        f32::from(self.score) / Self::SCALE
    }

    /// The best first. The whole key decides, so the sorting algorithm does not matter.
    pub fn sort(edges: &mut [Self]) {
        match edges.len() {
            ..=16 => Self::rank::<16>(edges),
            17..=32 => Self::rank::<32>(edges),
            33..=96 => Self::rank::<96>(edges),
            _ => edges.sort_unstable_by_key(Self::key),
        }
    }

    #[inline(always)]
    fn key(&self) -> i32 {
        (-i32::from(self.score) << 16) + (self.half[0].index() << 8 | self.half[1].index()) as i32
    }

    /// Puts each after as many as have a lower key. That has no branch to mispredict, and for so few it
    /// is several times quicker than a sort.
    fn rank<const MOST: usize>(edges: &mut [Self]) {
        let (mut keys, mut given) = ([i32::MAX; MOST], [Self::default(); MOST]);
        given[..edges.len()].copy_from_slice(edges);
        keys.iter_mut().zip(&*edges).for_each(|(key, edge)| *key = edge.key());
        vectorised!(|_| for (&key, edge) in keys.iter().zip(&given[..edges.len()]) {
            let before: u32 =
                std::hint::black_box(&keys).iter().map(|&other| u32::from(other < key)).sum();
            edges[before as usize] = *edge;
        });
    }
}

pub(super) type Id = u32;

/// An [`Edge`]. Once that has been tried, its child's id takes the place of its squares.
#[derive(Debug, Default)]
pub(super) struct Slot(AtomicU64);

impl Slot {
    #[inline(always)]
    pub fn edge(&self) -> Edge {
        let bits = self.0.load(Relaxed);
        let half = [bits, bits >> 8].map(|bits| Square::new(bits as usize % Square::LIMIT));
        Edge { half, raw: (bits >> 32) as i16, score: (bits >> 48) as i16 }
    }

    #[inline(always)]
    pub fn child(&self) -> Id {
        self.0.load(Relaxed) as Id
    }

    #[inline(always)]
    pub fn set(&self, edge: Edge, child: Option<Id>) {
        let low = child.unwrap_or((edge.half[0].index() | edge.half[1].index() << 8) as u32);
        let high = u32::from(edge.raw as u16) | u32::from(edge.score as u16) << 16;
        self.0.store(u64::from(low) | u64::from(high) << 32, Relaxed);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Status {
    Leaf,
    /// A thread is evaluating its actions.
    Busy,
    Open,
    /// Proven, for the side that chose this node.
    Won,
    Lost,
}

#[derive(Debug, Default)]
#[repr(align(32))]
pub(super) struct Node {
    pub edge: Slot,
    value: AtomicU32,
    visits: AtomicU32,
    /// Its actions are so many slots from `first`. The first `evaluated` have values, and the first
    /// `tried` have children.
    pub first: AtomicU32,
    pub actions: AtomicU16,
    pub evaluated: AtomicU16,
    pub tried: AtomicU16,
    status: AtomicU8,
    /// Held to move an untried action, or to try one.
    lock: AtomicBool,
    /// Held while more of its actions are evaluated.
    pub widening: AtomicBool,
}

impl Node {
    #[inline(always)]
    pub fn status(&self) -> Status {
        match self.status.load(Acquire) {
            0 => Status::Leaf,
            1 => Status::Busy,
            2 => Status::Open,
            3 => Status::Won,
            _ => Status::Lost,
        }
    }

    #[inline(always)]
    pub fn set_status(&self, status: Status) {
        self.status.store(status as u8, Release);
    }

    /// Whether it was a leaf, which this thread must now expand.
    pub fn claim(&self) -> bool {
        let (leaf, busy) = (Status::Leaf as u8, Status::Busy as u8);
        self.status.compare_exchange(leaf, busy, Acquire, Relaxed).is_ok()
    }

    /// For the side that chose this node. It means nothing once that is proven.
    #[inline(always)]
    pub fn estimate(&self) -> f32 {
        f32::from_bits(self.value.load(Relaxed))
    }

    pub fn value(&self) -> f32 {
        match self.status() {
            Status::Won => 1.0,
            Status::Lost => -1.0,
            _ => self.estimate(),
        }
    }

    #[inline(always)]
    pub fn set_estimate(&self, value: f32) {
        self.value.store(value.to_bits(), Relaxed);
    }

    #[inline(always)]
    pub fn visits(&self) -> u32 {
        self.visits.load(Relaxed)
    }

    #[inline(always)]
    pub fn add_visits(&self, more: i32) {
        self.visits.store(self.visits().saturating_add_signed(more).min(i32::MAX as u32), Relaxed);
    }

    #[inline(always)]
    pub fn locked<R>(&self, work: impl FnOnce() -> R) -> R {
        while self.lock.swap(true, Acquire) {
            std::thread::yield_now();
        }
        let result = work();
        self.lock.store(false, Release);
        result
    }
}
