//! One key for a position and its mirrored and rotated images, and one form for a move in them.

use crate::rules::{Move, Position, Symmetry, Zobrist};

/// A position with the keys of its images. The image with the least key is the *canonical* one.
#[derive(Clone, Copy)]
pub(super) struct Images {
    pub position: Position,
    zobrist: &'static Zobrist,
    keys: [u64; 8],
    /// How many of those count. With one, no two boards meet by symmetry.
    count: usize,
}

impl Images {
    pub fn of(position: &Position, symmetric: bool) -> Self {
        let zobrist = Zobrist::of(position);
        let count = if symmetric { Symmetry::all(position.geometry()).len() } else { 1 };
        Self { position: *position, zobrist, keys: zobrist.keys(position), count }
    }

    pub fn play(&mut self, mv: Move) {
        self.keys = self.zobrist.after(self.keys, &self.position, mv);
        self.position.play_unchecked(mv);
    }

    pub fn key(&self) -> u64 {
        self.keys[..self.count].iter().copied().fold(u64::MAX, u64::min)
    }

    /// The symmetries that give the canonical image. A board that is itself symmetric has several.
    pub fn to_canonical(self) -> impl Iterator<Item = Symmetry> + Clone {
        let (key, all) = (self.key(), Symmetry::all(self.position.geometry()));
        all.zip(self.keys).take(self.count).filter(move |one| one.1 == key).map(|one| one.0)
    }

    /// The least of the moves that this one becomes in the canonical image, and by which symmetry.
    pub fn canonical_move(&self, mv: Move) -> (Move, Symmetry) {
        let image = |symmetry: Symmetry| (symmetry.mv(self.position.geometry(), mv), symmetry);
        let least = self.to_canonical().map(image).min_by_key(|(mv, _)| mv.squares());
        least.expect("some image has the least key")
    }
}
