//! Plain text, line by line: lists of moves, contest records, Botzone's lines, and positions.

use super::causes::{self, numbers_in};
use super::draft::{Problem, Spelling};
use super::replay::Reader;
use super::sections::Sections;
use super::tags::Tag;
use super::tokens::{Lexer, Token, take_result};
use super::{headings, semicolons, sgf_tree};
use crate::notation::move_text::resembles_a_move;
use crate::notation::typography::numbered_lines;
use crate::notation::{plain, quoted};

pub(super) fn read(text: &str, reader: &mut Reader) -> Result<(), Problem> {
    let mut lines = Lines {
        games: Sections::new(reader),
        lexer: Lexer::default(),
        tokens: Vec::new(),
        has_semicolons: text.contains([';', '；']),
        below_tags: false,
        among_numbers: false,
        resume_at: 0,
        comment_began: 0,
    };
    let (mut rest, mut last) = (numbered_lines(text), 0);
    while let Some((number, raw)) = rest.next() {
        if number % 4096 == 0 {
            lines.games.reader.pause()?;
        }
        if number >= lines.resume_at {
            lines.line(number, raw.trim(), &rest)?;
        }
        last = number;
    }
    if lines.lexer.awaited.is_some() {
        lines.games.unclosed_comment(lines.comment_began, last);
    }
    lines.games.flush(0)
}

struct Lines<'r, 'a> {
    games: Sections<'r, 'a>,
    lexer: Lexer,
    tokens: Vec<Token>,
    has_semicolons: bool,
    /// Whether the last line with anything on it held tags.
    below_tags: bool,
    /// Whether it held only numbers.
    among_numbers: bool,
    /// The line after a board of numbers.
    resume_at: usize,
    comment_began: usize,
}

impl Lines<'_, '_> {
    fn line<'t>(
        &mut self,
        number: usize,
        raw: &'t str,
        below: &(impl Iterator<Item = (usize, &'t str)> + Clone),
    ) -> Result<(), Problem> {
        let line = plain(raw);
        let (mut line, after_tags) = (line.trim(), &mut String::new());
        if self.lexer.awaited == Some("}")
            && line.split('}').next().is_some_and(|s| s.contains('{'))
        {
            // Another comment's brace would close this one, and hide all between.
            self.games.unclosed_comment(self.comment_began, number);
        }
        if self.lexer.awaited.is_none() {
            self.comment_began = number;
            if line.trim_matches(',').is_empty() {
                self.games.blank_line();
                return Ok(());
            }
            if self.games.comment(raw) {
                return Ok(());
            }
            let from_here = || std::iter::once((number, raw)).chain(below.clone());
            if self.grid(number, line, from_here)? || self.heading(number, raw, line)? {
                return Ok(());
            }
            if let Some(rest) = self.tags(number, raw, line)? {
                *after_tags = plain(rest).into_owned();
                (line, self.below_tags) = (after_tags.as_str(), true);
            }
            if line.is_empty()
                || self.below_tags && line.starts_with(';') && !resembles_a_move(line)
            {
                return Ok(());
            }
            if std::mem::take(&mut self.below_tags) && self.has_semicolons {
                let game =
                    std::iter::once(line).chain(below.clone().map(|(_, line)| -> &str { line }));
                self.lexer.semicolon_comments = !semicolons::part_moves(game);
            }
        }
        self.words(number, if after_tags.is_empty() { raw } else { line }, line)
    }

    fn grid<'t, I: Iterator<Item = (usize, &'t str)>>(
        &mut self,
        number: usize,
        line: &str,
        from_here: impl Fn() -> I,
    ) -> Result<bool, Problem> {
        let is_row = line.len() >= 4
            && line.ends_with(|last: char| last.is_ascii_digit() || last == ',')
            && numbers_in(line).is_some();
        let first_row = !std::mem::replace(&mut self.among_numbers, is_row) && is_row;
        let Some(end) = first_row.then(from_here).and_then(headings::grid_end) else {
            return Ok(false);
        };
        (self.resume_at, self.among_numbers) = (end + 1, false);
        let draft = self.games.begin_position(number)?;
        draft.fail(number, causes::GRID);
        draft.last_line = end;
        Ok(true)
    }

    fn heading(&mut self, number: usize, raw: &str, line: &str) -> Result<bool, Problem> {
        if line.get(..5).is_some_and(|start| start.eq_ignore_ascii_case("#[am]")) {
            let fields = if raw.starts_with("#[") { &raw[1..] } else { &line[1..] };
            headings::contest(fields, self.games.begin_names(number)?);
            (self.below_tags, self.lexer.semicolon_comments) = (false, false);
        } else if let Some(position) = headings::position_in(line) {
            headings::position(position, number, self.games.begin_position(number)?);
        } else if line.starts_with("{\"amazons\"") || sgf_tree::begins_a_game(line) {
            // Its brackets would pass for a comment's.
            let why = format!("{} is in another notation than the list around it", quoted(line));
            self.games.begin_position(number)?.fail(number, why);
            self.games.flush(number + 1)?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// Takes the tags with which a line begins, if any, and returns the rest.
    fn tags<'t>(
        &mut self,
        number: usize,
        raw: &'t str,
        line: &'t str,
    ) -> Result<Option<&'t str>, Problem> {
        // A name keeps its own typography, unless the tag's marks are not plain either.
        let is_plain = raw.starts_with('[') && !raw.ends_with(['］', '】']) && !raw.ends_with("”]");
        let mut rest = if is_plain && Tag::take(raw, true).is_some() { raw } else { line };
        let mut found = false;
        while let Some((tag, after)) = Tag::take(rest, self.games.are_ours()) {
            self.games.tag(number, tag)?;
            (rest, found) = (after, true);
        }
        Ok(found.then(|| rest.trim_start_matches(',')))
    }

    fn words(&mut self, number: usize, raw: &str, line: &str) -> Result<(), Problem> {
        let (lower, tokens) = (line.to_ascii_lowercase(), &mut self.tokens);
        tokens.clear();
        if let Err(rest) = self.lexer.scan(&lower, tokens) {
            // A date is a title, but not among moves.
            let miscounted = numbers_in(line)
                .is_some_and(|numbers| numbers.len() >= 5 || self.games.has_moves());
            if !miscounted && !resembles_a_move(line) {
                return self.games.prose(number, raw);
            }
            // The line's number and its result still show where the bad game begins and ends.
            let result = tokens.iter().position(|token| matches!(token, Token::Result(..)));
            tokens.truncate(result.unwrap_or(tokens.len()));
            tokens.push(Token::Move(Spelling::Unreadable(causes::unreadable(line, rest))));
            let last = rest.rsplit(' ').next().and_then(take_result);
            tokens.extend(last.filter(|(_, after)| after.is_empty()).map(|(token, _)| token));
        }
        let terminator = matches!(tokens.first(), Some(Token::Result(..)))
            && lower
                .split([' ', '{', ';'])
                .next()
                .is_some_and(|word| matches!(word, "1-0" | "0-1" | "1:0" | "0:1" | "*"));
        self.games.tokens(number, tokens, terminator)
    }
}
