//! The lines, other than tags, that describe the game below them.

use super::causes::{is_grid, numbers_in};
use super::draft::Draft;
use super::results::Who;
use super::shapes::BESIDE_A_POSITION;
use crate::notation::move_text::take_move;
use crate::notation::plain;
use crate::rules::Name;

/// `[AM][first team][second team][result][date and place][event]`
pub(super) fn contest(fields: &str, draft: &mut Draft) {
    let fields = fields.rsplit_once(']').map_or(fields, |(inside, _)| inside);
    let mut fields = fields.split("][").skip(1).map(|field| field.trim().to_owned());
    draft.names.extend([Who::First, Who::Second].into_iter().zip(&mut fields));
    // Unfilled placeholders contain these phrases, so nothing else will do.
    match fields.next().as_deref() {
        Some("先手胜") => draft.winners.push(Who::First),
        Some("后手胜") => draft.winners.push(Who::Second),
        _ => {}
    }
    let fields = fields.map(|field| field.split(']').next().unwrap_or_default().to_owned());
    draft.headers.extend(["date", "event"].map(String::from).into_iter().zip(fields));
}

/// Takes the position with which a text begins, and any operations of EPD. Returns the rest.
pub(super) fn position<'t>(text: &'t str, line: usize, draft: &mut Draft) -> &'t str {
    let rows = text.split(BESIDE_A_POSITION).next().filter(|word| word.contains('|'));
    let fields = rows.or(text.split(['#', '{', ';', '"', ',', ')']).next()).unwrap_or(text);
    // Of a FEN's fields after the first, only the side to move begins with a letter.
    let words = fields.match_indices(' ').map(|(at, _)| at + 1);
    let operation = words.filter(|&at| text[at..].starts_with(char::is_alphabetic)).nth(1);
    let end = operation.filter(|_| text.contains(';')).unwrap_or(fields.len());
    let (fields, mut rest) = text.split_at(end);
    draft.line = line;
    draft.describe("fen", fields.trim_end_matches(']')).unwrap_or_else(|why| draft.fail(line, why));
    let are_moves = |rest: &str| take_move(rest.trim_start_matches("moves ")).is_some();
    while rest.starts_with(char::is_alphabetic) && !are_moves(rest) {
        let mut quoted = false;
        let ends = |mark| {
            quoted ^= mark == '"';
            mark == ';' && !quoted
        };
        let (operation, after) = rest.split_once(ends).unwrap_or((rest, ""));
        let (name, value) = operation.split_once(' ').unwrap_or((operation, ""));
        draft.headers.push((name.into(), value.trim().trim_matches('"').into()));
        rest = after.trim_start();
    }
    rest.trim_start_matches([')', '"'])
}

/// How many more lines a board of numbers has, if one begins with this line.
pub(super) fn grid_end(first: &str, below: std::str::Lines) -> Option<usize> {
    let row = |line: &str| match numbers_in(line) {
        Some(numbers) if numbers.len() > 1 => Some(numbers),
        _ => line.chars().map(|digit| digit.to_digit(10).map(i64::from)).collect(),
    };
    let lines = [plain(first)].into_iter().chain(below.map(|line| plain(line)));
    let lines = lines.take(2 * Name::LIMIT).enumerate().filter(|(_, line)| !line.trim().is_empty());
    let (ends, rows): (Vec<_>, Vec<_>) =
        lines.map_while(|(at, line)| Some((at, row(line.trim())?))).unzip();
    let height = rows.iter().take_while(|row| row.len() == rows[0].len()).count();
    is_grid(&rows[..height]).then(|| ends[height - 1])
}
