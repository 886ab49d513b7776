//! A position's hash, which is the same in every process and release.

use super::{Geometry, Move, Position, Square, Symmetry};
use crate::support::Rng;
use std::sync::OnceLock;

/// White's amazons, Black's, the second seats' and the arrows.
const KINDS: usize = 4;
const SECONDS: usize = 2;
const ARROWS: usize = 3;

/// The codes of one size of board and rule of winning.
#[derive(Debug)]
pub struct Zobrist {
    seats: [u64; 4],
    /// For each square and kind of piece, its code in eight images of the board, the upright one
    /// first. A board that is not square has each of its four twice.
    codes: Vec<[[u64; 8]; KINDS]>,
}

impl Zobrist {
    pub fn of(position: &Position) -> &'static Self {
        static BUILT: [OnceLock<Zobrist>; 2 * Geometry::SIZES] = [const { OnceLock::new() }; _];
        let (geometry, misere) = (position.geometry(), position.is_misere());
        BUILT[2 * geometry.number() + usize::from(misere)]
            .get_or_init(|| Self::new(geometry, misere))
    }

    fn new(geometry: &Geometry, misere: bool) -> Self {
        let game = [geometry.width(), geometry.height(), misere.into()];
        let mut rng = Rng::new(game.iter().fold(0, |all, &part| all << 8 | part as u64), 0);
        let seats = [(); 4].map(|()| rng.seed());
        let upright = [(); Square::LIMIT].map(|()| [(); KINDS].map(|()| rng.seed()));
        let symmetries: Vec<_> = Symmetry::all(geometry).collect();
        let images = |square, kind: usize| {
            std::array::from_fn(|n| {
                upright[symmetries[n % symmetries.len()].square(geometry, square).index()][kind]
            })
        };
        let of_square = |square| std::array::from_fn(|kind| images(square, kind));
        Self { seats, codes: geometry.all().into_iter().map(of_square).collect() }
    }

    pub fn key(&self, position: &Position) -> u64 {
        self.keys::<1>(position)[0]
    }

    /// The keys of the first `N` images, in the order of [`Symmetry::all`].
    #[inline]
    pub fn keys<const N: usize>(&self, position: &Position) -> [u64; N] {
        let (setup, mut keys) = (position.setup(), [self.seats[position.due().index()]; N]);
        let sets = [setup.amazons.0[0], setup.amazons.0[1], setup.seconds, setup.arrows];
        for (kind, set) in sets.into_iter().enumerate() {
            set.into_iter().for_each(|square| self.toggle(&mut keys, square, kind));
        }
        keys
    }

    /// From the `keys` of a position, those after a legal move.
    #[inline]
    pub fn after<const N: usize>(&self, keys: [u64; N], position: &Position, mv: Move) -> [u64; N] {
        let (due, next) = (position.due(), position.passed().due());
        let mut keys = keys.map(|key| key ^ self.seats[due.index()] ^ self.seats[next.index()]);
        let is_second = position.setup().seconds.contains(mv.origin);
        for square in [mv.origin, mv.destination] {
            self.toggle(&mut keys, square, position.turn() as usize);
            if is_second {
                self.toggle(&mut keys, square, SECONDS);
            }
        }
        self.toggle(&mut keys, mv.arrow, ARROWS);
        keys
    }

    #[inline(always)]
    fn toggle(&self, keys: &mut [u64], square: Square, kind: usize) {
        keys.iter_mut().zip(&self.codes[square.index()][kind]).for_each(|(key, code)| *key ^= code);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::testing::random_position;

    #[test]
    fn a_key_that_is_updated_is_that_of_the_new_position_in_every_image() {
        let mut rng = Rng::new(0, 0);
        for _ in 0..200 {
            let position = random_position(&mut rng, 60);
            let zobrist = Zobrist::of(&position);
            for mv in position.moves().step_by(7) {
                let keys = zobrist.after::<8>(zobrist.keys(&position), &position, mv);
                for (symmetry, key) in Symmetry::all(position.geometry()).zip(keys) {
                    assert_eq!(key, zobrist.key(&symmetry.position(&position.after(mv))));
                }
            }
        }
    }
}
