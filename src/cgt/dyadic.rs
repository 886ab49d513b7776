//! Fractions whose denominator is a power of two.

use crate::rules::Color;
use std::ops::{Add, Neg, Sub};

/// A multiple of 2⁻⁶⁴.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Dyadic(pub i128);

impl Dyadic {
    pub const ZERO: Self = Self(0);
    pub const ONE: Self = Self(1 << 64);
    /// The bits that a value's numbers may have on each side of the point. The rest is room for
    /// sums and halves.
    pub const BITS: u32 = 48;

    pub fn whole(number: i64) -> Self {
        Self(i128::from(number) << 64)
    }

    /// `None` unless it is dyadic and [`Dyadic::fits`].
    pub fn fraction(numerator: i64, denominator: i64) -> Option<Self> {
        let (scaled, denominator) = (Self::whole(numerator).0, i128::from(denominator));
        (denominator > 0 && scaled % denominator == 0)
            .then(|| Self(scaled / denominator))
            .filter(|number| number.fits())
    }

    pub fn fits(self) -> bool {
        self.0.unsigned_abs() <= 1 << (64 + Self::BITS) && self.exponent() <= Self::BITS
    }

    /// Of its denominator, in lowest terms.
    pub fn exponent(self) -> u32 {
        64_u32.saturating_sub(self.0.trailing_zeros())
    }

    /// One over its denominator.
    pub fn grain(self) -> Self {
        Self(Self::ONE.0 >> self.exponent())
    }

    pub fn floor(self) -> i64 {
        (self.0 >> 64) as i64
    }

    pub fn approximate(self) -> f32 {
        (self.0 >> 48) as i64 as f32 / 65_536.0
    }

    /// As that side counts it.
    pub fn seen_by(self, side: Color) -> Self {
        if side == Color::White { self } else { -self }
    }

    /// Where a side can move this number to, in its canonical form.
    pub fn option(self, side: Color) -> Option<Self> {
        let movable = self.exponent() > 0 || self.seen_by(side) > Self::ZERO;
        movable.then(|| self - self.grain().seen_by(side))
    }

    /// The simplest from `low` to `high`, both included. Either may be missing.
    pub fn simplest(low: Option<Self>, high: Option<Self>) -> Option<Self> {
        match (low, high) {
            (Some(low), _) if low > Self::ZERO => (0..=64)
                .rev()
                .map(|bits| Self(-(-low.0 >> bits << bits)))
                .find(|&number| high.is_none_or(|high| number <= high)),
            (_, Some(high)) if high < Self::ZERO => {
                Self::simplest(Some(-high), low.map(Neg::neg)).map(Neg::neg)
            }
            _ => Some(Self::ZERO),
        }
    }
}

impl Add for Dyadic {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl Sub for Dyadic {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

impl Neg for Dyadic {
    type Output = Self;

    fn neg(self) -> Self {
        Self(-self.0)
    }
}
