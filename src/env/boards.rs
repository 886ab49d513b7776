//! The state of some boards, with an array for each part of it.
//!
//! A step of any kind reads one cache line and one word for each board. The other arrays are read
//! only when a game ends, and most are empty unless an option needs them.

use super::{Config, OpponentKind};
use crate::rules::{Bitboard, Clocks, Color, Game, Outcome, Position, State, StateSets, StateTurn};
use crate::support::Rng;
use serde::{Deserialize, Serialize};
use std::collections::TryReserveError;
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Status {
    Playing,
    /// The game is over, and no step has said so yet.
    Ended(Outcome),
    Reported,
    /// A step has said that the game is cut short, although moves remain.
    Truncated,
}

/// It fits one word, so that the fields of many can be pulled apart with vector instructions.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(8))]
pub struct Header {
    pub turn: StateTurn,
    /// Who took the last action. Against an opponent this is always the learner.
    pub(super) actor: Color,
    /// That of the last step.
    pub discount: i8,
}

/// Whom a game is played against, if that is a batched opponent.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Rival {
    pub seed: u64,
    /// Of the pool, once it is drawn.
    pub member: Option<u32>,
}

macro_rules! boards {
    ($($(#[$doc:meta])* $name:ident: $item:ty,)+) => {
        #[derive(Clone, Debug, Default)]
        pub(super) struct Boards {
            $($(#[$doc])* pub $name: Vec<$item>,)+
        }

        impl Boards {
            /// Adds copies of some of the boards of `other`.
            pub fn extend(&mut self, other: &Self, boards: Range<usize>) {
                $(self.$name.extend_from_slice(other.$name.get(boards.clone()).unwrap_or_default());)+
            }

            pub fn clear(&mut self) {
                $(self.$name.clear();)+
            }

            /// So many copies of the first board.
            fn repeated(mut self, count: usize) -> Result<Self, TryReserveError> {
                $(if let Some(first) = self.$name.pop() {
                    self.$name.try_reserve_exact(count)?;
                    self.$name.resize(count, first);
                })+
                Ok(self)
            }
        }
    };
}

boards! {
    sets: StateSets,
    headers: Header,
    /// A board that is not playing has no legal action, unless it is only truncated.
    statuses: Status,
    /// Decides starts, sides and the opponent's moves.
    rngs: Rng,
    /// Apart from `rngs`, so that sampling actions changes no episode.
    samplers: Rng,
    /// With teams: the amazons of the second seats.
    seconds: Bitboard,
    /// If games are recorded, or a batched opponent needs them.
    records: Option<Box<Game>>,
    rivals: Rival,
    clocks: Clocks,
    /// With shaping: the lead at the start of the turn that the caller was last shown.
    potentials: f32,
    /// If the caller's steps in a game are limited.
    steps: u32,
}

impl Boards {
    pub fn new(config: &Config, count: usize) -> Result<Self, TryReserveError> {
        let (sets, turn, seconds) = State::new(config.start).split();
        let is_batched = matches!(config.opponent, OpponentKind::Batched | OpponentKind::Pool);
        let first = Self {
            sets: vec![sets],
            headers: vec![Header { turn, actor: Color::White, discount: 0 }],
            statuses: vec![Status::Playing],
            rngs: vec![Rng::new(0, 0)],
            samplers: vec![Rng::new(0, 1)],
            seconds: Vec::from_iter(config.start.has_teams().then_some(seconds)),
            records: Vec::from_iter((config.record || is_batched).then_some(None)),
            rivals: Vec::from_iter(is_batched.then(Rival::default)),
            clocks: Vec::from_iter(config.clock.map(|control| control.start())),
            potentials: Vec::from_iter(config.shaping.map(|_| 0.0)),
            steps: Vec::from_iter(config.last_step.map(|_| 0)),
        };
        first.repeated(count)
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.sets.len()
    }

    /// `like` gives the size and the variant.
    #[inline(always)]
    pub fn state(&self, like: &Position, board: usize) -> State {
        self.state_in(like, board, self.headers[board].turn)
    }

    /// The same, given the board's own `turn`.
    #[inline(always)]
    pub fn state_in(&self, like: &Position, board: usize, turn: StateTurn) -> State {
        let seconds = if like.has_teams() { self.seconds[board] } else { Bitboard::EMPTY };
        State::join(like, self.sets[board], turn, seconds)
    }

    #[inline(always)]
    pub fn set_state(&mut self, board: usize, state: &State) {
        let seconds = state.store(&mut self.sets[board], &mut self.headers[board].turn);
        if state.pieces().has_teams() {
            self.seconds[board] = seconds;
        }
    }
}
