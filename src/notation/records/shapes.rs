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
    let is_garbled = |text: &str| {
        let rest = take_name(text).map_or("", |(_, rest)| rest);
        let packed = Some(rest).filter(|rest| rest.starts_with(char::is_alphanumeric));
        let middle = rest.trim_start().strip_prefix('-').or(packed).unwrap_or("").trim_start();
        let arrow = |length| take_name(middle.get(length..)?.trim_start_matches(is_joint));
        (1..=3).find_map(arrow).is_some()
    };
    text.char_indices().any(|(at, _)| {
        let rest = past_square(&text[at..]).filter(|_| starts_a_word(at));
        rest.is_some_and(|rest| past_square(rest).is_some() || is_garbled(&text[at..]))
    })
}

/// Where a line has a FEN, CGSuite's rows, or a row of a picture.
pub(super) fn find_position(line: &str) -> Option<usize> {
    let words = line.match_indices(BESIDE_A_POSITION).map(|(at, _)| at + 1);
    let row = line.trim_start_matches(char::is_numeric).replace(' ', "").to_ascii_lowercase();
    let pieces = row.matches(|mark| "*#qtxowb".contains(mark)).count();
    let pictured =
        (1..row.len()).contains(&pieces) && pieces + row.matches('.').count() == row.len();
    std::iter::once(0)
        .chain(words)
        .find(|&at| pictured && row.len() > 3 || begins_a_position(&line[at..]))
}

pub(super) fn begins_a_position(text: &str) -> bool {
    let (word, rest) = text.split_once(BESIDE_A_POSITION).unwrap_or((text, ""));
    let side = || rest.split(BESIDE_A_POSITION).next().unwrap_or_default().to_ascii_lowercase();
    let has_side = || ["w", "b", "w2", "b2"].contains(&side().as_str());
    let mostly = |marks: &str| 4 * word.matches(|c| marks.contains(c)).count() >= 3 * word.len();
    let has_ranks = word.bytes().filter(|&mark| mark == b'/').count() > 1;
    let has_letters = word.contains(['q', 'Q']) && mostly(r"0123456789/\qQtTpP*[]-");
    let is_fen = has_letters && has_ranks
        || (has_letters || has_ranks && take_move(word).is_none()) && has_side();
    let is_cgsuites = word.trim_matches('|').contains('|') && mostly(".#xXoO|");
    !word.starts_with(['%', '{', '/']) && (is_fen && !word.starts_with('#') || is_cgsuites)
}
