//! How much work may be spent, and how much has been.

use super::{Interrupted, Watch};
use std::time::{Duration, Instant};

/// Work stops at whichever limit comes first. Work limited by nodes alone repeats exactly.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// Positions to look at.
    pub nodes: u64,
    pub deadline: Option<Instant>,
}

impl Budget {
    pub fn new(nodes: Option<u64>, seconds: Option<f64>) -> Self {
        let time = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds.max(0.0)).ok());
        Self {
            nodes: nodes.unwrap_or(u64::MAX),
            deadline: time.and_then(|time| Instant::now().checked_add(time)),
        }
    }

    pub fn is_spent(&self, nodes: u64) -> bool {
        nodes >= self.nodes || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// About how many nodes it allows.
    pub fn size(&self) -> u64 {
        const NODES_PER_MICROSECOND: u64 = 2;
        let left = self.deadline.map(|end| end.saturating_duration_since(Instant::now()));
        let micros = left.map_or(u64::MAX, |left| left.as_micros().try_into().unwrap_or(u64::MAX));
        self.nodes.min(micros.saturating_mul(NODES_PER_MICROSECOND))
    }

    /// That part, from 0 to 1, of what remains.
    pub fn share(&self, part: f32) -> Self {
        let now = Instant::now();
        let end = |end: Instant| now + end.saturating_duration_since(now).mul_f32(part);
        Self {
            nodes: (self.nodes as f64 * f64::from(part)) as u64,
            deadline: self.deadline.map(end),
        }
    }
}

/// The work must unwind without an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spent;

/// Counts the nodes of a recursive search against a budget.
pub struct Meter<'a> {
    budget: Budget,
    watch: Watch<'a>,
    nodes: u64,
    next_look: u64,
    interrupted: bool,
}

impl<'a> Meter<'a> {
    const NODES_BETWEEN_LOOKS: u64 = 512;

    pub fn new(budget: Budget, watch: Watch<'a>) -> Self {
        Self { budget, watch, nodes: 0, next_look: 0, interrupted: false }
    }

    pub fn nodes(&self) -> u64 {
        self.nodes
    }

    /// Once this fails, it always does.
    #[inline]
    pub fn charge(&mut self, nodes: usize) -> Result<(), Spent> {
        if self.nodes >= self.next_look {
            self.interrupted = self.interrupted || (self.watch)().is_err();
            if self.interrupted || self.budget.is_spent(self.nodes) {
                return Err(Spent);
            }
            self.next_look = self.budget.nodes.min(self.nodes + Self::NODES_BETWEEN_LOOKS);
        }
        self.nodes += nodes as u64;
        Ok(())
    }

    /// The nodes spent, unless the work was interrupted.
    pub fn finish(self) -> Result<u64, Interrupted> {
        if self.interrupted { Err(Interrupted) } else { Ok(self.nodes) }
    }
}
