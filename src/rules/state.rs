//! A turn in three phases: the amazon, its destination, the arrow.

use super::{Bitboard, Move, Position, Square};
use crate::support::{Cpu, Stream};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Phase {
    Pick,
    Move { origin: Square },
    Shoot { origin: Square, destination: Square },
}

impl Phase {
    #[inline(always)]
    pub fn index(self) -> usize {
        match self {
            Self::Pick => 0,
            Self::Move { .. } => 1,
            Self::Shoot { .. } => 2,
        }
    }

    /// The squares chosen so far in this turn.
    pub fn chosen(self) -> Vec<Square> {
        match self {
            Self::Pick => vec![],
            Self::Move { origin } => vec![origin],
            Self::Shoot { origin, destination } => vec![origin, destination],
        }
    }

    /// Both ends of the amazon's path, once it has moved.
    #[inline(always)]
    pub fn path(self) -> Bitboard {
        match self {
            Self::Shoot { origin, destination } => Bitboard::of(origin) | Bitboard::of(destination),
            _ => Bitboard::EMPTY,
        }
    }
}

/// A position and the part of the turn that has been chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct State {
    position: Position,
    legal: Bitboard,
    phase: Phase,
}

impl State {
    #[inline(always)]
    pub fn new(position: Position) -> Self {
        Self { position, legal: position.movable(), phase: Phase::Pick }
    }

    /// The position at the start of this turn. It changes only when the arrow lands.
    #[inline(always)]
    pub fn position(&self) -> &Position {
        &self.position
    }

    #[inline(always)]
    pub fn phase(&self) -> Phase {
        self.phase
    }

    /// The squares that may be chosen now. There are none only when the game is over.
    #[inline(always)]
    pub fn legal(&self) -> Bitboard {
        self.legal
    }

    /// Chooses a square that is known to be legal, and returns the move if that completes one.
    #[inline(always)]
    pub fn choose_unchecked(&mut self, cpu: Cpu, square: Square) -> Option<Move> {
        match self.phase {
            Phase::Pick => {
                self.phase = Phase::Move { origin: square };
                self.legal = self.position.destinations(cpu, square);
                None
            }
            Phase::Move { origin } => {
                self.phase = Phase::Shoot { origin, destination: square };
                self.legal = self.position.targets(cpu, origin, square);
                None
            }
            Phase::Shoot { origin, destination } => {
                let mv = Move { origin, destination, arrow: square };
                self.play_unchecked(mv);
                Some(mv)
            }
        }
    }

    /// Plays a whole turn that is known to be legal, whatever part of it was chosen.
    #[inline(always)]
    pub fn play_unchecked(&mut self, mv: Move) {
        self.position.play_unchecked(mv);
        self.phase = Phase::Pick;
        self.legal = self.position.movable();
    }

    /// Leaves nothing to choose, for a game that ends although moves remain.
    #[inline(always)]
    pub fn close(&mut self) {
        self.legal = Bitboard::EMPTY;
    }

    /// A move drawn uniformly in each of the three phases, at the start of a turn.
    #[inline(always)]
    pub fn random_move(&self, cpu: Cpu, stream: &mut Stream) -> Option<Move> {
        debug_assert_eq!(self.phase, Phase::Pick);
        let origin = self.legal.choose(stream)?;
        let destination = self.position.destinations(cpu, origin).choose(stream)?;
        let arrow = self.position.targets(cpu, origin, destination).choose(stream)?;
        Some(Move { origin, destination, arrow })
    }
}
