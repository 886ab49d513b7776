//! Values as text, and as LaTeX.

use super::store::Simple;
use super::{Id, Store};
use crate::rules::Color;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    Latex,
}

impl Style {
    fn pick(self, plain: &'static str, latex: &'static str) -> &'static str {
        if self == Self::Plain { plain } else { latex }
    }

    fn simple(self, Simple { number, ups, star }: Simple) -> String {
        let (top, bottom) =
            (number.0.abs() >> (64 - number.exponent()), 1_u64 << number.exponent());
        let sign = if number.0 < 0 { "-" } else { "" };
        let number = match (top, bottom, self) {
            (0, ..) if (ups, star) != (0, 0) => String::new(),
            (_, 1, _) => format!("{sign}{top}"),
            (.., Self::Plain) => format!("{sign}{top}/{bottom}"),
            (.., Self::Latex) => format!(r"{sign}\tfrac{{{top}}}{{{bottom}}}"),
        };
        let arrow = match (ups > 0, ups.abs() == 2) {
            (true, false) => self.pick("^", r"{\uparrow}"),
            (true, true) => self.pick("^^", r"{\Uparrow}"),
            (false, false) => self.pick("v", r"{\downarrow}"),
            (false, true) => self.pick("vv", r"{\Downarrow}"),
        };
        let counted = |sign: &str, count: u32, unwritten: u32| match count {
            0 => String::new(),
            _ if count <= unwritten => sign.into(),
            _ => format!("{sign}{count}"),
        };
        let star = counted(self.pick("*", r"{\ast}"), star, 1);
        [number, counted(arrow, ups.unsigned_abs(), 2), star].concat()
    }
}

impl Store {
    /// The text, with as many levels as fit in about `limit` bytes, and whether that is all of
    /// them. A form can occur many times over, so the whole can be exponentially long.
    pub fn print(&self, id: Id, style: Style, limit: usize) -> (String, bool) {
        let attempt = |levels| {
            let mut text = String::new();
            let whole = self.write(id, style, levels, limit, &mut text)?;
            Some((text, whole))
        };
        let deepest = || (0..).map_while(attempt).last().unwrap_or_default();
        attempt(u32::MAX).unwrap_or_else(deepest)
    }

    /// Whether it left nothing out, or `None` once the text is too long.
    fn write(
        &self,
        id: Id,
        style: Style,
        levels: u32,
        limit: usize,
        text: &mut String,
    ) -> Option<bool> {
        if let Some(simple) = self.node(id).simple {
            *text += &style.simple(simple);
            return Some(true);
        } else if levels == 0 {
            *text += style.pick("{...}", r"\{\cdots\}");
            return Some(false);
        }
        let (ends, mut whole) = ([style.pick("|", r"\mid "), style.pick("}", r"\}")], true);
        *text += style.pick("{", r"\{");
        for (side, end) in Color::BOTH.into_iter().zip(ends) {
            for (index, &option) in self.options(id, side).iter().enumerate() {
                *text += if index == 0 { "" } else { "," };
                whole &= self.write(option, style, levels - 1, limit, text)?;
                if text.len() > limit {
                    return None;
                }
            }
            *text += end;
        }
        Some(whole)
    }
}
