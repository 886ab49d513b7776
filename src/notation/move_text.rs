//! Reading one square or one move.

use super::{NotationError, quoted};
use crate::rules::{Name, NamedMove};

/// Reads a square's name from the front of a text, and returns the rest too.
fn take_name(text: &str) -> Option<(Name, &str)> {
    let file = text.bytes().next()?.to_ascii_lowercase().checked_sub(b'a')?;
    let rest = text.get(1..)?;
    let (digits, rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
    let rank = digits.parse::<usize>().ok().filter(|_| !digits.starts_with('0'))?;
    Some((Name::new(file.into(), rank - 1)?, rest))
}

pub fn parse_name(text: &str) -> Result<Name, NotationError> {
    match take_name(text.trim()) {
        Some((name, "")) => Ok(name),
        _ => Err(NotationError(format!("{} is not a square from a1 to p16", quoted(text)))),
    }
}

pub fn parse_move(text: &str) -> Result<NamedMove, NotationError> {
    let read = || {
        let (origin, rest) = take_name(text.trim())?;
        let (destination, rest) = take_name(rest.strip_prefix('-')?)?;
        let (arrow, rest) = take_name(rest.strip_prefix('/')?)?;
        rest.is_empty().then_some(NamedMove([origin, destination, arrow]))
    };
    read().ok_or_else(|| {
        let hint = "write the amazon, its destination and the arrow, as in d1-d7/g7";
        NotationError(format!("{} is not a move: {hint}", quoted(text)))
    })
}
