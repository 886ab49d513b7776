//! Plain text, line by line: lists of moves, contest records, Invader's games, Botzone's lines, and
//! positions.

use super::causes::{self, numbers_in};
use super::draft::{Result, Spelling};
use super::headings::grid_end;
use super::replay::Reader;
use super::results::take_result;
use super::sections::Sections;
use super::shapes::{begins_a_position, find_position, resembles_a_move, resembles_a_record};
use super::tags::Tag;
use super::tokens::{Lexer, Token};
use super::{headings, invader, semicolons, sgf_tree};
use crate::notation::typography::plain_mark;
use crate::notation::{plain, quoted};

pub(super) fn read(text: &str, reader: &mut Reader) -> Result {
    let (games, lexer, below) = (Sections::new(reader), Lexer::default(), text.lines());
    let semicolons = text.contains(';') || text.contains('；');
    let mut lines = Lines { games, lexer, below, number: 0, below_tags: false, semicolons };
    let mut comment_began = 0;
    while let Some(raw) = lines.below.next() {
        lines.number += 1;
        if lines.number.is_multiple_of(4096) {
            lines.games.reader.pause()?;
        }
        let cell = quoted_cell(raw);
        let raw = cell.as_deref().unwrap_or(raw).trim_matches(|mark| plain_mark(mark) == ' ');
        let Some(closer) = lines.lexer.awaited else {
            comment_began = lines.number;
            lines.line(raw, &plain(raw))?;
            continue;
        };
        // Another comment's brace would close this one, and hide all between.
        if closer == "}" && plain(raw).split('}').next().is_some_and(|s| s.contains('{')) {
            lines.games.unclosed_comment(comment_began, lines.number);
        }
        lines.words(raw, false)?;
    }
    if lines.lexer.awaited.is_some() {
        lines.games.unclosed_comment(comment_began, lines.number);
    }
    lines.games.finish()
}

/// A spreadsheet puts a line that has quotes in quotes, and doubles its own.
fn quoted_cell(line: &str) -> Option<String> {
    let inside = line.strip_prefix('"')?.trim_end_matches([',', ';']).strip_suffix('"')?;
    (!inside.replace("\"\"", "").contains('"')).then(|| inside.replace("\"\"", "\""))
}

struct Lines<'r, 'a, 't> {
    games: Sections<'r, 'a>,
    lexer: Lexer,
    below: std::str::Lines<'t>,
    /// Of the line that was taken last.
    number: usize,
    /// Whether the last line with anything on it held tags.
    below_tags: bool,
    /// Whether the text has any.
    semicolons: bool,
}

