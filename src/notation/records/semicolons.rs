//! Below PGN's tags a semicolon begins a comment, unless the game parts its moves with them.

use super::tags::Tag;
use super::tokens::{Lexer, Token};
use crate::notation::plain;

/// Whether more of a game's moves are parted by semicolons than not. Counting, and not asking for
/// all, keeps one slip from turning the rest of each line into a comment.
pub(super) fn part_moves(first: &str, below: std::str::Lines) -> bool {
    let (mut lexer, mut tokens) = (Lexer::default(), Vec::new());
    let (mut parted, mut unparted, mut open_end) = (0, 0, false);
    for (index, line) in [plain(first)].into_iter().chain(below.map(|line| plain(line))).enumerate()
    {
        if index > 0 && Tag::take(line.trim(), false).is_some() {
            break;
        }
        tokens.clear();
        let rest = lexer.scan(line.trim(), &mut tokens).err().unwrap_or_default();
        let word = rest.split(';').next().unwrap_or_default().trim_end();
        let bad_move = !word.contains(' ') && word.contains(|mark: char| mark.is_ascii_digit());

        // For each stretch between semicolons: its moves, and whether it begins with a number.
        let mut stretches: Vec<_> = tokens
            .split(|token| matches!(token, Token::Semicolon))
            .map(|stretch| {
                let moves = stretch.iter().filter(|token| matches!(token, Token::Move(_))).count();
                (moves, matches!(stretch.first(), Some(Token::Number(_))))
            })
            .collect();
        match stretches.last_mut() {
            Some((moves, _)) if bad_move => *moves += 1,
            // A move that words follow is part of a comment.
            Some((moves, _)) if !rest.is_empty() => *moves = 0,
            _ => {}
        }
        let (first, _) = stretches[0];
        let by_pairs = first == 2 && matches!(stretches.get(1), Some((1..=2, true)));
        let most = if by_pairs { 2 } else { 1 };
        if first <= most {
            parted += stretches[1..].iter().filter(|(moves, _)| (1..=most).contains(moves)).count();
        }
        if first > 0 {
            unparted += first.saturating_sub(most) + usize::from(open_end);
            open_end = stretches.len() == 1;
        }
    }
    parted > unparted
}
