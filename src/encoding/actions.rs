//! Action ids: one for each square, or one for each whole turn.

use super::TurnIds;
use crate::rules::{Fault, Geometry, IllegalMove, Move, Name, Position, Square, State};
use crate::support::Cpu;

/// Why an id plays nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadAction {
    #[error("action {id} is outside the action space, which runs from 0 to {}", size - 1)]
    Outside { id: i64, size: usize },
    #[error("action {id} ({name}) is illegal: {fault}")]
    Square { id: i64, name: Name, fault: Fault },
    #[error("action {id} is illegal: {why}")]
    Turn { id: i64, why: IllegalMove },
    #[error("action {id} is illegal: it names an amazon or a square that is not there")]
    Nowhere { id: i64 },
    #[error("one move takes {expected} action(s), not {given}")]
    Count { expected: usize, given: usize },
}

#[derive(Clone, Copy, Debug)]
pub enum ActionSpace {
    /// Three steps a turn, each naming a square.
    Phases(&'static Geometry),
    Turns(TurnIds),
}

impl ActionSpace {
    /// With room for the moves of either side of a position.
    pub fn new(position: &Position, whole_turns: bool) -> Self {
        let geometry = position.geometry();
        if whole_turns {
            Self::Turns(TurnIds::new(geometry, position.most_amazons()))
        } else {
            Self::Phases(geometry)
        }
    }

    pub fn actions_per_turn(&self) -> usize {
        if matches!(self, Self::Phases(_)) { 3 } else { 1 }
    }

    #[inline(always)]
    pub fn size(&self) -> usize {
        match self {
            Self::Phases(geometry) => geometry.area(),
            Self::Turns(ids) => ids.size(),
        }
    }

    #[inline(always)]
    pub fn contains(&self, id: i64) -> bool {
        (id as u64) < self.size() as u64
    }

    #[inline(always)]
    pub fn is_legal(&self, cpu: Cpu, state: &State, id: i64) -> bool {
        self.contains(id)
            && match self {
                Self::Phases(_) => state.legal().contains(Square::new(id as usize)),
                Self::Turns(ids) => ids.is_legal(cpu, state, id as usize),
            }
    }

    /// Plays an action that is known to be legal, and returns the move if that completes one.
    #[inline(always)]
    pub fn play_unchecked(&self, cpu: Cpu, state: &mut State, id: i64) -> Option<Move> {
        match self {
            Self::Phases(_) => state.choose_unchecked(cpu, Square::new(id as usize)),
            Self::Turns(ids) => {
                let mv = ids.decode(cpu, state.pieces().amazons(state.turn()), id as usize)?;
                state.play_unchecked(mv);
                Some(mv)
            }
        }
    }

    /// Plays an action, or leaves the state as it was and says why not.
    pub fn play(&self, state: &mut State, id: i64) -> Result<Option<Move>, BadAction> {
        if !self.contains(id) {
            return Err(BadAction::Outside { id, size: self.size() });
        }
        let position = state.position();
        match self {
            Self::Phases(geometry) => {
                let square = Square::new(id as usize);
                let name = geometry.name(square);
                state.choose(square).map_err(|fault| BadAction::Square { id, name, fault })
            }
            Self::Turns(ids) => {
                let mv = ids.decode(Cpu::PORTABLE, position.amazons(position.turn()), id as usize);
                let named = mv.ok_or(BadAction::Nowhere { id })?.named(position.geometry());
                let mv = position.check(named).map_err(|why| BadAction::Turn { id, why })?;
                state.play_unchecked(mv);
                Ok(Some(mv))
            }
        }
    }

    /// The actions that play a legal move from the start of a turn.
    pub fn encode(&self, position: &Position, mv: Move) -> Vec<usize> {
        match self {
            Self::Phases(_) => mv.squares().map(Square::index).into(),
            Self::Turns(ids) => {
                ids.encode(position.amazons(position.turn()), mv).into_iter().collect()
            }
        }
    }

    /// The legal move that some actions play from the start of a turn.
    pub fn decode(&self, position: &Position, ids: &[i64]) -> Result<Move, BadAction> {
        let expected = self.actions_per_turn();
        let miscount = BadAction::Count { expected, given: ids.len() };
        if ids.len() != expected {
            return Err(miscount);
        }
        let mut state = State::new(*position);
        ids.iter().try_fold(None, |_, &id| self.play(&mut state, id))?.ok_or(miscount)
    }
}
