//! The words for sides and results.

use crate::rules::{Color, Reason};

/// A side, in a file's own terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Who {
    First,
    Second,
    /// Files disagree about which side is White.
    Called(Color),
    /// The side that is not to move at the end.
    LastMover,
}

/// A result: the winner and the reason, as far as it gives them.
pub(super) type Claim = (Option<Who>, Option<Reason>);

/// The value for the first phrase that begins the text, as whole words, and the rest.
pub(super) fn take<'t, T: Copy>(text: &'t str, phrases: &[(&str, T)]) -> Option<(T, &'t str)> {
    phrases.iter().find_map(|&(phrase, value)| {
        let rest = text.trim_start().strip_prefix(phrase)?;
        let is_word = |mark: char| mark.is_ascii_alphanumeric();
        (!(phrase.ends_with(is_word) && rest.starts_with(is_word))).then_some((value, rest))
    })
}

pub(super) const COLORS: [(&str, Color); 4] =
    [("white", Color::White), ("black", Color::Black), ("w", Color::White), ("b", Color::Black)];

/// A result, as lists, PGN and SGF write them.
pub(super) fn take_result(text: &str) -> Option<(Claim, &str)> {
    use Reason::{Agreement, IllegalMove, Resignation, Time};
    let (white, black) = (Some(Who::Called(Color::White)), Some(Who::Called(Color::Black)));
    let text = take(text, &[("result:", ()), ("result", ())]).map_or(text, |((), rest)| rest);
    let fixed = [
        ("1-0", (white, None)),
        ("1:0", (white, None)),
        ("0-1", (black, None)),
        ("0:1", (black, None)),
        ("*", (None, None)),
        ("先手胜", (Some(Who::First), None)),
        ("后手胜", (Some(Who::Second), None)),
        ("resign", (Some(Who::LastMover), Some(Resignation))),
        ("resigns", (Some(Who::LastMover), Some(Resignation))),
    ];
    if let Some(found) = take(text, &fixed) {
        return Some(found);
    }
    let named = take(text, &[("winner:", ())]);
    let (color, rest) = take(named.map_or(text, |((), rest)| rest), &COLORS)?;
    if let Some(((), rest)) = take(rest, &[("resigns", ()), ("resigned", ())]) {
        return Some(((Some(Who::Called(!color)), Some(Resignation)), rest));
    }
    let ((), rest) =
        take(rest, &[("wins", ()), ("won", ()), ("+", ())]).or(named.map(|_| ((), rest)))?;
    let reasons = [
        ("r", Resignation),
        ("resign", Resignation),
        ("by resignation", Resignation),
        ("t", Time),
        ("time", Time),
        ("on time", Time),
        ("f", IllegalMove),
        ("forfeit", IllegalMove),
        ("by agreement", Agreement),
    ];
    let (reason, rest) =
        take(rest, &reasons).map_or((None, rest), |(reason, rest)| (Some(reason), rest));
    Some(((Some(Who::Called(color)), reason), rest))
}
