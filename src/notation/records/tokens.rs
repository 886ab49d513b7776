//! The words of one line of a plain list.

use super::draft::{Spelling, botzone_move};
use super::results::{COLORS, Claim, take, take_result};
use super::shapes::{resembles_a_move, resembles_a_record};
use crate::notation::move_text::take_move;
use crate::notation::plain;
use crate::rules::{Color, Mark};

#[derive(Clone, Debug)]
pub(super) enum Token {
    Number(u64),
    Move(Spelling),
    /// Six −1s, with which Botzone opens a game.
    Opening,
    Label(Color),
    Semicolon,
    /// Our own `{clock 12.5}`.
    Time(f64),
    Mark(Mark),
    Comment(String),
    Result(Claim),
}

/// Takes lines apart, and remembers a comment that runs on from one to the next.
#[derive(Default)]
pub(super) struct Lexer {
    /// What will close the open comment.
    pub awaited: Option<&'static str>,
    comment: String,
    pub semicolon_comments: bool,
}

impl Lexer {
    /// Adds the tokens of a line, or returns the part that it cannot account for, in lower case.
    pub fn scan(&mut self, raw: &str, tokens: &mut Vec<Token>) -> Result<(), String> {
        let line = plain(raw).to_ascii_lowercase();
        // A comment keeps its own typography. The two texts have the same number of characters.
        let mut typed = line.char_indices().map(|(at, _)| line.len() - at).zip(raw.chars());
        let mut typed = |from: &str, to: usize| -> String {
            let marks = typed.by_ref().skip_while(|&(left, _)| left > from.len());
            marks.take_while(|&(left, _)| left > to).map(|(_, mark)| mark).collect()
        };
        let (mut rest, mut moved) = (line.as_str(), false);
        let opens_a_remark = |c| c == '#' || c == '%' || c == ';' && self.semicolon_comments;
        // In front of a move, a star is a bullet and no result.
        if self.awaited.is_none() {
            rest = rest.strip_prefix("* ").filter(|rest| resembles_a_move(rest)).unwrap_or(rest);
        }
        loop {
            if let Some(closer) = self.awaited {
                let Some((words, after)) = rest.split_once(closer) else {
                    self.comment += &(typed(rest, 0) + "\n");
                    return Ok(());
                };
                let comment =
                    std::mem::take(&mut self.comment) + &typed(rest, closer.len() + after.len());
                let time = words.strip_prefix("clock ").and_then(|time| time.parse().ok());
                tokens.push(time.map_or(Token::Comment(comment), Token::Time));
                (self.awaited, rest) = (None, after);
            }
            rest = rest.trim_start_matches([' ', ',', '.', '"']);
            if rest.is_empty() {
                return Ok(());
            } else if rest.starts_with(['!', '?']) {
                let after = rest.trim_start_matches(['!', '?']);
                let mark = Mark::try_from(rest[..rest.len() - after.len()].to_owned());
                tokens.extend(mark.ok().filter(|_| moved).map(Token::Mark));
                rest = after;
            } else if moved && disowns_a_move(rest) {
                return Err(rest.into());
            } else if let Some(words) =
                rest.strip_prefix(opens_a_remark).or(rest.strip_prefix("//"))
            {
                tokens.push(Token::Comment(typed(words, 0)));
                return Ok(());
            } else if let Some(after) = rest.strip_prefix('{') {
                (self.awaited, rest) = (Some("}"), after);
            } else if let Some(after) = rest.strip_prefix("/*") {
                (self.awaited, rest) = (Some("*/"), after);
            } else if let Some((token, after)) = take_token(past_player(rest).unwrap_or(rest)) {
                (moved, rest) = (matches!(token, Token::Move(_)), after);
                tokens.push(token);
            } else {
                let after = past_aside(rest).ok_or(rest)?;
                tokens.push(Token::Comment(typed(&rest[1..], after.len() + 1)));
                rest = after;
            }
        }
    }
}

/// `12.` and a move are on most lines, and so are tried before the many forms of a result.
fn take_token(text: &str) -> Option<(Token, &str)> {
    take_number(text)
        .and_then(|(number, rest)| Some((Token::Number(number), rest.strip_prefix('.')?)))
        .or_else(|| take_move(text).map(|(mv, rest)| (Token::Move(Spelling::Names(mv)), rest)))
        .or_else(|| text.strip_prefix(';').map(|rest| (Token::Semicolon, rest)))
        .or_else(|| take_result(text).map(|(claim, rest)| (Token::Result(claim), rest)))
        .or_else(|| take_label(text))
        .or_else(|| take_turn(text))
        .or_else(|| take_numbers(text))
}

