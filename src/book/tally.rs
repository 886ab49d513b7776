//! Counting the moves that were played in one position.

use super::images::Images;
use crate::rules::{Color, Move, Square, Symmetry};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;

/// One game in one position.
#[derive(Clone, Copy, Debug)]
pub(super) struct Visit {
    pub key: u64,
    pub game: u32,
    /// What it played next, in the canonical image, which `symmetry` gives.
    pub mv: Move,
    pub symmetry: Symmetry,
}

impl Visit {
    /// Where the game or the book ends. An `Option` would make a visit half as large again.
    pub const NO_MOVE: Move = {
        let square = Square::new(0);
        Move { origin: square, destination: square, arrow: square }
    };
}

/// A move, and how the games with it ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Row {
    pub mv: Move,
    /// White's wins, Black's, and the undecided games.
    pub results: [u32; 3],
}

impl Row {
    pub fn games(&self) -> u32 {
        self.results.iter().sum()
    }
}

/// A row in the canonical image.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tally {
    row: Row,
    /// Its games, by the symmetry that led from each.
    by_symmetry: [u32; 8],
}

impl Tally {
    /// The commonest first, and otherwise in the order of the visits.
    pub fn all(visits: &[Visit], winners: &[Option<Color>]) -> Vec<Self> {
        let (mut tallies, mut places) = (Vec::new(), FxHashMap::default());
        for &Visit { game, mv, symmetry, .. } in visits.iter().filter(|v| v.mv != Visit::NO_MOVE) {
            let place = *places.entry(mv).or_insert_with(|| {
                tallies.push(Self { row: Row { mv, results: [0; 3] }, by_symmetry: [0; 8] });
                tallies.len() - 1
            });
            let result = winners[game as usize].map_or(2, |winner| winner as usize);
            tallies[place].row.results[result] += 1;
            tallies[place].by_symmetry[symmetry.index()] += 1;
        }
        tallies.sort_by_key(|tally| Reverse(tally.row.games()));
        tallies
    }

    /// Of the moves that a board's own symmetry makes equal, it names the one played most there.
    pub fn on(&self, images: &Images) -> Row {
        let played = |symmetry: &Symmetry| Reverse(self.by_symmetry[symmetry.index()]);
        let symmetry = images.to_canonical().min_by_key(played).expect("an image is canonical");
        Row { mv: symmetry.inverse().mv(images.position.geometry(), self.row.mv), ..self.row }
    }
}
