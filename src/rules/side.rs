//! Who plays: the two colours, and the seats of a team game.

use serde::{Deserialize, Serialize};
use std::fmt;
use std::ops::{Index, IndexMut, Not};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Color {
    White,
    Black,
}

impl Color {
    pub const BOTH: [Self; 2] = [Self::White, Self::Black];

    /// +1 if `other` is this colour, and −1 if not.
    #[inline(always)]
    pub fn sign(self, other: Self) -> i8 {
        if self == other { 1 } else { -1 }
    }
}

impl Not for Color {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        match self {
            Self::White => Self::Black,
            Self::Black => Self::White,
        }
    }
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

/// One value for each colour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ByColor<T>(pub [T; 2]);

impl<T> ByColor<T> {
    #[inline(always)]
    pub fn from_fn(mut value: impl FnMut(Color) -> T) -> Self {
        Self([value(Color::White), value(Color::Black)])
    }
}

impl<T> Index<Color> for ByColor<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, color: Color) -> &T {
        &self.0[color as usize]
    }
}

impl<T> IndexMut<Color> for ByColor<T> {
    #[inline(always)]
    fn index_mut(&mut self, color: Color) -> &mut T {
        &mut self.0[color as usize]
    }
}

/// A place in the rotation: White 1, Black 1, White 2, Black 2. Without teams only the first two
/// are used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Seat(u8);

impl Seat {
    #[inline(always)]
    pub fn first(color: Color) -> Self {
        Self(color as u8)
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0.into()
    }

    #[inline(always)]
    pub fn color(self) -> Color {
        if self.0 & 1 == 0 { Color::White } else { Color::Black }
    }

    #[inline(always)]
    pub fn is_second(self) -> bool {
        self.0 >= 2
    }

    #[inline(always)]
    pub fn partner(self) -> Self {
        Self(self.0 ^ 2)
    }

    #[inline(always)]
    pub fn next(self, teams: bool) -> Self {
        Self((self.0 + 1) & if teams { 3 } else { 1 })
    }
}

impl fmt::Display for Seat {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.color(), self.0 / 2 + 1)
    }
}