fn take_number<T: std::str::FromStr>(text: &str) -> Option<(T, &str)> {
    let digits = text.strip_prefix('-').unwrap_or(text);
    let rest = digits.trim_start_matches(|mark: char| mark.is_ascii_digit());
    Some((text[..text.len() - rest.len()].parse().ok()?, rest))
}

fn take_label(text: &str) -> Option<(Token, &str)> {
    let (inner, closer) = text.strip_prefix('[').map_or((text, ':'), |inner| (inner, ']'));
    let (color, rest) = take(inner, &COLORS)?;
    let before_a_move =
        || (closer == ':' && take_move(rest.trim_start()).is_some()).then_some(rest);
    Some((Token::Label(color), rest.strip_prefix(closer).or_else(before_a_move)?))
}

/// A log's `Turn 12:`.
fn take_turn(text: &str) -> Option<(Token, &str)> {
    let rest = ["turn", "move", "ply"].iter().find_map(|word| text.strip_prefix(word))?;
    let (number, rest) = take_number(rest.trim_start_matches([' ', '#']))?;
    // The mover may stand in brackets before the colon.
    let after_mover = rest.strip_prefix(' ').and_then(past_aside);
    let rest = after_mover.filter(|rest| rest.starts_with(':')).unwrap_or(rest);
    Some((Token::Number(number), rest.trim_start().trim_start_matches([':', '-'])))
}

/// The move after a log's `P1` or `Player 2:`. The move itself shows whose it is.
fn past_player(text: &str) -> Option<&str> {
    let rest = text.strip_prefix("player").map(str::trim_start).or(text.strip_prefix('p'))?;
    let rest = rest.strip_prefix(['0', '1', '2'])?.strip_prefix([':', ' '])?.trim_start();
    let (_, after) = take_move(rest)?;
    // p1 is also a square, on the widest boards.
    let is_label = take_move(text).is_none_or(|(_, other)| {
        other.len() > after.len() && (after.is_empty() || other.starts_with(['/', '(', '-']))
    });
    is_label.then_some(rest)
}

/// Whether a remark says that the move before it was not played. `(illegal move) 1-0` is a forfeit.
fn disowns_a_move(text: &str) -> bool {
    let Some(remark) = text.strip_prefix(['(', '[', '{', '#']) else { return false };
    let words = [("rejected", true), ("illegal", false), ("invalid", false)];
    take(remark, &words).is_some_and(|(certain, rest)| {
        let rest = rest.strip_prefix(" move").unwrap_or(rest);
        let after = rest.strip_prefix([')', ']']);
        let forfeit = after.is_none_or(|after| take_result(after).is_some());
        (rest.is_empty() || rest.starts_with([')', ']', '}', ':'])) && (certain || !forfeit)
    })
}

/// Botzone's six numbers, or the number of a move.
fn take_numbers(text: &str) -> Option<(Token, &str)> {
    let (mut numbers, mut count, mut rest) = ([0; 8], 0, text);
    while count < 8
        && let Some((number, after)) = take_number(rest.trim_start_matches([' ', ',']))
    {
        (numbers[count], count, rest) = (number, count + 1, after);
    }
    let [six @ .., _, _] = numbers;
    match count {
        6 if six == [-1; 6] => Some((Token::Opening, rest)),
        6 => Some((Token::Move(botzone_move(six)), rest)),
        1 | 7 => {
            let (number, rest) = take_number(text)?;
            Some((Token::Number(number), rest.strip_prefix([')', ':']).unwrap_or(rest)))
        }
        _ => None,
    }
}

/// The rest of a line after a remark or variation in brackets.
fn past_aside(text: &str) -> Option<&str> {
    let (opener, closer) =
        [('(', ')'), ('[', ']')].into_iter().find(|pair| text.starts_with(pair.0))?;
    let mut depth = 0;
    let end = text.find(|mark| {
        depth += i32::from(mark == opener) - i32::from(mark == closer);
        depth == 0
    })?;
    // A variation goes in round brackets. Moves in square ones are more likely the game itself.
    (opener == '(' || !resembles_a_record(&text[1..end])).then(|| &text[end + 1..])
}
