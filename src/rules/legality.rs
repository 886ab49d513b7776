//! Checking a move, and saying why it is illegal.

use super::{Color, Geometry, Move, Name, NamedMove, Phase, Position, Seat, Square, State};
use crate::support::Cpu;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece {
    Amazon,
    Arrow,
}

impl fmt::Display for Piece {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(if *self == Self::Amazon { "amazon" } else { "arrow" })
    }
}

/// Why a square cannot be chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("the game is over")]
    GameOver,
    #[error("{0} is off the {1:?} board")]
    OffBoard(Name, &'static Geometry),
    #[error("there is no amazon on {0}")]
    NoAmazon(Name),
    #[error("the amazon on {0} is {owner}'s, and it is {1}'s turn", owner = !*.1)]
    Opponents(Name, Color),
    #[error("the amazon on {0} belongs to {owner}, and it is {1}'s turn", owner = .1.partner())]
    Partners(Name, Seat),
    #[error("the amazon on {0} cannot move")]
    Stuck(Name),
    #[error("the {0} must travel at least one square")]
    Still(Piece),
    #[error("the {0} cannot go from {1} to {2}, which share no row, column or diagonal")]
    Crooked(Piece, Name, Name),
    #[error("the {obstacle} on {on} blocks the {traveller}")]
    Blocked { traveller: Piece, obstacle: Piece, on: Name },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{mv}: {fault}")]
pub struct IllegalMove {
    pub mv: NamedMove,
    pub fault: Fault,
}

impl NamedMove {
    #[inline]
    pub fn locate(self, geometry: &'static Geometry) -> Result<Move, Fault> {
        let [origin, destination, arrow] =
            self.0.map(|name| geometry.find(name).ok_or(Fault::OffBoard(name, geometry)));
        Ok(Move { origin: origin?, destination: destination?, arrow: arrow? })
    }
}

impl State {
    /// Chooses a square of the board, or leaves the state as it was and says why not.
    #[inline]
    pub fn choose(&mut self, square: Square) -> Result<Option<Move>, Fault> {
        if !self.legal().contains(square) {
            return Err(self.fault(square));
        }
        Ok(self.choose_unchecked(Cpu::current(), square))
    }

    #[cold]
    fn fault(&self, square: Square) -> Fault {
        let position = self.position();
        match self.phase() {
            _ if self.legal().is_empty() => Fault::GameOver,
            Phase::Pick => position.fault_in_pick(square),
            Phase::Move { origin } => position.fault_in_path(Piece::Amazon, origin, origin, square),
            Phase::Shoot { origin, destination } => {
                position.fault_in_path(Piece::Arrow, origin, destination, square)
            }
        }
    }
}

impl Position {
    /// The move on this board, if it is legal.
    #[inline]
    pub fn check(&self, named: NamedMove) -> Result<Move, IllegalMove> {
        let illegal = |fault| IllegalMove { mv: named, fault };
        let mv = named.locate(self.geometry()).map_err(illegal)?;
        let mut state = State::new(*self);
        for square in mv.squares() {
            state.choose(square).map_err(illegal)?;
        }
        Ok(mv)
    }

    fn fault_in_pick(&self, square: Square) -> Fault {
        let name = self.geometry().name(square);
        if self.amazons(!self.turn()).contains(square) {
            Fault::Opponents(name, self.turn())
        } else if !self.amazons(self.turn()).contains(square) {
            Fault::NoAmazon(name)
        } else if !self.amazons_of(self.seat()).contains(square) {
            Fault::Partners(name, self.seat())
        } else {
            Fault::Stuck(name)
        }
    }

    fn fault_in_path(&self, traveller: Piece, left: Square, from: Square, to: Square) -> Fault {
        let geometry = self.geometry();
        if from == to {
            return Fault::Still(traveller);
        }
        let Some(line) = geometry.line_between(from, to) else {
            return Fault::Crooked(traveller, geometry.name(from), geometry.name(to));
        };
        let way = if to > from { 1 } else { -1 };
        let on = (1..)
            .map_while(|steps| geometry.along(from, line, way * steps))
            .find(|&square| square != left && !self.empty().contains(square))
            .unwrap_or(to);
        let obstacle = if self.arrows().contains(on) { Piece::Arrow } else { Piece::Amazon };
        Fault::Blocked { traveller, obstacle, on: geometry.name(on) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::testing::random_position;
    use crate::support::Rng;
    use std::collections::HashSet;

    #[test]
    fn the_check_accepts_exactly_the_generated_moves() {
        let mut rng = Rng::new(0, 0);
        for _ in 0..200 {
            let position = random_position(&mut rng, 20);
            let generated: HashSet<_> = position.moves().collect();
            assert_eq!(generated.len() as u32, position.count_moves(Cpu::current()));
            let all = position.geometry().all();
            for origin in all {
                for (destination, arrow) in
                    all.into_iter().flat_map(|d| all.into_iter().map(move |a| (d, a)))
                {
                    let mv = Move { origin, destination, arrow };
                    let checked = position.check(mv.named(position.geometry()));
                    assert_eq!(checked.is_ok(), generated.contains(&mv), "{position:?} {mv:?}");
                }
            }
        }
    }
}
