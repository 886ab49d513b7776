//! Blitz: the time that each side has left. The caller measures time; this only keeps the books.

use super::{ByColor, Color};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum InvalidClock {
    #[error("a clock needs a positive, finite number of seconds, not {0}")]
    Seconds(f64),
    #[error("a clock's increment must be finite and not negative, not {0}")]
    Increment(f64),
}

/// Seconds for the whole game, and those added after each turn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TimeControl {
    seconds: f64,
    increment: f64,
}

impl TimeControl {
    pub fn new(seconds: f64, increment: f64) -> Result<Self, InvalidClock> {
        if !(seconds.is_finite() && seconds > 0.0) {
            return Err(InvalidClock::Seconds(seconds));
        }
        if !(increment.is_finite() && increment >= 0.0) {
            return Err(InvalidClock::Increment(increment));
        }
        Ok(Self { seconds, increment })
    }

    pub fn seconds(self) -> f64 {
        self.seconds
    }

    pub fn increment(self) -> f64 {
        self.increment
    }

    pub fn start(self) -> Clocks {
        Clocks(ByColor([self.seconds; 2]))
    }
}

/// The seconds that each side has left. Partners share a clock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Clocks(pub ByColor<f64>);

impl Clocks {
    /// Takes time from a side, and says whether it has any left.
    #[must_use]
    pub fn charge(&mut self, color: Color, seconds: f64) -> bool {
        self.0[color] = (self.0[color] - seconds).max(0.0);
        self.0[color] > 0.0
    }

    /// Gives a side its increment for a finished turn.
    pub fn end_turn(&mut self, color: Color, control: TimeControl) {
        self.0[color] += control.increment;
    }
}
