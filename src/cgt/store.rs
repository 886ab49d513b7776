//! Canonical forms, each kept once, so that equal values have equal ids.

use super::Dyadic;
use crate::rules::{ByColor, Color};
use crate::support::{Memo, Spent, fingerprint};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// Operations recurse this deep, and a nimber `*n` is nested `n` deep.
pub(super) const MOST_DEPTH: u32 = 255;
/// With their options and thermographs, about 400 MB.
const MOST_FORMS: usize = 1_000_000;

#[derive(Debug)]
pub struct Thermograph {
    /// Corners as `(tax, stop)`, from a tax of 0 to the foot of the mast.
    pub walls: ByColor<Vec<(Dyadic, Dyadic)>>,
    pub mean: Dyadic,
    pub temperature: Dyadic,
}

/// Why there is no answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Halt {
    #[error("the budget ran out")]
    Spent,
    #[error("it needs more than a million distinct values, which is the memory limit")]
    Full,
    #[error("a value can be nested at most {MOST_DEPTH} deep, and *n or ^n counts as n deep")]
    TooDeep,
    #[error("a number's size and its denominator can each be at most 2**{}", Dyadic::BITS)]
    OutOfRange,
    #[error("{0}")]
    Text(String),
}

impl From<Spent> for Halt {
    fn from(_: Spent) -> Self {
        Self::Spent
    }
}

/// A value in one [`Store`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(u32);

pub(super) type Options = ByColor<Vec<Id>>;

/// A number, plus some ups, plus a nimber. These add and compare without recursion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Simple {
    pub number: Dyadic,
    pub ups: i32,
    pub star: u32,
}

impl From<Dyadic> for Simple {
    fn from(number: Dyadic) -> Self {
        Self { number, ups: 0, star: 0 }
    }
}

#[derive(Debug)]
pub(super) struct Node {
    /// Left's options and then Right's. A number has none, since no one moves in a number while
    /// there is anything else.
    options: Arc<[Id]>,
    lefts: u32,
    depth: u32,
    pub stops: ByColor<Dyadic>,
    pub simple: Option<Simple>,
    /// The same in every store.
    pub fingerprint: u128,
    pub thermograph: Option<Arc<Thermograph>>,
}

#[derive(Debug, Default)]
pub struct Store {
    nodes: Vec<Node>,
    ids: FxHashMap<u128, Id>,
    simples: FxHashMap<Simple, Id>,
    pub(super) order: Memo<[Id; 2], bool>,
    pub(super) sums: Memo<[Id; 2], Id>,
    pub(super) negatives: Memo<Id, Id>,
    pub(super) winners: Memo<u128, bool>,
}

impl Store {
    /// Whether it should be replaced before the next job.
    pub fn is_crowded(&self) -> bool {
        self.nodes.len() > MOST_FORMS / 2
    }

    pub(super) fn node(&self, id: Id) -> &Node {
        &self.nodes[id.0 as usize]
    }

    pub(super) fn node_mut(&mut self, id: Id) -> &mut Node {
        &mut self.nodes[id.0 as usize]
    }

    /// A number has none here.
    pub fn options(&self, id: Id, side: Color) -> &[Id] {
        let node = self.node(id);
        let (left, right) = node.options.split_at(node.lefts as usize);
        if side == Color::White { left } else { right }
    }

