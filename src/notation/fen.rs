//! FEN as Fairy-Stockfish writes it, with `T`, `t`, `w2` and `b2` for teams. PlayStrategy's, with
//! `p` for an arrow, is read too.

use super::quoted;
use crate::rules::{
    Bitboard, Color, Geometry, InvalidPosition, Name, Position, Seat, Setup, Square,
};

const SEATS: [&str; 4] = ["w", "b", "w2", "b2"];

/// The letter for whatever stands on a square.
pub fn letter(setup: &Setup, square: Square) -> Option<char> {
    let second = setup.seconds.contains(square);
    if setup.amazons[Color::White].contains(square) {
        Some(if second { 'T' } else { 'Q' })
    } else if setup.amazons[Color::Black].contains(square) {
        Some(if second { 't' } else { 'q' })
    } else {
        setup.arrows.contains(square).then_some('*')
    }
}

/// Puts rows of those letters, with `.` for an empty square, on a board.
pub(super) fn place(rows: &[Vec<char>]) -> Result<Setup, InvalidPosition> {
    let width = rows.first().map_or(0, Vec::len);
    if let Some(odd) = rows.iter().position(|row| row.len() != width) {
        let (top, rank, length) = (rows.len(), rows.len() - odd, rows[odd].len());
        let message = format!("rank {rank} has {length} squares, but rank {top} has {width}");
        return Err(InvalidPosition::Malformed(message));
    }
    let mut setup = Setup::empty(Geometry::of(width, rows.len())?);
    for (square, &letter) in setup.geometry.all().into_iter().zip(rows.iter().flatten()) {
        let square = Bitboard::of(square);
        match letter {
            'Q' | 'T' => setup.amazons[Color::White] |= square,
            'q' | 't' => setup.amazons[Color::Black] |= square,
            '*' | 'p' | 'P' => setup.arrows |= square,
            '.' => {}
            other => {
                let message = format!("{other:?} is not an amazon (Q, q, T, t) or an arrow (*)");
                return Err(InvalidPosition::Malformed(message));
            }
        }
        if matches!(letter, 'T' | 't') {
            setup.seconds |= square;
        }
    }
    Ok(setup)
}

/// The counters mean nothing in this game, so they are always `0 1`.
pub fn fen(position: &Position) -> String {
    let (setup, width) = (position.setup(), position.geometry().width());
    let mut text = String::new();
    let mut gap = 0;
    for square in setup.geometry.all() {
        let (letter, ends_row) = (letter(&setup, square), (square.index() + 1) % width == 0);
        gap += usize::from(letter.is_none());
        if gap > 0 && (letter.is_some() || ends_row) {
            text += &std::mem::take(&mut gap).to_string();
        }
        text.extend(letter.into_iter().chain(ends_row.then_some('/')));
    }
    format!("{} {} - - 0 1", text.trim_end_matches('/'), SEATS[setup.due.index()])
}

pub(super) fn parse(text: &str) -> Result<Position, InvalidPosition> {
    parse_fields(text).and_then(Position::new).map_err(|error| match error {
        InvalidPosition::Malformed(why) => malformed(format!("bad FEN {}: {why}", quoted(text))),
        other => other,
    })
}

fn parse_fields(text: &str) -> Result<Setup, InvalidPosition> {
    let mut fields = text.split_whitespace();
    let rows = without_pocket(fields.next().unwrap_or_default()).split('/');
    if rows.clone().count() > 2 * Name::LIMIT {
        return Err(malformed(format!("it has more than {} ranks", Name::LIMIT)));
    }
    let mut setup = place(&rows.map(parse_row).collect::<Result<Vec<_>, _>>()?)?;

    let due = fields.next().ok_or_else(|| malformed("the side to move (w or b) is missing"))?;
    let seat = SEATS.iter().position(|seat| seat.eq_ignore_ascii_case(due));
    let seat = seat.ok_or_else(|| {
        malformed(format!("the side to move must be w, b, w2 or b2, not {}", quoted(due)))
    })?;
    let first = Seat::first(Color::BOTH[seat % 2]);
    setup.due = if seat < 2 { first } else { first.partner() };

    for (index, field) in fields.enumerate() {
        let counter = field.bytes().all(|byte| byte.is_ascii_digit());
        if field.starts_with('½') {
            return Err(malformed(format!(
                "{} marks a half-made turn, and a position lies between turns",
                quoted(field)
            )));
        }
        if index >= 4 || !(field == "-" || counter) {
            return Err(malformed(format!("{} is not a field of a FEN", quoted(field))));
        }
    }
    Ok(setup)
}

/// Other programs list the arrows not yet shot, in brackets or as an eleventh rank.
fn without_pocket(placement: &str) -> &str {
    let is_pocket = |text: &str| text.bytes().all(|letter| b"pP-".contains(&letter));
    if let Some((board, pocket)) = placement.strip_suffix(']').and_then(|rest| rest.split_once('['))
    {
        return if is_pocket(pocket) { board } else { placement };
    }
    match placement.rsplit_once('/') {
        Some((board, last)) if is_pocket(last) && board.split('/').count() == 10 => board,
        _ => placement,
    }
}

fn parse_row(mut text: &str) -> Result<Vec<char>, InvalidPosition> {
    let mut row = Vec::new();
    while let Some(letter) = text.chars().next() {
        let digits = text.bytes().take_while(u8::is_ascii_digit).count();
        let (token, rest) = text.split_at(digits.max(letter.len_utf8()));
        match token.parse::<u8>() {
            _ if digits == 0 => row.push(letter),
            Ok(gap) if letter != '0' => row.extend(std::iter::repeat_n('.', gap.into())),
            _ => return Err(malformed(format!("{} is not a count of squares", quoted(token)))),
        }
        if row.len() > Square::LIMIT {
            return Err(malformed(format!("a rank has more than {} squares", Name::LIMIT)));
        }
        text = rest;
    }
    Ok(row)
}

fn malformed(why: impl Into<String>) -> InvalidPosition {
    InvalidPosition::Malformed(why.into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::notation::{parse_position, picture};
    use crate::rules::testing::random_position;
    use crate::rules::{State, Variant};
    use crate::support::Rng;

    #[test]
    fn a_picture_keeps_everything_and_a_fen_all_but_misere() {
        let mut rng = Rng::new(0, 0);
        for _ in 0..1000 {
            let mut position = random_position(&mut rng, 128);
            for _ in 0..rng.below(4) {
                position = position.moves().next().map_or(position, |mv| position.after(mv));
            }
            let variant = Variant { misere: Some(position.is_misere()), ..Variant::default() };
            assert_eq!(parse(&fen(&position)).unwrap().vary(variant), Ok(position));
            assert_eq!(parse_position(&picture(&State::new(position))), Ok(position));
        }
    }
}
