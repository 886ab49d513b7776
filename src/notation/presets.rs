//! The named starts.

use super::{fen, quoted};
use crate::rules::{InvalidPosition, Position};

pub const PRESETS: [(&str, &str); 5] = [
    ("standard", "3q2q3/10/10/q8q/10/10/Q8Q/10/10/3Q2Q3 w"),
    ("cross", "3Q2Q3/10/10/q8q/10/10/q8q/10/10/3Q2Q3 w"),
    ("8x8", "2q2q2/8/q6q/8/8/Q6Q/8/2Q2Q2 w"),
    ("6x6", "1q2q1/6/6/6/6/1Q2Q1 w"),
    ("6x6-4", "1q2q1/q4q/6/6/Q4Q/1Q2Q1 w"),
];

/// Reads a preset's name or a FEN.
pub fn parse_position(text: &str) -> Result<Position, InvalidPosition> {
    let text = text.trim();
    if let Some((_, start)) = PRESETS.iter().find(|(name, _)| name.eq_ignore_ascii_case(text)) {
        return fen::parse(start);
    }
    if !text.contains(['/', ' ']) {
        let names = PRESETS.map(|(name, _)| name).join(", ");
        let message = format!("{} is neither a preset ({names}) nor a FEN", quoted(text));
        return Err(InvalidPosition::Malformed(message));
    }
    fen::parse(text)
}
