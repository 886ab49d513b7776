//! The group of values, and its partial order.

use super::store::{Options, Simple};
use super::{Halt, Id, Store};
use crate::rules::ByColor;
use crate::rules::Color::{self, Black, White};
use crate::support::Meter;

/// Whether one value is at most another, if their stops tell.
pub(super) fn by_stops<T: Ord>(low: &ByColor<T>, high: &ByColor<T>) -> Option<bool> {
    if low[White] > high[White] || low[Black] > high[Black] {
        Some(false)
    } else {
        (low[White] < high[Black]).then_some(true)
    }
}

impl Store {
    pub fn at_most(&mut self, low: Id, high: Id, meter: &mut Meter) -> Result<bool, Halt> {
        let (a, b) = (self.node(low), self.node(high));
        if let Some(answer) = (low == high).then_some(true).or(by_stops(&a.stops, &b.stops)) {
            return Ok(answer);
        }
        if let (Some(a), Some(b)) = (a.simple, b.simple) {
            // One up is confused with star, and two beat every nimber.
            return Ok(b.ups - a.ups > i32::from(a.star ^ b.star == 1));
        }
        if let Some(answer) = self.order.get(&[low, high]) {
            return Ok(answer);
        }
        meter.charge(1)?;
        let refuted = self.any_option(low, White, |store, id| store.at_most(high, id, meter))?
            || self.any_option(high, Black, |store, id| store.at_most(id, low, meter))?;
        Ok(self.order.keep([low, high], !refuted))
    }

    /// Whether a side likes `this` at least as much as `that`.
    pub(super) fn prefers(
        &mut self,
        side: Color,
        [this, that]: [Id; 2],
        meter: &mut Meter,
    ) -> Result<bool, Halt> {
        let (low, high) = if side == White { (that, this) } else { (this, that) };
        self.at_most(low, high, meter)
    }

    pub fn add(&mut self, g: Id, h: Id, meter: &mut Meter) -> Result<Id, Halt> {
        if let (Some(a), Some(b)) = (self.node(g).simple, self.node(h).simple) {
            let (number, ups, star) = (a.number + b.number, a.ups + b.ups, a.star ^ b.star);
            return self.simple(Simple { number, ups, star });
        }
        let key = [g.min(h), g.max(h)];
        if let Some(sum) = self.sums.get(&key) {
            return Ok(sum);
        }
        meter.charge(1)?;
        let mut options = Options::default();
        for (side, (moved, other)) in
            Color::BOTH.into_iter().flat_map(|s| [(s, (g, h)), (s, (h, g))])
        {
            for index in 0..self.options(moved, side).len() {
                options[side].push(self.add(self.options(moved, side)[index], other, meter)?);
            }
        }
        // A number only shifts a form, which stays canonical.
        let shifted = self.as_number(g).or(self.as_number(h)).is_some();
        let sum = if shifted { self.intern(options) } else { self.canonical(options, meter) }?;
        Ok(self.sums.keep(key, sum))
    }

    pub fn negate(&mut self, g: Id) -> Result<Id, Halt> {
        if let Some(Simple { number, ups, star }) = self.node(g).simple {
            return self.simple(Simple { number: -number, ups: -ups, star });
        }
        if let Some(negative) = self.negatives.get(&g) {
            return Ok(negative);
        }
        let mut options = Options::default();
        for side in Color::BOTH {
            for index in 0..self.options(g, side).len() {
                options[!side].push(self.negate(self.options(g, side)[index])?);
            }
        }
        let negative = self.intern(options)?;
        Ok(self.negatives.keep(g, negative))
    }
}
