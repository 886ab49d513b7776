//! Values from text: what [`Store::print`] writes, and the literature's `{2|1||0}`, `±1` and `↑*`.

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

    fn eat(&mut self, sign: char) -> bool {
        self.rest.trim_start().strip_prefix(sign).map(|rest| self.rest = rest).is_some()
    }

    /// How often a sign comes next.
    fn run(&mut self, sign: char) -> usize {
        std::iter::from_fn(|| self.eat(sign).then_some(())).count()
    }

    fn digits(&mut self) -> Result<Option<i64>, Halt> {
        let rest = self.rest.trim_start();
        let digits;
        (digits, self.rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
        (!digits.is_empty()).then(|| digits.parse().or(Err(Halt::OutOfRange))).transpose()
    }

    fn value(&mut self, depth: u32) -> Result<Id, Halt> {
        self.meter.charge(1)?;
        if depth > MOST_DEPTH {
            return Err(Halt::TooDeep);
        }
        let negative = self.eat('-');
        let first = if self.eat('{') {
            let id = self.braces(depth + 1)?;
            Some(if negative { self.store.negate(id)? } else { id })
        } else {
            self.simple(negative)?
        };
        if !self.eat('±') {
            return first.map_or_else(|| self.expected("a value, such as 3/4, ^* or {2|1}"), Ok);
        }
        let half = self.value(depth + 1)?;
        let options = ByColor([vec![half], vec![self.store.negate(half)?]]);
        let switch = self.store.canonical(options, self.meter)?;
        first.map_or(Ok(switch), |first| self.store.add(first, switch, self.meter))
    }

    /// A minus sign belongs to the number, if there is one.
    fn simple(&mut self, negative: bool) -> Result<Option<Id>, Halt> {
        let (sign, number) = (if negative { -1 } else { 1 }, self.digits()?);
        let mut simple = Simple::from(Dyadic::ZERO);
        if let Some(top) = number {
            let Some(bottom) = (if self.eat('/') { self.digits()? } else { Some(1) }) else {
                return self.expected("a denominator");
            };
            if bottom == 0 || top % (bottom >> bottom.trailing_zeros()) != 0 {
                return Err(Halt::Text(format!(
                    "{top}/{bottom} has a denominator that is no power of two"
                )));
            }
            simple.number = Dyadic::fraction(sign * top, bottom).ok_or(Halt::OutOfRange)?;
        }
        let ups = self.counted('^')? - self.counted('v')?;
        simple.ups = if number.is_none() && negative { -ups } else { ups };
        let starred = self.eat('*');
        if starred {
            simple.star = self.digits()?.unwrap_or(1).min(i64::from(MOST_DEPTH) + 1) as u32;
        }
        (number.is_some() || ups != 0 || starred).then(|| self.store.simple(simple)).transpose()
    }

    /// `^^^` or `^3`.
    fn counted(&mut self, sign: char) -> Result<i32, Halt> {
        let run = self.run(sign) as i64;
        let count = if run == 1 { self.digits()?.unwrap_or(1) } else { run };
        if count > MOST_DEPTH.into() { Err(Halt::TooDeep) } else { Ok(count as i32) }
    }

    fn braces(&mut self, depth: u32) -> Result<Id, Halt> {
        let (mut lists, mut bars) = (vec![self.list(depth)?], Vec::new());
        while let count @ 1.. = self.run('|') {
            if count > MOST_DEPTH as usize {
                return Err(Halt::TooDeep);
            }
            bars.push(count);
            lists.push(self.list(depth)?);
        }
        if bars.is_empty() {
            self.expected("|")
        } else if self.eat('}') {
            Ok(self.group(&lists, &bars)?[0])
        } else {
            self.expected("}")
        }
    }

    fn list(&mut self, depth: u32) -> Result<Vec<Id>, Halt> {
        let mut list = Vec::new();
        if !self.rest.trim_start().starts_with(['|', '}']) {
            list.push(self.value(depth)?);
            while self.eat(',') {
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
