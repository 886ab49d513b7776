//! Values from text: what [`Store::print`] writes, the literature's `{2|1||0}`, `±1` and `↑*`, and
//! CGSuite's `+-{2,{3|0}}`, `1+*`, `1Tiny(2)`, `^[2]` and `^<2>`.

use super::store::{MOST_DEPTH, Options, Simple};
use super::{Dyadic, Halt, Id, Store};
use crate::rules::ByColor;
use crate::support::Meter;

const MOST_BYTES: usize = 10_000_000;

const SPELLINGS: [(&str, &str); 8] = [
    ("↑", "^"),
    ("↓", "v"),
    ("⇑", "^^"),
    ("⇓", "vv"),
    ("∗", "*"),
    ("−", "-"),
    ("+-", "±"),
    ("‖", "||"),
];

impl Store {
    pub fn parse(&mut self, text: &str, meter: &mut Meter) -> Result<Id, Halt> {
        if text.len() > MOST_BYTES {
            return Err(Halt::Text("the text of a value can be at most 10 MB".into()));
        }
        let text = SPELLINGS.iter().fold(text.into(), |text: String, (a, b)| text.replace(a, b));
        let mut parser = Parser { store: self, meter, rest: text.trim_start_matches('\u{feff}') };
        let id = parser.value(0)?;
        if parser.rest.trim().is_empty() { Ok(id) } else { parser.expected("the end") }
    }
}

struct Parser<'a, 'w> {
    store: &'a mut Store,
    meter: &'a mut Meter<'w>,
    rest: &'a str,
}

impl Parser<'_, '_> {
    fn expected<T>(&self, what: &str) -> Result<T, Halt> {
        let found: String = self.rest.trim_start().chars().take(12).collect();
        Err(Halt::Text(match &found[..] {
            "" => format!("expected {what}, and the text ends"),
            _ if found.starts_with("...") => "it was shortened for printing".into(),
            _ => format!("expected {what} at {found:?}"),
        }))
    }

    fn eat(&mut self, sign: &str) -> bool {
        self.rest.trim_start().strip_prefix(sign).map(|rest| self.rest = rest).is_some()
    }

    /// How often a sign comes next.
    fn run(&mut self, sign: &str) -> usize {
        std::iter::from_fn(|| self.eat(sign).then_some(())).count()
    }

