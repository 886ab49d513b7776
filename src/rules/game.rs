//! A game as it is recorded: its moves, how it ended, and what else is known of it.

use super::{Color, History, Note};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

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
    /// On the position after so many turns. None is empty.
    pub notes: BTreeMap<usize, Note>,
    /// Other games that start from it.
    pub variations: BTreeMap<usize, Vec<Game>>,
}

impl Game {
    /// The deepest nesting of variations: one for each turn of the longest game.
    pub const DEEPEST: usize = 128;

    /// A game of which only the moves are known.
    pub fn new(history: History) -> Self {
        let winner = history.end().winner();
        let reason = winner.map(|_| Reason::NoMoves);
        let (headers, times, notes, variations) = Default::default();
        Self { history, winner, reason, headers, times, notes, variations }
    }

    /// Without its notes and variations.
    pub fn bare(&self) -> Self {
        let Self { winner, reason, .. } = *self;
        let (headers, times) = (self.headers.clone(), self.times.clone());
        Self { winner, reason, headers, times, ..Self::new(self.history.clone()) }
    }

    /// Adds to what is said of a position.
    pub fn annotate(&mut self, turn: usize, note: &Note) -> Result<(), String> {
        self.check_turn(turn)?;
        if turn == 0 && note.mark.is_some() {
            Err("a mark is for a move, and position 0 comes before the first".into())
        } else if *note == Note::default() {
            Ok(())
        } else {
            self.notes.entry(turn).or_default().add(note)
        }
    }

    /// One part of the notes, for the turns that have it.
    pub fn noted<T: Default + PartialEq>(&self, part: fn(&Note) -> T) -> BTreeMap<usize, T> {
        let parts = self.notes.iter().map(|(&turn, note)| (turn, part(note)));
        parts.filter(|(_, part)| *part != T::default()).collect()
    }

    pub fn vary(&mut self, turn: usize, variation: Self) -> Result<(), String> {
        self.check_turn(turn)?;
        if variation.history.start() != self.history.prefix(turn).end() {
            Err(format!("a variation after {turn} turns must start from that position"))
        } else if variation.history.moves().is_empty() {
            Err("a variation needs a move".into())
        } else if variation.depth() >= Self::DEEPEST {
            Err(format!("variations are nested more than {} deep", Self::DEEPEST))
        } else {
            self.variations.entry(turn).or_default().push(variation);
            Ok(())
        }
    }

    /// Adds a variation. Of one that has no moves, it adds the note and the variations.
    pub fn graft(&mut self, turn: usize, line: Self) -> Result<(), String> {
        if !line.history.moves().is_empty() {
            return self.vary(turn, line);
        }
        line.notes.values().try_for_each(|note| self.annotate(turn, note))?;
        line.variations.into_values().flatten().try_for_each(|line| self.vary(turn, line))
    }

    /// The game with its variations, from a list that has each after its parent. With each come its
    /// parent's place, in which 0 is this game and 1 the first in the list, and its turn there.
    pub fn grown(self, variations: Vec<(usize, usize, Self)>) -> Result<Self, String> {
        let mut lines: Vec<_> = std::iter::once((0, 0, self)).chain(variations).collect();
        loop {
            let (parent, turn, mut line) = lines.pop().expect("the game itself is last to go");
            line.variations.values_mut().for_each(|siblings| siblings.reverse());
            match lines.get_mut(parent) {
                Some((.., parent)) => parent.vary(turn, line)?,
                None if parent == 0 => return Ok(line),
                None => return Err("a variation comes before its parent".into()),
            }
        }
    }

    fn depth(&self) -> usize {
        self.variations.values().flatten().map(|line| 1 + line.depth()).max().unwrap_or(0)
    }

    fn check_turn(&self, turn: usize) -> Result<(), String> {
        let turns = self.history.moves().len();
        (turn <= turns)
            .then_some(())
            .ok_or_else(|| format!("there is no position {turn} in a game of {turns} turns"))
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
