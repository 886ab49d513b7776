//! A loose description of a position.

use super::{Bitboard, ByColor, Color, Geometry, InvalidPosition, Seat};

/// What to change about a setup. `None` keeps what it says.
#[derive(Clone, Copy, Debug, Default)]
pub struct Variant {
    pub misere: Option<bool>,
    pub teams: Option<bool>,
    pub first: Option<Color>,
}

/// Pieces on a board, unchecked. `Position::new` checks them.
#[derive(Clone, Copy, Debug)]
pub struct Setup {
    pub geometry: &'static Geometry,
    pub amazons: ByColor<Bitboard>,
    pub arrows: Bitboard,
    /// The amazons of both second seats. A game has teams if there are any.
    pub seconds: Bitboard,
    pub due: Seat,
    pub misere: bool,
}

impl Setup {
    /// A board with nothing on it, and White to move.
    pub fn empty(geometry: &'static Geometry) -> Self {
        Self {
            geometry,
            amazons: ByColor::default(),
            arrows: Bitboard::EMPTY,
            seconds: Bitboard::EMPTY,
            due: Seat::first(Color::White),
            misere: false,
        }
    }

    pub(super) fn vary(mut self, variant: Variant) -> Result<Self, InvalidPosition> {
        self.misere = variant.misere.unwrap_or(self.misere);
        match variant.teams {
            Some(true) if self.seconds.is_empty() => self.seat_partners()?,
            Some(false) => {
                self.seconds = Bitboard::EMPTY;
                self.due = Seat::first(self.due.color());
            }
            _ => {}
        }
        if let Some(first) = variant.first.filter(|&first| first != self.due.color()) {
            self.due = Seat::first(first);
        }
        Ok(self)
    }

    /// Gives each side's second seat the right half of its amazons, the smaller if they are odd.
    fn seat_partners(&mut self) -> Result<(), InvalidPosition> {
        for color in Color::BOTH {
            let mut amazons: Vec<_> = self.amazons[color].into_iter().collect();
            if amazons.len() < 2 {
                return Err(InvalidPosition::EmptySeat(Seat::first(color).partner()));
            }
            amazons.sort_by_key(|&square| self.geometry.name(square));
            self.seconds |= amazons.drain(amazons.len().div_ceil(2)..).collect();
        }
        Ok(())
    }
}