impl Lines<'_, '_, '_> {
    /// `line` is the plain form of `raw`.
    fn line(&mut self, raw: &str, line: &str) -> Result {
        if line.trim_matches(',').is_empty() {
            self.games.blank_line();
            return Ok(());
        } else if self.grid(line)? || self.invader(line)? || self.heading(raw, line)? {
            return Ok(());
        }
        let rest = self.tags(raw, line)?;
        let is_remark = |_: &_| self.below_tags && !resembles_a_move(&plain(rest));
        if let Some(words) = rest.strip_prefix([';', '；']).filter(is_remark) {
            return self.games.tokens(self.number, vec![Token::Comment(words.into())], false);
        } else if !rest.is_empty() && std::mem::take(&mut self.below_tags) && self.semicolons {
            self.lexer.semicolon_comments = !semicolons::part_moves(rest, self.below.clone());
        }
        self.words(rest, false)
    }

    fn pass(&mut self, lines: usize) {
        self.number += self.below.by_ref().take(lines).count();
    }

    /// Below Botzone's moves, rows of numbers are more of them.
    fn grid(&mut self, line: &str) -> Result<bool> {
        let may_be_one = line.len() >= 4 && !line.contains(char::is_alphabetic);
        let below = (may_be_one && !self.games.is_botzones()).then(|| self.below.clone());
        let Some(more) = below.and_then(|below| grid_end(line, below)) else { return Ok(false) };
        let draft = self.games.begin_position(self.number)?;
        draft.fail(self.number, causes::GRID);
        draft.last_line = self.number + more;
        self.pass(more);
        Ok(true)
    }

    /// Invader's moves are a list like any other, between lines that say nothing.
    fn invader(&mut self, line: &str) -> Result<bool> {
        let (Some(name), number) = (invader::block_name(line), self.number) else {
            return Ok(line.trim_end_matches(',').eq_ignore_ascii_case("red/blue"));
        };
        let block = self.below.clone().take_while(|l| invader::block_name(&plain(l)).is_none());
        if name == "BOARD-SETUP-START" {
            let draft = self.games.begin_position(number)?;
            draft.start = invader::start(block.clone()).map_err(|why| draft.fail(number, why)).ok();
        }
        if name == "BOARD-SETUP-START" || name == "GAME-INFO-START" {
            self.pass(block.count());
        }
        Ok(true)
    }

    fn heading(&mut self, raw: &str, line: &str) -> Result<bool> {
        let number = self.number;
        if line.get(..5).is_some_and(|start| start.eq_ignore_ascii_case("#[am]")) {
            let fields = if raw.starts_with("#[") { &raw[1..] } else { &line[1..] };
            headings::contest(fields, self.games.begin_names(number)?);
            (self.below_tags, self.lexer.semicolon_comments) = (false, false);
        } else if begins_a_position(line) {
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

    fn position(&mut self, text: &str) -> Result {
        let draft = self.games.begin_position(self.number)?;
        let rest = headings::position(text, self.number, draft);
        let Some(words) = rest.strip_prefix(';') else { return self.words(rest, true) };
        draft.note.say(words.trim());
        Ok(())
    }

    /// Takes the tags with which a line begins, if any, and returns the rest.
    fn tags<'l>(&mut self, raw: &'l str, line: &'l str) -> Result<&'l str> {
        // A name keeps its own typography, unless the tag's marks are not plain either.
        let is_plain = raw.starts_with('[') && !raw.ends_with(['］', '】']) && !raw.ends_with("”]");
        let mut text = if is_plain && Tag::take(raw, true).is_some() { raw } else { line };
        let mut rest = raw;
        while let Some((tag, after)) = Tag::take(text, self.games.are_ours()) {
            self.games.tag(self.number, tag)?;
            (text, rest, self.below_tags) = (after, after.trim_start_matches(','), true);
        }
        Ok(rest)
    }

    fn words(&mut self, raw: &str, after_position: bool) -> Result {
        let (line, mut tokens) = (&*plain(raw), Vec::new());
        if let Err(rest) = self.lexer.scan(raw, &mut tokens) {
            let has_moves = tokens.iter().any(|token| matches!(token, Token::Move(_)));
            // A date is a title, but not among moves.
            let miscounted =
                numbers_in(line).is_some_and(|all| all.len() >= 5 || self.games.has_moves());
            if let Some(at) = find_position(line).filter(|_| !has_moves && !after_position) {
                return self.labelled_position(line, at);
            } else if !has_moves && !miscounted && !resembles_a_record(line) {
                return self.games.prose(self.number, raw.trim());
            }
            // The line's number and its result still show where the bad game begins and ends.
            let result = tokens.iter().position(|token| matches!(token, Token::Result(_)));
            tokens.truncate(result.unwrap_or(tokens.len()));
            tokens.push(Token::Move(Spelling::Unreadable(causes::unreadable(line, &rest))));
            if let Some((claim, "")) = rest.rsplit(' ').next().and_then(take_result) {
                tokens.push(Token::Result(claim));
            }
        }
        let first_word = line.split([' ', '{', ';']).next().unwrap_or_default();
        let terminator = matches!(first_word, "1-0" | "0-1" | "1:0" | "0:1" | "*");
        self.games.tokens(self.number, tokens, terminator)
    }

    /// A position may follow a number, or the name of its notation. Other words might say that it
    /// is not the start.
    fn labelled_position(&mut self, line: &str, at: usize) -> Result {
        let label = line[..at].matches(char::is_alphabetic).collect::<String>().to_lowercase();
        let is_neutral = ["", "fen", "positionfen", "amazons"].contains(&label.as_str());
        if is_neutral && begins_a_position(&line[at..]) {
            return self.position(&line[at..]);
        }
        let why = format!("cannot account for {}: put a FEN on a line of its own", quoted(line));
        self.games.begin_position(self.number)?.fail(self.number, why);
        Ok(())
    }
}