    fn digits(&mut self) -> Result<Option<i64>, Halt> {
        let rest = self.rest.trim_start();
        let digits;
        (digits, self.rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
        (!digits.is_empty()).then(|| digits.parse().or(Err(Halt::OutOfRange))).transpose()
    }

    /// A sum, in which `1±2` is `1 + ±2`.
    fn value(&mut self, depth: u32) -> Result<Id, Halt> {
        let mut sum = self.term(depth)?;
        loop {
            let term = if self.eat("-") {
                self.term(depth).and_then(|term| self.store.negate(term))?
            } else if self.eat("+") || self.rest.trim_start().starts_with('±') {
                self.term(depth)?
            } else {
                return Ok(sum);
            };
            sum = self.store.add(sum, term, self.meter)?;
        }
    }

    /// A minus sign belongs to the number, if there is one.
    fn term(&mut self, depth: u32) -> Result<Id, Halt> {
        self.meter.charge(1)?;
        if depth > MOST_DEPTH {
            return Err(Halt::TooDeep);
        }
        let negative = self.eat("-");
        let term = if self.eat("±") {
            self.switch(depth + 1)?
        } else if self.eat("(") {
            self.bracketed(depth + 1)?
        } else if self.eat("{") {
            self.list(depth + 1).and_then(|first| self.braces(first, depth + 1))?
        } else if let Some(number) = self.number(negative)? {
            return self.infinitesimals(number, depth);
        } else {
            let before = self.rest.trim_start().len();
            let term = self.infinitesimals(Dyadic::ZERO, depth)?;
            if self.rest.trim_start().len() == before {
                return self.expected("a value, such as 3/4, ^* or {2|1}");
            }
            term
        };
        if negative { self.store.negate(term) } else { Ok(term) }
    }

    /// What follows a `(`.
    fn bracketed(&mut self, depth: u32) -> Result<Id, Halt> {
        let inside = self.value(depth)?;
        if self.eat(")") { Ok(inside) } else { self.expected(")") }
    }

    /// What follows a `±`: Left's one option, or several in braces. Right's are their negatives.
    fn switch(&mut self, depth: u32) -> Result<Id, Halt> {
        let left = if self.eat("{") {
            let list = self.list(depth)?;
            if self.eat("}") { list } else { vec![self.braces(list, depth)?] }
        } else {
            vec![self.term(depth)?]
        };
        let right = left.iter().map(|&id| self.store.negate(id)).collect::<Result<_, _>>()?;
        self.store.canonical(ByColor([left, right]), self.meter)
    }

    fn number(&mut self, negative: bool) -> Result<Option<Dyadic>, Halt> {
        let Some(top) = self.digits()? else { return Ok(None) };
        let Some(bottom) = (if self.eat("/") { self.digits()? } else { Some(1) }) else {
            return self.expected("a denominator");
        };
        if bottom == 0 || top % (bottom >> bottom.trailing_zeros()) != 0 {
            let why = format!("{top}/{bottom} has a denominator that is no power of two");
            return Err(Halt::Text(why));
        }
        Dyadic::fraction(if negative { -top } else { top }, bottom)
            .map(Some)
            .ok_or(Halt::OutOfRange)
    }

    /// A number's sum with whatever is written onto it, as in `1^^*2`, `1v[2]*` and `1Tiny(2)`.
    fn infinitesimals(&mut self, number: Dyadic, depth: u32) -> Result<Id, Halt> {
        let (up, down) = (self.power("^")?, self.power("v")?);
        let ups = self.counted("^")? - self.counted("v")?;
        let star = if self.eat("*") { self.digits()?.unwrap_or(1) } else { 0 };
        let star = star.min(i64::from(MOST_DEPTH) + 1) as u32;
        let mut sum = self.store.simple(Simple { number, ups, star })?;
        let (tiny, miny) = (self.tiny("Tiny(", depth)?, self.tiny("Miny(", depth)?);
        for part in [down, miny].into_iter().flatten() {
            sum = self.store.negate(part).and_then(|part| self.store.add(sum, part, self.meter))?;
        }
        [up, tiny]
            .into_iter()
            .flatten()
            .try_fold(sum, |sum, id| self.store.add(sum, id, self.meter))
    }

    /// `^^^` or `^3`.
    fn counted(&mut self, sign: &str) -> Result<i32, Halt> {
        let run = self.run(sign) as i64;
        let count = if run == 1 { self.digits()?.unwrap_or(1) } else { run };
        if count > MOST_DEPTH.into() { Err(Halt::TooDeep) } else { Ok(count as i32) }
    }

    /// `^<n>` is the `n`th power of up, and `^[n]` the sum of the first `n`.
    fn power(&mut self, arrow: &str) -> Result<Option<Id>, Halt> {
        let after = self.rest.trim_start().strip_prefix(arrow).unwrap_or_default();
        let Some(rest) = after.strip_prefix(['[', '<']) else { return Ok(None) };
        self.rest = rest;
        let closer = if after.starts_with('[') { "]" } else { ">" };
        let Some(exponent @ 1..) = self.digits()? else { return self.expected("a power from 1") };
        if !self.eat(closer) {
            return self.expected(closer);
        }
        let zero = self.store.number(Dyadic::ZERO)?;
        let star = self.game(zero, zero)?;
        let lower = (1..exponent).try_fold(zero, |sum, _| self.game(sum, star))?;
        if closer == "]" {
            return self.game(lower, star).map(Some);
        }
        let right = self.store.negate(lower).and_then(|id| self.store.add(id, star, self.meter))?;
        self.game(zero, right).map(Some)
    }

    /// `Tiny(G)` is `{0||0|-G}`.
    fn tiny(&mut self, name: &str, depth: u32) -> Result<Option<Id>, Halt> {
        if !self.eat(name) {
            return Ok(None);
        }
        let zero = self.store.number(Dyadic::ZERO)?;
        let cost = self.bracketed(depth + 1).and_then(|id| self.store.negate(id))?;
        self.game(zero, cost).and_then(|threat| self.game(zero, threat)).map(Some)
    }

    fn game(&mut self, left: Id, right: Id) -> Result<Id, Halt> {
        self.store.canonical(ByColor([vec![left], vec![right]]), self.meter)
    }

    /// What follows a `{` and the first list of options.
    fn braces(&mut self, first: Vec<Id>, depth: u32) -> Result<Id, Halt> {
        let (mut lists, mut bars) = (vec![first], Vec::new());
        while let count @ 1.. = self.run("|") {
            if count > MOST_DEPTH as usize {
                return Err(Halt::TooDeep);
            }
            bars.push(count);
            lists.push(self.list(depth)?);
        }
        if bars.is_empty() {
            self.expected("|")
        } else if self.eat("}") {
            Ok(self.group(&lists, &bars)?[0])
        } else {
            self.expected("}")
        }
    }

    fn list(&mut self, depth: u32) -> Result<Vec<Id>, Halt> {
        let mut list = Vec::new();
        if !self.rest.trim_start().starts_with(['|', '}']) {
            list.push(self.value(depth)?);
            while self.eat(",") {
                list.push(self.value(depth)?);
            }
        }
        Ok(list)
    }

    /// The longest run of bars binds last.
    fn group(&mut self, lists: &[Vec<Id>], bars: &[usize]) -> Result<Vec<Id>, Halt> {
        let Some((at, longest)) = bars.iter().enumerate().max_by_key(|&(_, count)| count) else {
            return Ok(lists[0].clone());
        };
        if bars[..at].contains(longest) {
            return Err(Halt::Text("two equal bars need braces, or || for the outer one".into()));
        }
        let options: Options = ByColor([
            self.group(&lists[..=at], &bars[..at])?,
            self.group(&lists[at + 1..], &bars[at + 1..])?,
        ]);
        Ok(vec![self.store.canonical(options, self.meter)?])
    }
}
