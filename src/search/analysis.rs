//! What a search is asked, and what it finds.

use crate::rules::Move;
use crate::support::Budget;

#[derive(Clone, Copy, Debug)]
pub struct Query<'a> {
    pub budget: Budget,
    /// The most lines to find.
    pub lines: usize,
    /// Legal moves. If there are any, no other is considered.
    pub only: &'a [Move],
}

impl Query<'_> {
    pub fn best(budget: Budget) -> Self {
        Self { budget, lines: 1, only: &[] }
    }

    pub fn allows(&self, mv: Move) -> bool {
        self.only.is_empty() || self.only.contains(&mv)
    }
}

/// A move, and the play that the search expects after it.
#[derive(Clone, Debug, PartialEq)]
pub struct Variation {
    pub moves: Vec<Move>,
    /// For the side to move, from −1 to 1.
    pub value: f32,
    /// Whether that is the result of the first move, with best play.
    pub proven: bool,
    /// The part of the search's nodes that went to it.
    pub visits: u64,
}

impl Variation {
    /// The expected result as users see it, which is ±1 only if it is proven.
    pub fn score(&self, calibrate: impl Fn(f32) -> f32) -> f32 {
        const SUREST: f32 = 0.999;
        if self.proven { self.value.signum() } else { calibrate(self.value).clamp(-SUREST, SUREST) }
    }

    /// Orders lines: proven wins, then the others by value, then proven losses.
    pub fn merit(&self) -> f32 {
        if self.proven { 2.0 * self.value.signum() } else { self.value }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Analysis {
    /// The best first. There are none only if the game is over.
    pub lines: Vec<Variation>,
    /// The positions that were evaluated.
    pub nodes: u64,
}
