//! A square by its number, and by its name.

use std::fmt;

/// `row * width + column`, with row 0 at the top. It means something only on a given board.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Square(u8);

impl Square {
    /// The most squares that a board can have.
    pub const LIMIT: usize = 128;

    #[inline(always)]
    pub const fn new(index: usize) -> Self {
        debug_assert!(index < Self::LIMIT);
        Self(index as u8)
    }

    /// Always below [`Square::LIMIT`], in a way that spares table look-ups their bounds check.
    #[inline(always)]
    pub const fn index(self) -> usize {
        self.0 as usize % Self::LIMIT
    }
}

/// A square as players name it, on any board: `a1` is file 0 and rank 0, at the bottom left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name {
    file: u8,
    rank: u8,
}

impl Name {
    /// The most files, and the most ranks, that a board can have.
    pub const LIMIT: usize = 16;

    pub fn new(file: usize, rank: usize) -> Option<Self> {
        (file.max(rank) < Self::LIMIT).then_some(Self { file: file as u8, rank: rank as u8 })
    }

    pub fn file(self) -> usize {
        self.file.into()
    }

    pub fn rank(self) -> usize {
        self.rank.into()
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", char::from(b'a' + self.file), self.rank + 1)
    }
}
