//! Whether a plain text looks like a move or a position, well formed or not. Such a text is never
//! passed over as a title.

use crate::notation::move_text::{is_joint, take_move, take_name};

/// What parts a position from the words around it.
pub(super) const BESIDE_A_POSITION: [char; 8] = [' ', '"', ',', ';', '(', ')', ':', '='];

pub(super) fn resembles_a_record(text: &str) -> bool {
    resembles_a_move(text) || find_position(text).is_some()
}

/// Two squares in a row, even ones off any board, or two with a garbled one between them.
pub(super) fn resembles_a_move(text: &str) -> bool {
    fn past_square(text: &str) -> Option<&str> {
        let rest = text.strip_prefix(|file: char| file.is_ascii_alphabetic())?;
        let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
        (1..=2).contains(&digits).then(|| rest[digits..].trim_start_matches(is_joint))
    }
    let starts_a_word = |at: usize| !text[..at].ends_with(|last: char| last.is_ascii_alphabetic());
    let garbled = |text: &str| {
        let after = take_name(text)?.1.trim_start_matches(' ');
        let middle = after
            .strip_prefix('-')
            .or(after.starts_with(is_joint).then_some(""))
            .unwrap_or(after)
            .trim_start();
        let mut ends = middle.char_indices().skip(1).take(3);
        ends.find_map(|(end, _)| take_name(middle[end..].trim_start_matches(is_joint))).map(drop)
    };
    text.char_indices().any(|(at, _)| {
        let rest = past_square(&text[at..]).filter(|_| starts_a_word(at));
        rest.is_some_and(|rest| past_square(rest).is_some() || garbled(&text[at..]).is_some())
    })
}

/// Where a line has a FEN, CGSuite's rows, or a row of a picture.
pub(super) fn find_position(line: &str) -> Option<usize> {
    let words = line.match_indices(BESIDE_A_POSITION).map(|(at, _)| at + 1);
    let row = line.trim_start_matches(char::is_numeric).replace(' ', "").to_ascii_lowercase();
    let pictured =
        row.len() > 3 && row.contains('.') && row.chars().all(|mark| ".*#qtxowb".contains(mark));
    std::iter::once(0).chain(words).find(|&at| pictured || begins_a_position(&line[at..]))
}

pub(super) fn begins_a_position(text: &str) -> bool {
    let (word, rest) = text.split_once(BESIDE_A_POSITION).unwrap_or((text, ""));
    let side = rest.get(..3).unwrap_or(rest).split(BESIDE_A_POSITION).next();
    let has_side = ["w", "b", "w2", "b2"]
        .iter()
        .any(|&seat| side.is_some_and(|side| side.eq_ignore_ascii_case(seat)));
    let mostly =
        |marks: &str| 4 * word.matches(|mark| marks.contains(mark)).count() >= 3 * word.len();
    let has_ranks = word.matches('/').nth(1).is_some();
    (has_ranks || has_side) && word.contains(['q', 'Q']) && mostly("0123456789/qQtTpP*[]-")
        || has_ranks && has_side && take_move(word).is_none()
        || word.trim_matches('|').contains('|') && mostly(".#xXoO|")
}
