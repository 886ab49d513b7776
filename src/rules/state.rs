//! A turn in three phases: the amazon, its destination, the arrow.

use super::{Bitboard, Color, Move, Position, Seat, Square, StateSets, StateTurn};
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

    /// From the parts of a state with the size and variant of `like`.
    #[inline(always)]
    pub fn join(like: &Position, sets: StateSets, turn: StateTurn, seconds: Bitboard) -> Self {
        let StateTurn { origin, destination, .. } = turn;
        let phase = match turn.phase {
            0 => Phase::Pick,
            1 => Phase::Move { origin },
            _ => Phase::Shoot { origin, destination },
        };
        let pieces = like.with_sets([sets.ours, sets.theirs, sets.empty, seconds], turn.due);
        Self { pieces, legal: sets.legal, phase, seat: turn.seat }
    }

    /// Its parts. The last holds the amazons of the second seats.
    pub fn split(&self) -> (StateSets, StateTurn, Bitboard) {
        let (none, square, seat) = (Bitboard::EMPTY, Square::default(), self.seat);
        let mut sets = StateSets { ours: none, theirs: none, empty: none, legal: none };
        let mut turn = StateTurn { phase: 0, origin: square, destination: square, due: seat, seat };
        let seconds = self.store(&mut sets, &mut turn);
        (sets, turn, seconds)
    }

    /// [`State::split`], in place.
    #[inline(always)]
    pub fn store(&self, sets: &mut StateSets, turn: &mut StateTurn) -> Bitboard {
        let [ours, theirs, empty, seconds] = self.pieces.sets();
        *sets = StateSets { ours, theirs, empty, legal: self.legal };
        (turn.phase, turn.due, turn.seat) =
            (self.phase.index() as u8, self.pieces.due(), self.seat);
        match self.phase {
            Phase::Pick => {}
            Phase::Move { origin } => turn.origin = origin,
            Phase::Shoot { origin, destination } => {
                (turn.origin, turn.destination) = (origin, destination)
            }
        }
        seconds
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
