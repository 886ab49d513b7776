//! Plain text, line by line: lists of moves, contest records, Invader's games, Botzone's lines, and
//! positions.

use super::causes::{self, numbers_in};
use super::draft::{Problem, Spelling};
use super::replay::Reader;
use super::sections::Sections;
use super::shapes::{begins_a_position, find_position, resembles_a_move};
use super::tags::Tag;
use super::tokens::{Lexer, Token, take_result};
use super::{headings, invader, semicolons, sgf_tree};
use crate::notation::typography::plain_mark;
use crate::notation::{plain, quoted};

pub(super) fn read(text: &str, reader: &mut Reader) -> Result<(), Problem> {
    let (lexer, below_tags, among_numbers, number) = Default::default();
    let (games, below) = (Sections::new(reader), text.lines());
    let mut lines = Lines { games, lexer, below, number, below_tags, among_numbers };
    let mut comment_began = 0;
    while let Some(raw) = lines.below.next() {
        lines.number += 1;
        if lines.number % 4096 == 0 {
            lines.games.reader.pause()?;
        }
        let raw = raw.trim_matches(|mark| plain_mark(mark) == ' ');
        if lines.lexer.awaited.is_none() {
            comment_began = lines.number;
            lines.line(raw, &plain(raw))?;
            continue;
        }
        // Another comment's brace would close this one, and hide all between.
        if lines.lexer.awaited == Some("}")
            && plain(raw).split('}').next().is_some_and(|s| s.contains('{'))
        {
            lines.games.unclosed_comment(comment_began, lines.number);
        }
        lines.words(raw)?;
    }
    if lines.lexer.awaited.is_some() {
        lines.games.unclosed_comment(comment_began, lines.number);
    }
    lines.games.finish()
}

struct Lines<'r, 'a, 't> {
    games: Sections<'r, 'a>,
    lexer: Lexer,
    below: std::str::Lines<'t>,
    /// Of the line that was taken last.
    number: usize,
    /// Whether the last line with anything on it held tags.
    below_tags: bool,
    /// Whether it held only numbers.
    among_numbers: bool,
}

impl<'t> Lines<'_, '_, 't> {
    /// `line` is the plain form of `raw`.
    fn line(&mut self, raw: &str, line: &str) -> Result<(), Problem> {
        if line.trim_matches(',').is_empty() {
            self.games.blank_line();
            return Ok(());
        } else if self.grid(line)? || self.invader(line)? || self.heading(raw, line)? {
            return Ok(());
        }
        let rest = self.tags(raw, line)?;
        if let Some(words) = rest
            .strip_prefix([';', '；'])
            .filter(|_| self.below_tags && !resembles_a_move(&plain(rest)))
        {
            return self.games.tokens(self.number, vec![Token::Comment(words.into())], false);
        } else if !rest.is_empty() && std::mem::take(&mut self.below_tags) {
            self.lexer.semicolon_comments = !semicolons::part_moves(
                [rest].into_iter().chain(self.below.clone().map(|line| -> &str { line })),
            );
        }
        self.words(rest)
    }

