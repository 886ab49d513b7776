//! A whole turn, by square numbers and by square names.

use super::{Geometry, Name, Square};
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Move {
    pub origin: Square,
    pub destination: Square,
    pub arrow: Square,
}

impl Move {
    /// The squares in the order in which a turn picks them.
    #[inline(always)]
    pub fn squares(self) -> [Square; 3] {
        [self.origin, self.destination, self.arrow]
    }

    pub fn named(self, geometry: &Geometry) -> NamedMove {
        NamedMove(self.squares().map(|square| geometry.name(square)))
    }
}

impl From<[Square; 3]> for Move {
    #[inline(always)]
    fn from([origin, destination, arrow]: [Square; 3]) -> Self {
        Self { origin, destination, arrow }
    }
}

/// A move as players write it, which belongs to no board yet: origin, destination and arrow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NamedMove(pub [Name; 3]);

impl fmt::Display for NamedMove {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [origin, destination, arrow] = self.0;
        write!(f, "{origin}-{destination}/{arrow}")
    }
}
