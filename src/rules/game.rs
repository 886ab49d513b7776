//! A game as it is recorded: its moves, how it ended, and what else is known of it.

use super::{Color, History};
use serde::{Deserialize, Serialize};

/// Why a game ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Reason {
    #[serde(rename = "no moves")]
    NoMoves,
    Resignation,
    /// The players agreed, or the result was proven before the last move.
    Agreement,
    Time,
    #[serde(rename = "illegal move")]
    IllegalMove,
}

impl Reason {
    pub const ALL: [Self; 5] =
        [Self::NoMoves, Self::Resignation, Self::Agreement, Self::Time, Self::IllegalMove];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|reason| reason.name() == name)
    }

    pub fn name(self) -> &'static str {
        ["no moves", "resignation", "agreement", "time", "illegal move"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outcome {
    pub winner: Color,
    pub reason: Reason,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Game {
    pub history: History,
    /// `None` if the game is unfinished.
    pub winner: Option<Color>,
    /// `None` if the game is unfinished, or its record names a winner and no more.
    pub reason: Option<Reason>,
    pub headers: Vec<(String, String)>,
    /// The seconds that the mover had left after each move. Empty if there was no clock.
    pub times: Vec<Option<f64>>,
}

impl Game {
    /// A game of which only the moves are known.
    pub fn new(history: History) -> Self {
        let winner = history.end().winner();
        let reason = winner.map(|_| Reason::NoMoves);
        Self { history, winner, reason, headers: Vec::new(), times: Vec::new() }
    }

    /// Adds a claimed result, unless it contradicts itself or the board. A side can resign or
    /// run out of time only while it has a move, so a finished board decides.
    pub fn conclude(
        &mut self,
        winner: Option<Color>,
        reason: Option<Reason>,
    ) -> Result<(), String> {
        match (self.history.end().winner(), winner, reason) {
            (Some(actual), Some(claimed), _) if claimed != actual => {
                Err(format!("the result says that {claimed} won, but {actual} won on the board"))
            }
            (Some(actual), ..) => {
                (self.winner, self.reason) = (Some(actual), Some(Reason::NoMoves));
                Ok(())
            }
            (None, _, Some(Reason::NoMoves)) => {
                Err("the result says that a side has no moves, but the game goes on".into())
            }
            (None, None, Some(reason)) => {
                Err(format!("a game that ended by {} needs a winner", reason.name()))
            }
            (None, ..) => {
                (self.winner, self.reason) = (winner, reason);
                Ok(())
            }
        }
    }

    pub fn set_times(&mut self, times: Vec<Option<f64>>) -> Result<(), String> {
        let turns = self.history.moves().len();
        if let Some(bad) = times.iter().flatten().find(|time| !(time.is_finite() && **time >= 0.0))
        {
            return Err(format!("a clock time must be finite and not negative, not {bad}"));
        }
        if !times.is_empty() && times.len() != turns {
            return Err(format!("there are {} clock times for {turns} moves", times.len()));
        }
        self.times = if times.iter().all(Option::is_none) { Vec::new() } else { times };
        Ok(())
    }
}
