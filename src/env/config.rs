//! What every board of an environment has in common.

use crate::encoding::{ActionSpace, Masks, Planes};
use crate::positions::Starts;
use crate::rules::{Color, InvalidPosition, Position, TimeControl, Variant};
use serde::Deserialize;

/// When a finished board starts its next game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum Autoreset {
    SameStep,
    NextStep,
    Disabled,
}

/// Who plays the side that the learner does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum OpponentKind {
    /// Self-play: the caller acts for both sides.
    None,
    /// Uniform in each phase, and cheap enough to run inside the hot loop.
    Random,
    /// The `Opponent` that the caller passes to each call.
    Batched,
    /// The same, with members, of which each game draws one.
    Pool,
}

/// Adds `weight * (gamma * discount * next - now)` to each reward, where `now` and `next` are
/// the [`lead`](crate::frozen::lead) at the start of the turn.
#[derive(Clone, Copy, Debug)]
pub struct Shaping {
    pub weight: f32,
    pub gamma: f32,
}

#[derive(Clone, Copy, Debug)]
pub struct Config {
    pub start: Position,
    pub actions: ActionSpace,
    pub planes: Planes,
    pub packed_mask: bool,
    /// Whether a masked action loses the game, in place of being an error.
    pub illegal_loses: bool,
    pub autoreset: Autoreset,
    pub opponent: OpponentKind,
    /// The learner's colour against an opponent. `None` draws one for each game.
    pub side: Option<Color>,
    pub clock: Option<TimeControl>,
    pub record: bool,
    /// Whether a game ends as soon as [`prove`](crate::frozen::prove) settles it.
    pub adjudicate: bool,
    pub shaping: Option<Shaping>,
    /// The step of a game after which it is truncated.
    pub last_step: Option<u32>,
}

impl Config {
    /// Self-play in three phases, with none of the options.
    #[cfg(test)]
    pub fn new(start: Position) -> Self {
        Self {
            start,
            actions: ActionSpace::Phases(start.geometry()),
            planes: Planes::new(&start, crate::encoding::Territory::Off),
            packed_mask: false,
            illegal_loses: false,
            autoreset: Autoreset::SameStep,
            opponent: OpponentKind::None,
            side: Some(Color::White),
            clock: None,
            record: false,
            adjudicate: false,
            shaping: None,
            last_step: None,
        }
    }

    /// Whether there is more to do after a turn than to see if the game is over.
    #[inline(always)]
    pub(super) fn has_work_after_a_turn(&self) -> bool {
        let is_batched = matches!(self.opponent, OpponentKind::Batched | OpponentKind::Pool);
        self.record || is_batched || self.clock.is_some() || self.adjudicate
    }

    #[inline(always)]
    pub fn masks(&self) -> Masks {
        Masks { actions: self.actions, packed: self.packed_mask }
    }

    /// A position under this environment's variant, if it fits the spaces.
    pub fn adopt(&self, position: &Position) -> Result<Position, InvalidPosition> {
        let (theirs, ours) = (position.geometry(), self.start.geometry());
        if theirs != ours {
            let why = format!("the position is {theirs:?}, but this environment is {ours:?}");
            return Err(InvalidPosition::Malformed(why));
        }
        let most = position.most_amazons();
        if let ActionSpace::Turns(ids) = self.actions
            && most > ids.amazons()
        {
            let room = ids.amazons();
            let why =
                format!("a side has {most} amazons, but the action space has room for {room}");
            return Err(InvalidPosition::Malformed(why));
        }
        let (misere, teams) = (Some(self.start.is_misere()), Some(self.start.has_teams()));
        position.vary(Variant { misere, teams, first: None })
    }

    /// [`Config::adopt`], for a position in which a game is to start.
    pub fn adopt_start(&self, position: &Position) -> Result<Position, InvalidPosition> {
        let start = self.adopt(position)?;
        if start.winner().is_some() { Err(InvalidPosition::Over) } else { Ok(start) }
    }

    /// Checks a list of starts, which must have this environment's variant already.
    pub fn check_starts(&self, starts: &[Position]) -> Result<(), InvalidPosition> {
        Starts::check(&self.start, starts, |start| self.adopt(start).map(drop))
    }
}
