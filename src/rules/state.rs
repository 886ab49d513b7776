//! A turn in three phases: the amazon, its destination, the arrow.

use super::{Bitboard, Color, Move, Position, Seat, Square};
use crate::support::{Cpu, Rng};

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
}

/// A position and the part of the turn that has been chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct State {
    pieces: Position,
    legal: Bitboard,
    phase: Phase,
    seat: Seat,
}

impl State {
    #[inline(always)]
    pub fn new(position: Position) -> Self {
        let legal = position.movable();
        Self { pieces: position, legal, phase: Phase::Pick, seat: position.seat_with(legal) }
    }

    /// The board as an onlooker sees it: an amazon that has yet to shoot is on its new square.
    #[inline(always)]
    pub fn pieces(&self) -> &Position {
        &self.pieces
    }

    /// The position at the start of this turn.
    #[inline(always)]
    pub fn position(&self) -> Position {
        let mut position = self.pieces;
        if let Phase::Shoot { origin, destination } = self.phase {
            position.slide(Bitboard::of(origin) | Bitboard::of(destination));
        }
        position
    }

    #[inline(always)]
    pub fn turn(&self) -> Color {
        self.pieces.turn()
    }

    #[inline(always)]
    pub fn phase(&self) -> Phase {
        self.phase
    }

    /// The seat that acts in this turn.
    #[inline(always)]
    pub fn seat(&self) -> Seat {
        self.seat
    }

    /// The squares that may be chosen now. There are none only when the game is over.
    #[inline(always)]
    pub fn legal(&self) -> Bitboard {
        self.legal
    }

    /// The square to choose, if there is only one.
    #[inline(always)]
    pub fn forced(&self) -> Option<Square> {
        self.legal.first().filter(|_| self.legal.len() == 1)
    }

    /// Chooses a square that is known to be legal, and returns the move if that completes one.
    #[inline(always)]
    pub fn choose_unchecked(&mut self, cpu: Cpu, square: Square) -> Option<Move> {
        match self.phase {
            Phase::Pick => self.phase = Phase::Move { origin: square },
            Phase::Move { origin } => {
                self.phase = Phase::Shoot { origin, destination: square };
                self.pieces.slide(Bitboard::of(origin) | Bitboard::of(square));
            }
            Phase::Shoot { origin, destination } => {
                self.pieces.shoot(square);
                self.begin_turn();
                return Some(Move { origin, destination, arrow: square });
            }
        }
        self.legal = self.pieces.destinations(cpu, square);
        None
    }

    /// Plays a move that is known to be legal, at the start of a turn.
    #[inline(always)]
    pub fn play_unchecked(&mut self, mv: Move) {
        debug_assert_eq!(self.phase, Phase::Pick);
        self.pieces.play_unchecked(mv);
        self.begin_turn();
    }

    #[inline(always)]
    fn begin_turn(&mut self) {
        self.phase = Phase::Pick;
        self.legal = self.pieces.movable();
        self.seat = self.pieces.seat_with(self.legal);
    }

    /// Leaves nothing to choose, for a game that ends although moves remain.
    #[inline(always)]
    pub fn close(&mut self) {
        self.legal = Bitboard::EMPTY;
    }

    /// A move drawn uniformly in each of the three phases, at the start of a turn.
    #[inline(always)]
    pub fn random_move(&self, cpu: Cpu, rng: &mut Rng) -> Option<Move> {
        debug_assert_eq!(self.phase, Phase::Pick);
        let origin = self.legal.choose(cpu, rng)?;
        let destination = self.pieces.destinations(cpu, origin).choose(cpu, rng)?;
        let arrow = self.pieces.targets(cpu, origin, destination).choose(cpu, rng)?;
        Some(Move { origin, destination, arrow })
    }
}
