//! Zobrist hashes, which are the same in every process.

use super::Positions;
use crate::rules::{Position, Square, Symmetry};
use crate::support::{Interrupted, Rng, Watch};

/// White's amazons, Black's, the second seats' and the arrows.
const KINDS: usize = 4;

impl Positions {
    /// With `symmetric`, each key is the least of those of the position's images.
    pub fn keys(
        &self,
        symmetric: bool,
        keys: &mut [u64],
        threads: usize,
        watch: Watch,
    ) -> Result<(), Interrupted> {
        let geometry = self.like.geometry();
        let game = [geometry.width(), geometry.height(), self.like.is_misere().into()];
        let mut rng = Rng::new(game.iter().fold(0, |all, &part| all << 8 | part as u64), 0);
        let seats = [(); 4].map(|()| rng.seed());
        let codes = [(); Square::LIMIT].map(|()| [(); KINDS].map(|()| rng.seed()));
        // Each piece has a code in each of eight images, some of which may repeat.
        let symmetries: Vec<_> =
            Symmetry::all(geometry).take(if symmetric { 8 } else { 1 }).collect();
        let images = |square, kind: usize| -> [u64; 8] {
            std::array::from_fn(|n| {
                codes[symmetries[n % symmetries.len()].square(geometry, square).index()][kind]
            })
        };
        let table: Vec<_> = geometry
            .all()
            .into_iter()
            .map(|square| [0, 1, 2, 3].map(|kind| images(square, kind)))
            .collect();
        let key = |position: Position| {
            let (setup, mut keys) = (position.setup(), [seats[position.due().index()]; 8]);
            let sets = [setup.amazons.0[0], setup.amazons.0[1], setup.seconds, setup.arrows];
            for (kind, set) in sets.into_iter().enumerate() {
                for square in set {
                    keys.iter_mut()
                        .zip(table[square.index()][kind])
                        .for_each(|(key, code)| *key ^= code);
                }
            }
            keys.into_iter().fold(u64::MAX, u64::min)
        };
        self.fill(keys, 1, threads, watch, |positions, keys| {
            keys.iter_mut().zip(positions).for_each(|(cell, &position)| *cell = key(position));
        })
    }
}
