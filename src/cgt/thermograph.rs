//! How a value's stops close in on its mean as each move is taxed more.

use super::{Dyadic, Halt, Id, Store, Thermograph};
use crate::rules::{ByColor, Color};
use std::sync::Arc;

/// Straight between its corners, and with `slope` beyond the last. Every slope is −1, 0 or 1.
struct Line {
    corners: Vec<(Dyadic, Dyadic)>,
    slope: i128,
}

impl Line {
    fn at(&self, tax: Dyadic) -> Dyadic {
        let next = self.corners.partition_point(|corner| corner.0 <= tax);
        let (from, stop) = self.corners[next - 1];
        let slope = self.corners.get(next).map_or(self.slope, |end| (end.1 - stop).0.signum());
        stop + Dyadic(slope * (tax - from).0)
    }

    /// The taxes at which either line bends, in order.
    fn bends(&self, other: &Self) -> Vec<Dyadic> {
        let mut taxes: Vec<_> = self.corners.iter().chain(&other.corners).map(|c| c.0).collect();
        taxes.sort_unstable();
        taxes.dedup();
        taxes
    }

    /// The better of two lines for a side. They end with one slope, and slopes differ by one at most.
    fn best(self, other: Self, side: Color) -> Self {
        let gap = |tax| (self.at(tax) - other.at(tax)).0;
        let mut taxes = self.bends(&other);
        for index in (1..taxes.len()).rev() {
            let (before, after) = (gap(taxes[index - 1]), gap(taxes[index]));
            if before.signum() * after.signum() < 0 {
                taxes.insert(index, taxes[index - 1] + Dyadic(before.abs()));
            }
        }
        let best = |tax| self.at(tax).seen_by(side).max(other.at(tax).seen_by(side)).seen_by(side);
        Self { corners: taxes.into_iter().map(|tax| (tax, best(tax))).collect(), ..self }
    }

    /// The corners up to a tax, without those at which it goes straight on.
    fn up_to(&self, end: Dyadic) -> Vec<(Dyadic, Dyadic)> {
        let mut corners: Vec<(Dyadic, Dyadic)> = Vec::new();
        for corner in
            self.corners.iter().copied().filter(|c| c.0 < end).chain([(end, self.at(end))])
        {
            if let [.., a, b] = corners[..]
                && a.1.cmp(&b.1) == b.1.cmp(&corner.1)
            {
                corners.pop();
            }
            corners.push(corner);
        }
        corners
    }
}

impl Store {
    pub fn thermograph(&mut self, id: Id) -> Result<Arc<Thermograph>, Halt> {
        if let Some(known) = &self.node(id).thermograph {
            return Ok(Arc::clone(known));
        }
        let found = Arc::new(match self.as_number(id) {
            Some(mean) => {
                let walls = ByColor::from_fn(|_| vec![(Dyadic::ZERO, mean)]);
                Thermograph { walls, mean, temperature: -mean.grain() }
            }
            None => meet(&[self.scaffold(id, Color::White)?, self.scaffold(id, Color::Black)?])?,
        });
        Ok(Arc::clone(self.node_mut(id).thermograph.insert(found)))
    }

    /// The stop that a side reaches if it must move, and pay the tax.
    fn scaffold(&mut self, id: Id, side: Color) -> Result<Line, Halt> {
        let mut lines = Vec::new();
        for index in 0..self.options(id, side).len() {
            let option = self.thermograph(self.options(id, side)[index])?;
            let corners =
                option.walls[!side].iter().map(|&(tax, at)| (tax, at - tax.seen_by(side)));
            lines.push(Line { corners: corners.collect(), slope: side.sign(Color::Black).into() });
        }
        let best = lines.into_iter().reduce(|a, b| a.best(b, side));
        Ok(best.expect("a value that is no number has options on both sides"))
    }
}

/// Both scaffolds, up to the tax at which they meet.
fn meet([left, right]: &[Line; 2]) -> Result<Thermograph, Halt> {
    let gap = |tax| left.at(tax) - right.at(tax);
    let mut temperature = Dyadic::ZERO;
    if let Some(last) = left.bends(right).into_iter().rfind(|&tax| gap(tax) > Dyadic::ZERO) {
        // From there they close at a steady rate, of one or two.
        let rate = (gap(last) - gap(last + Dyadic(1))).0;
        if gap(last).0 % rate != 0 {
            return Err(Halt::OutOfRange);
        }
        temperature = last + Dyadic(gap(last).0 / rate);
    }
    let walls = ByColor([left, right].map(|line| line.up_to(temperature)));
    Ok(Thermograph { walls, mean: left.at(temperature), temperature })
}