    /// Whether `test` holds for one of a side's options.
    pub(super) fn any_option(
        &mut self,
        id: Id,
        side: Color,
        mut test: impl FnMut(&mut Self, Id) -> Result<bool, Halt>,
    ) -> Result<bool, Halt> {
        for index in 0..self.options(id, side).len() {
            if test(self, self.options(id, side)[index])? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn as_number(&self, id: Id) -> Option<Dyadic> {
        let node = self.node(id);
        node.options.is_empty().then_some(node.stops[Color::White])
    }

    /// The number that play reaches if a side starts.
    pub fn stop(&self, id: Id, side: Color) -> Dyadic {
        self.node(id).stops[side]
    }

    pub fn number(&mut self, number: Dyadic) -> Result<Id, Halt> {
        self.simple(number.into())
    }

    pub(super) fn simple(&mut self, simple: Simple) -> Result<Id, Halt> {
        if let Some(&id) = self.simples.get(&simple) {
            return Ok(id);
        }
        let Simple { number, ups, star } = simple;
        if ups.unsigned_abs().max(star) > MOST_DEPTH {
            return Err(Halt::TooDeep);
        } else if !number.fits() {
            return Err(Halt::OutOfRange);
        } else if (ups, star) == (0, 0) {
            return self.push(Node {
                options: Arc::new([]),
                lefts: 0,
                depth: 0,
                stops: ByColor([number; 2]),
                simple: Some(simple),
                fingerprint: fingerprint([number.0 as u128]),
                thermograph: None,
            });
        }
        let mut of = |ups, star| self.simple(Simple { number, ups, star });
        let mut options = match (ups.abs(), star) {
            (0, _) => {
                let smaller = (0..star).map(|star| of(0, star)).collect::<Result<Vec<_>, _>>()?;
                [smaller.clone(), smaller]
            }
            (1, 1) => [vec![of(0, 0)?, of(0, 1)?], vec![of(0, 0)?]],
            _ => [vec![of(0, 0)?], vec![of(ups - ups.signum(), star ^ 1)?]],
        };
        if ups < 0 {
            options.reverse();
        }
        self.intern(ByColor(options))
    }

    /// The options must be canonical, and not those of a number.
    pub(super) fn intern(&mut self, mut options: Options) -> Result<Id, Halt> {
        // The order in which they print: each side's from the largest stops.
        for side in &mut options.0 {
            side.sort_unstable_by_key(|&id| {
                let node = self.node(id);
                (-node.stops.0[0], -node.stops.0[1], node.depth, node.fingerprint)
            });
        }
        let (all, lefts) = (options.0.concat(), options.0[0].len() as u32);
        let children = all.iter().map(|&id| self.node(id).fingerprint);
        let fingerprint = fingerprint(children.chain([lefts.into()]));
        if let Some(&id) = self.ids.get(&fingerprint) {
            return Ok(id);
        }
        let depth = 1 + all.iter().map(|&id| self.node(id).depth).max().unwrap_or(0);
        if depth > MOST_DEPTH {
            return Err(Halt::TooDeep);
        }
        let stops =
            ByColor::from_fn(|side| self.best_stop(&options[side], side).unwrap_or_default());
        let (simple, options) = (self.recognise(&options), all.into());
        self.push(Node { options, lefts, depth, stops, simple, fingerprint, thermograph: None })
    }

    /// The best stop that a side reaches by moving to one of these.
    pub(super) fn best_stop(&self, options: &[Id], side: Color) -> Option<Dyadic> {
        options.iter().map(|&id| self.stop(id, !side)).max_by_key(|stop| stop.seen_by(side))
    }

    fn push(&mut self, node: Node) -> Result<Id, Halt> {
        if self.nodes.len() >= MOST_FORMS {
            return Err(Halt::Full);
        }
        let id = Id(self.nodes.len() as u32);
        self.ids.insert(node.fingerprint, id);
        self.simples.extend(node.simple.map(|simple| (simple, id)));
        self.nodes.push(node);
        Ok(id)
    }

    /// The inverse of [`Store::simple`], for sorted options.
    fn recognise(&self, options: &Options) -> Option<Simple> {
        let number = self.as_number(*options.0[0].first()?).or(self.as_number(options.0[1][0]))?;
        let small = |&id: &Id| {
            let simple = self.node(id).simple.filter(|simple| simple.number == number);
            simple.map(|simple| (simple.ups, simple.star))
        };
        let [left, right] = options.0.each_ref().map(|side| side.iter().map(small));
        let (left, right): (Vec<_>, Vec<_>) =
            (left.collect::<Option<_>>()?, right.collect::<Option<_>>()?);
        let (ups, star) = match (&left[..], &right[..]) {
            _ if left == right && (0..).zip(&left).all(|(star, &one)| one == (0, star)) => {
                (0, left.len() as u32)
            }
            ([(0, 0), (0, 1)], [(0, 0)]) => (1, 1),
            ([(0, 0)], [(0, 0), (0, 1)]) => (-1, 1),
            ([(0, 0)], &[(ups @ 0.., star)]) => (ups + 1, star ^ 1),
            (&[(ups @ ..=0, star)], [(0, 0)]) => (ups - 1, star ^ 1),
            _ => return None,
        };
        Some(Simple { number, ups, star })
    }
}
