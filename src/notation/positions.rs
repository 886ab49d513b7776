//! The named starts, and telling the forms of a position apart.

use super::{fen, picture, plain, quoted};
use crate::rules::{InvalidPosition, Position};
use std::sync::LazyLock;

pub const PRESETS: [(&str, &str); 5] = [
    ("standard", "3q2q3/10/10/q8q/10/10/Q8Q/10/10/3Q2Q3 w"),
    ("cross", "3Q2Q3/10/10/q8q/10/10/q8q/10/10/3Q2Q3 w"),
    ("8x8", "2q2q2/8/q6q/8/8/Q6Q/8/2Q2Q2 w"),
    ("6x6", "1q2q1/6/6/6/6/1Q2Q1 w"),
    ("6x6-4", "1q2q1/q4q/6/6/Q4Q/1Q2Q1 w"),
];

/// The presets as positions, in the same order.
pub(super) fn presets() -> &'static [Position; 5] {
    static PARSED: LazyLock<[Position; 5]> =
        LazyLock::new(|| PRESETS.map(|(_, start)| fen::parse(start).expect("presets are valid")));
    &PARSED
}

/// Reads a preset's name, a FEN, a CGSuite position, or a picture.
pub fn parse_position(text: &str) -> Result<Position, InvalidPosition> {
    let text = plain(text);
    let text = text.trim();
    if let Some(index) = PRESETS.iter().position(|(name, _)| name.eq_ignore_ascii_case(text)) {
        Ok(presets()[index])
    } else if let Some(rows) = cgsuite_rows(text) {
        Position::new(fen::place(&rows)?)
    } else if text.contains(['\n', '\r']) && !text.contains('/') {
        picture::parse(text)
    } else if text.contains(['/', ' ']) {
        fen::parse(text)
    } else {
        let names = PRESETS.map(|(name, _)| name).join(", ");
        Err(InvalidPosition::Malformed(format!(
            "{} is neither a preset ({names}) nor a FEN",
            quoted(text)
        )))
    }
}

/// Rows such as `x.#|..o`, in FEN's letters. The form gives no side to move, so it is White.
fn cgsuite_rows(text: &str) -> Option<Vec<Vec<char>>> {
    let inner =
        text.strip_prefix("Amazons(\"").and_then(|rest| rest.strip_suffix("\")")).unwrap_or(text);
    let letter = |mark: char| {
        ".#xo".find(mark.to_ascii_lowercase()).map(|index| ['.', '*', 'Q', 'q'][index])
    };
    let rows = inner.split('|').map(|row| row.trim().chars().map(letter).collect());
    rows.collect::<Option<_>>().filter(|_| !inner.is_empty())
}
