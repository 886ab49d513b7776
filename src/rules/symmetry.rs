//! The reflections and rotations of a board.

use super::{Bitboard, ByColor, Geometry, Move, Position, Setup, Square};

/// Bit 0 mirrors left and right, bit 1 mirrors top and bottom, and bit 2 then swaps rows with
/// columns, which only a square board allows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Symmetry(u8);

impl Symmetry {
    /// The eight symmetries of a square board or the four of any other, the identity first.
    pub fn all(geometry: &Geometry) -> impl ExactSizeIterator<Item = Self> + Clone + use<> {
        (0..if geometry.width() == geometry.height() { 8 } else { 4 }).map(Self)
    }

    /// Its place in [`Symmetry::all`].
    pub fn index(self) -> usize {
        self.0.into()
    }

    /// Only the two quarter turns do not undo themselves.
    pub fn inverse(self) -> Self {
        Self(if matches!(self.0, 5 | 6) { self.0 ^ 3 } else { self.0 })
    }

    pub fn square(self, geometry: &Geometry, square: Square) -> Square {
        let (mut row, mut column) = geometry.place(square);
        if self.0 & 1 != 0 {
            column = geometry.width() - 1 - column;
        }
        if self.0 & 2 != 0 {
            row = geometry.height() - 1 - row;
        }
        if self.0 & 4 != 0 {
            (row, column) = (column, row);
        }
        Square::new(row * geometry.width() + column)
    }

    pub fn set(self, geometry: &Geometry, set: Bitboard) -> Bitboard {
        set.into_iter().map(|square| self.square(geometry, square)).collect()
    }

    pub fn mv(self, geometry: &Geometry, mv: Move) -> Move {
        mv.squares().map(|square| self.square(geometry, square)).into()
    }

    pub fn position(self, position: &Position) -> Position {
        let setup = position.setup();
        let set = |set| self.set(setup.geometry, set);
        Position::new(Setup {
            amazons: ByColor(setup.amazons.0.map(set)),
            arrows: set(setup.arrows),
            seconds: set(setup.seconds),
            ..setup
        })
        .expect("the image of a valid position is valid")
    }
}

/// A symmetry of one size of board as lookup tables, for when it is applied often.
#[derive(Debug)]
pub struct SymmetryTable {
    squares: [Square; Square::LIMIT],
    /// For each four squares in order, the image of each set of them.
    nibbles: Vec<[Bitboard; 16]>,
}

impl SymmetryTable {
    /// In the order of [`Symmetry::all`].
    pub fn all(geometry: &'static Geometry) -> impl Iterator<Item = Self> {
        Symmetry::all(geometry).map(|symmetry| {
            let image = |bits: u128| symmetry.set(geometry, Bitboard(bits) & geometry.all());
            let nibble = |shift| std::array::from_fn(|bits| image((bits as u128) << shift));
            Self {
                squares: std::array::from_fn(|index| image(1 << index).first().unwrap_or_default()),
                nibbles: (0..geometry.area()).step_by(4).map(nibble).collect(),
            }
        })
    }

    #[inline(always)]
    pub fn square(&self, square: Square) -> Square {
        self.squares[square.index()]
    }

    #[inline(always)]
    pub fn set(&self, set: Bitboard) -> Bitboard {
        let bytes = set.0.to_le_bytes();
        let image = |(at, images): (usize, &[Bitboard; 16])| {
            images[usize::from(bytes[at / 2 % 16] >> (4 * (at % 2)) & 15)]
        };
        self.nibbles.iter().enumerate().map(image).fold(Bitboard::EMPTY, |all, part| all | part)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::testing::random_position;
    use crate::support::Rng;
    use std::collections::HashSet;

    #[test]
    fn the_image_of_a_position_has_the_images_of_its_moves() {
        let mut rng = Rng::new(0, 0);
        for _ in 0..200 {
            let position = random_position(&mut rng, 40);
            let geometry = position.geometry();
            for symmetry in Symmetry::all(geometry) {
                let images: HashSet<_> =
                    position.moves().map(|m| symmetry.mv(geometry, m)).collect();
                assert_eq!(images, symmetry.position(&position).moves().collect());
            }
        }
    }
}
