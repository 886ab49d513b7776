//! Sums that are kept as their parts. Who wins one is found far sooner than its canonical form.

use super::{Dyadic, Halt, Id, Store};
use crate::rules::Color;
use crate::support::{Meter, fingerprint};

#[derive(Clone, Debug, Default)]
pub struct Sum {
    /// Those that are not numbers.
    parts: Vec<Id>,
    number: Dyadic,
    /// Of the whole. Its stops lie within `heat` of it, and each on its own side.
    mean: Dyadic,
    /// The highest temperature of a part.
    heat: Dyadic,
}

impl Sum {
    /// How many are not numbers.
    pub fn parts(&self) -> usize {
        self.parts.len()
    }

    fn is_number(&self) -> bool {
        self.parts.is_empty()
    }

    pub fn mean(&self) -> Dyadic {
        self.mean
    }

    pub fn add_number(&mut self, number: Dyadic) {
        (self.number, self.mean) = (self.number + number, self.mean + number);
    }

    pub fn add(&mut self, id: Id, store: &mut Store) -> Result<(), Halt> {
        if let Some(number) = store.as_number(id) {
            self.add_number(number);
        } else {
            let part = store.thermograph(id)?;
            (self.mean, self.heat) = (self.mean + part.mean, self.heat.max(part.temperature));
            self.parts.push(id);
        }
        Ok(())
    }

    /// A whole number of moves that it is at least worth to a side.
    pub fn at_least(&self, side: Color) -> i32 {
        let infinitesimal = Dyadic((!self.is_number()).into());
        (self.mean.seen_by(side) - self.heat - infinitesimal).floor() as i32
    }

    /// The same in every store, whatever the order of the parts.
    pub fn fingerprint(&self, store: &Store) -> u128 {
        let parts = self.parts.iter().map(|&id| store.node(id).fingerprint);
        parts.fold(self.number.0 as u128, u128::wrapping_add)
    }

    /// What a side's moves lead to. A move in the number is never better than all the others.
    pub fn options(&self, side: Color, store: &mut Store) -> Result<Vec<Self>, Halt> {
        let mut options = Vec::new();
        if let Some(number) = self.number.option(side).filter(|_| self.is_number()) {
            options.push(Self { number, mean: number, ..Self::default() });
        }
        for (moved, &part) in self.parts.iter().enumerate() {
            let mut rest = Self { number: self.number, mean: self.number, ..Self::default() };
            for (_, &id) in self.parts.iter().enumerate().filter(|&(index, _)| index != moved) {
                rest.add(id, store)?;
            }
            for index in 0..store.options(part, side).len() {
                let mut option = rest.clone();
                option.add(store.options(part, side)[index], store)?;
                options.push(option);
            }
        }
        Ok(options)
    }

    /// Whether a side wins if it moves first. It tries the moves that gain most first.
    pub fn wins(&self, side: Color, store: &mut Store, meter: &mut Meter) -> Result<bool, Halt> {
        let mean = self.mean.seen_by(side);
        if mean > Dyadic::ZERO || self.is_number() || mean + self.heat < Dyadic::ZERO {
            return Ok(mean > Dyadic::ZERO);
        }
        let key = fingerprint([self.fingerprint(store), side as u128]);
        if let Some(wins) = store.winners.get(&key) {
            return Ok(wins);
        }
        let mut options = self.options(side, store)?;
        meter.charge(options.len())?;
        options.sort_by_key(|option| -option.mean.seen_by(side));
        for option in options {
            if !option.wins(!side, store, meter)? {
                return Ok(store.winners.keep(key, true));
            }
        }
        Ok(store.winners.keep(key, false))
    }
}
