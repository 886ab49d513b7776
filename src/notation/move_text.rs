//! Reading one square or one move, in any spelling.

use super::{NotationError, plain, quoted};
use crate::rules::{Name, NamedMove};

/// Reads a square's name from the front of a text, and returns the rest too.
pub(super) fn take_name(text: &str) -> Option<(Name, &str)> {
    let file = text.bytes().next()?.to_ascii_lowercase().checked_sub(b'a')?;
    let rest = text.get(1..)?;
    let (digits, rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
    let rank = digits.parse::<usize>().ok().filter(|_| !digits.starts_with('0'))?;
    Some((Name::new(file.into(), rank - 1)?, rest))
}

/// What may stand between the squares of a move.
pub(super) fn is_joint(mark: char) -> bool {
    matches!(mark, ' ' | '-' | '/' | '(' | ',' | 'x' | 'X' | '>')
}

/// Some programs shoot an arrow by dropping a pawn: PlayStrategy's `P@g7`, Fairy-Stockfish 14's `pg7`.
fn take_arrow(text: &str) -> Option<(Name, &str)> {
    take_name(text).or_else(|| {
        let square = text.strip_prefix(['p', 'P']).unwrap_or(text);
        take_name(square.strip_prefix('@').unwrap_or(square))
    })
}

/// Reads a move from the front of a [`plain`] text, and returns the rest too.
pub(super) fn take_move(text: &str) -> Option<(NamedMove, &str)> {
    let (origin, rest) = take_name(text)?;
    let (destination, after) = take_name(rest.trim_start_matches(is_joint))?;
    let (mut arrow, mut rest) = take_arrow(after.trim_start_matches(is_joint))?;
    if arrow == destination {
        // UCI names the destination again, as the start of the arrow's flight.
        (arrow, rest) = take_name(rest.strip_prefix('-').unwrap_or(rest)).unwrap_or((arrow, rest));
    }
    if text[..text.len() - rest.len()].contains('(') {
        rest = rest.trim_start().strip_prefix(')')?;
    }
    let whole = !rest.starts_with(|next: char| next.is_ascii_alphanumeric());
    whole.then_some((NamedMove([origin, destination, arrow]), rest))
}

pub fn parse_name(text: &str) -> Result<Name, NotationError> {
    match take_name(plain(text).trim()) {
        Some((name, "")) => Ok(name),
        _ => Err(NotationError(format!("{} is not a square from a1 to p16", quoted(text)))),
    }
}

pub fn parse_move(text: &str) -> Result<NamedMove, NotationError> {
    match take_move(plain(text).trim()) {
        Some((mv, "")) => Ok(mv),
        _ => {
            let hint = "write the amazon, its destination and the arrow, as in d1-d7/g7";
            Err(NotationError(format!("{} is not a move: {hint}", quoted(text))))
        }
    }
}
