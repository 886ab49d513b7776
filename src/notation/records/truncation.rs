//! Files of ours that a kill or a full disk cut short, in the middle of their last game.

use super::json_logs;
use super::sgf_tree::Scanner;
use super::tokens::{Lexer, Token};
use super::write::{Format, OPENINGS};

/// The length of the text without such a game.
pub(super) fn whole_games(text: &str) -> usize {
    let cut = OPENINGS.iter().find_map(|&(format, opening)| {
        (text.starts_with(opening) || opening.starts_with(text)).then_some(())?;
        let lines = text.rmatch_indices('\n').map(|(at, _)| at + 1).chain([0]);
        let last = lines.clone().find(|&at| text[at..].starts_with(opening));
        let barely_begun = || lines.take(2).filter(|&at| opening.starts_with(&text[at..])).last();
        last.filter(|&at| is_unended(format, &text[at..])).or_else(barely_begun)
    });
    cut.unwrap_or(text.len())
}

fn is_unended(format: Format, game: &str) -> bool {
    let has_result = |line: &str| {
        let mut tokens = Vec::new();
        let after_tags = line.rsplit_once("\"]").map_or("", |(_, after)| after);
        let words = if line.starts_with('[') { after_tags } else { line };
        _ = Lexer::default().scan(words, &mut tokens);
        tokens.iter().any(|token| matches!(token, Token::Result(_))) || line.starts_with("[Result")
    };
    match format {
        Format::Sgf => Scanner::new(game).runs_out(),
        Format::Text => !game.lines().any(has_result),
        Format::JsonLines => json_logs::runs_out(game),
    }
}