    /// Takes so many more lines.
    fn take(&mut self, count: usize) -> Vec<&'t str> {
        self.number += count;
        self.below.by_ref().take(count).collect()
    }

    fn grid(&mut self, line: &str) -> Result<bool, Problem> {
        let is_row = line.len() >= 4
            && line.ends_with(|last: char| last.is_ascii_digit() || last == ',')
            && numbers_in(line).is_some();
        let first_row = !std::mem::replace(&mut self.among_numbers, is_row) && is_row;
        let from_here = || {
            [line].into_iter().chain(self.below.clone().map(|line| -> &str { line })).enumerate()
        };
        let Some(more) = first_row.then(from_here).and_then(headings::grid_end) else {
            return Ok(false);
        };
        let draft = self.games.begin_position(self.number)?;
        draft.fail(self.number, causes::GRID);
        (draft.last_line, self.among_numbers) = (self.number + more, false);
        self.take(more);
        Ok(true)
    }

    /// Invader's moves are a list like any other.
    fn invader(&mut self, line: &str) -> Result<bool, Problem> {
        let (number, is) =
            (self.number, |words| line.trim_end_matches(',').eq_ignore_ascii_case(words));
        if is("<game-info-start>") || is("<board-setup-start>") {
            let block = self.take(
                self.below.clone().take_while(|line| !line.trim_start().starts_with('<')).count(),
            );
            if is("<board-setup-start>") {
                let draft = self.games.begin_position(number)?;
                draft.start = invader::start(&block).map_err(|why| draft.fail(number, why)).ok();
            }
            return Ok(true);
        }
        Ok([
            "<game-info-end>",
            "<board-setup-end>",
            "<move-history-start>",
            "red/blue",
            "<move-history-end>",
        ]
        .into_iter()
        .any(is))
    }

    fn heading(&mut self, raw: &str, line: &str) -> Result<bool, Problem> {
        let number = self.number;
        if line.get(..5).is_some_and(|start| start.eq_ignore_ascii_case("#[am]")) {
            let fields = if raw.starts_with("#[") { &raw[1..] } else { &line[1..] };
            headings::contest(fields, self.games.begin_names(number)?);
            (self.below_tags, self.lexer.semicolon_comments) = (false, false);
        } else if !line.starts_with("//") && begins_a_position(line) {
            self.position(line)?;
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

    fn position(&mut self, text: &str) -> Result<(), Problem> {
        let draft = self.games.begin_position(self.number)?;
        let rest = headings::position(text, self.number, draft);
        match rest.strip_prefix(';') {
            Some(words) => draft.note.say(words.trim()),
            None if find_position(rest).is_some() && !rest.trim_start().starts_with(['#', '{']) => {
                draft.fail(self.number, "a line holds one position")
            }
            None => self.words(rest)?,
        }
        Ok(())
    }

    /// Takes the tags with which a line begins, if any, and returns the rest.
    fn tags<'l>(&mut self, raw: &'l str, line: &'l str) -> Result<&'l str, Problem> {
        // A name keeps its own typography, unless the tag's marks are not plain either.
        let is_plain = raw.starts_with('[') && !raw.ends_with(['］', '】']) && !raw.ends_with("”]");
        let (mut text, mut rest) =
            (if is_plain && Tag::take(raw, true).is_some() { raw } else { line }, raw);
        while let Some((tag, after)) = Tag::take(text, self.games.are_ours()) {
            self.games.tag(self.number, tag)?;
            (text, rest, self.below_tags) = (after, after.trim_start_matches(','), true);
        }
        Ok(rest)
    }

    fn words(&mut self, raw: &str) -> Result<(), Problem> {
        let (line, mut tokens) = (&*plain(raw), Vec::new());
        if let Err(rest) = self.lexer.scan(raw, &mut tokens) {
            let has_moves = tokens.iter().any(|token| matches!(token, Token::Move(_)));
            if let Some(at) = find_position(line).filter(|_| !has_moves) {
                return self.labelled_position(line, at);
            }
            // A date is a title, but not among moves.
            let miscounted = numbers_in(line)
                .is_some_and(|numbers| numbers.len() >= 5 || self.games.has_moves());
            if !has_moves && !miscounted && !resembles_a_move(line) {
                return self.games.prose(self.number, raw.trim());
            }
            // The line's number and its result still show where the bad game begins and ends.
            let result = tokens.iter().position(|token| matches!(token, Token::Result(_)));
            tokens.truncate(result.unwrap_or(tokens.len()));
            tokens.push(Token::Move(Spelling::Unreadable(causes::unreadable(line, &rest))));
            let last = rest.rsplit(' ').next().and_then(take_result);
            tokens.extend(
                last.filter(|(_, after)| after.is_empty()).map(|(claim, _)| Token::Result(claim)),
            );
        }
        let first_word = line.split([' ', '{', ';']).next().unwrap_or_default();
        self.games.tokens(
            self.number,
            tokens,
            matches!(first_word, "1-0" | "0-1" | "1:0" | "0:1" | "*"),
        )
    }

    /// A position may follow a number, or the name of its notation. Other words might say that it
    /// is not the start.
    fn labelled_position(&mut self, line: &str, at: usize) -> Result<(), Problem> {
        let label = line[..at].matches(char::is_alphabetic).collect::<String>().to_lowercase();
        if ["", "fen", "positionfen", "amazons"].contains(&label.as_str())
            && begins_a_position(&line[at..])
        {
            return self.position(&line[at..]);
        }
        let why = format!(
            "cannot account for {}: give a position as a FEN, on a line of its own",
            quoted(line)
        );
        self.games.begin_position(self.number)?.fail(self.number, why);
        Ok(())
    }
}
