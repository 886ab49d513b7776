//! The lines, other than tags, that describe the game below them.

use super::causes::{is_grid, numbers_in};
use super::draft::{Draft, Who};
use crate::notation::positions::cgsuite_rows;
use crate::notation::{parse_position, plain};
use crate::rules::Name;

/// `[AM][first team][second team][result][date and place][event]`
pub(super) fn contest(fields: &str, draft: &mut Draft) {
    let fields = fields.rsplit_once(']').map_or(fields, |(inside, _)| inside);
    for (index, field) in fields.split("][").map(str::trim).enumerate() {
        match (index, field) {
            (1, _) => draft.names.push((Who::First, field.into())),
            (2, _) => draft.names.push((Who::Second, field.into())),
            // Unfilled placeholders contain these phrases, so nothing else will do.
            (3, "先手胜") => draft.winners.push(Who::First),
            (3, "后手胜") => draft.winners.push(Who::Second),
            (4, _) => draft.headers.push(("date".into(), field.into())),
            (5, _) => draft
                .headers
                .push(("event".into(), field.split(']').next().unwrap_or(field).into())),
            _ => {}
        }
    }
}

/// The part of a line that is meant as a FEN or a CGSuite position, well formed or not.
pub(super) fn position_in(line: &str) -> Option<&str> {
    let first = line.split(' ').next()?;
    if first.contains('|') && cgsuite_rows(first).is_some() {
        return Some(first);
    }
    let is_fen = first.matches('/').count() >= 2
        && first.contains(['q', 'Q'])
        && first.chars().all(|mark| "0123456789/qQtTpP*[]-".contains(mark));
    is_fen.then(|| line.split(['#', '{', ';']).next().unwrap_or(line))
}

pub(super) fn position(text: &str, line: usize, draft: &mut Draft) {
    (draft.line, draft.states_turn) = (line, text.contains('/'));
    match parse_position(text) {
        Ok(start) => draft.start = Some(start),
        Err(why) => draft.fail(line, why),
    }
}

/// The last line of a board of numbers, if these lines begin with one.
pub(super) fn grid_end<'t>(lines: impl Iterator<Item = (usize, &'t str)>) -> Option<usize> {
    let row = |line: &str| match numbers_in(line) {
        Some(numbers) if numbers.len() > 1 => Some(numbers),
        _ => line.chars().map(|digit| digit.to_digit(10).map(i64::from)).collect(),
    };
    let (numbers, rows): (Vec<_>, Vec<_>) = lines
        .take(2 * Name::LIMIT)
        .filter(|(_, line)| !line.trim().is_empty())
        .map_while(|(number, line)| Some((number, row(plain(line).trim())?)))
        .unzip();
    let height = rows.iter().take_while(|row| row.len() == rows[0].len()).count();
    is_grid(&rows[..height]).then(|| numbers[height - 1])
}
