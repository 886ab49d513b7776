//! Plain text, line by line: lists of moves, contest records, Botzone's lines, and positions.

use super::VERSION;
use super::draft::{Draft, Problem, Spelling, Step, Who, botzone_start};
use super::replay::Reader;
use super::tokens::{Lexer, Token, take_result};
use crate::notation::move_text::resembles_a_move;
use crate::notation::positions::cgsuite_rows;
use crate::notation::typography::numbered_lines;
use crate::notation::{check_version, parse_position, plain, quoted};
use crate::rules::{Color, Reason};

/// Tags that are not headers. A header of such a name is written in quotes.
pub(super) const RESERVED_TAGS: [&str; 5] = ["amazons", "fen", "variant", "reason", "result"];

pub(super) fn read(text: &str, reader: &mut Reader) -> Result<(), Problem> {
    let mut text_reader = Lines {
        reader,
        draft: Draft::at(1),
        title: None,
        gap: 0,
        closed: false,
        numbered_from_0: false,
    };
    let (mut lexer, mut tokens, mut comment_began) = (Lexer::default(), Vec::new(), 0);
    for (number, raw) in numbered_lines(text) {
        if number % 4096 == 0 {
            text_reader.reader.pause()?;
        }
        let line = plain(raw);
        let line = line.trim();
        if lexer.awaited.is_none() {
            comment_began = number;
            if line.trim_matches(',').is_empty() {
                text_reader.gap += 1;
                continue;
            } else if text_reader.heading(number, raw.trim(), line)? {
                continue;
            }
        }
        tokens.clear();
        match lexer.scan(&line.to_ascii_lowercase(), &mut tokens) {
            Ok(()) => text_reader.tokens(number, &mut tokens)?,
            Err(rest)
                if resembles_a_move(line)
                    || is_mostly_digits(line) && !text_reader.draft.steps.is_empty() =>
            {
                let why = format!("cannot account for {} in {}", quoted(rest), quoted(line));
                tokens = vec![Token::Move(Spelling::Unreadable(why))];
                text_reader.tokens(number, &mut tokens)?;
            }
            Err(_) => text_reader.prose(number, raw.trim())?,
        }
    }
    if lexer.awaited.is_some() {
        text_reader.draft.fail(comment_began, "a comment is never closed");
    }
    text_reader.flush(0)
}

fn is_mostly_digits(line: &str) -> bool {
    line.split_whitespace().all(|word| word.parse::<i64>().is_ok())
}

struct Lines<'r, 'a> {
    reader: &'r mut Reader<'a>,
    draft: Draft,
    /// Prose above the draft's moves, and its line.
    title: Option<(usize, String)>,
    /// The line ends since the last move.
    gap: u32,
    /// Whether a result has ended the draft's moves.
    closed: bool,
    numbered_from_0: bool,
}

impl Lines<'_, '_> {
    /// Hands over the draft, and begins another at `line`.
    fn flush(&mut self, line: usize) -> Result<(), Problem> {
        let mut draft = std::mem::replace(&mut self.draft, Draft::at(line));
        let title = self.title.take();
        self.closed = false;
        if !draft.steps.is_empty()
            || draft.start.is_some()
            || draft.flaw.is_some()
            || !draft.names.is_empty()
        {
            draft.headers.extend(title.map(|(_, title)| ("title".into(), title)));
            return self.reader.take(draft);
        }
        if let Some((line, text)) =
            title.or(draft.headers.pop().map(|(name, _)| (draft.line, name)))
        {
            self.reader.pass_over(line, &text);
        }
        Ok(())
    }

    fn flush_if_played(&mut self, line: usize) -> Result<(), Problem> {
        if self.closed || !self.draft.steps.is_empty() { self.flush(line) } else { Ok(()) }
    }

    /// Reads a line that stands above a game's moves, if this is one.
    fn heading(&mut self, number: usize, raw: &str, line: &str) -> Result<bool, Problem> {
        if line.get(..5).is_some_and(|start| start.eq_ignore_ascii_case("#[am]")) {
            if !self.draft.names.is_empty() {
                self.flush(number)?;
            }
            self.flush_if_played(number)?;
            self.contest(if raw.starts_with("#[") { &raw[1..] } else { &line[1..] });
        } else if let Some((name, quoted_name, value)) = tag(raw).or_else(|| tag(line)) {
            self.flush_if_played(number)?;
            if let Err(why) = self.tag(name, quoted_name, value) {
                self.draft.fail(number, why);
            }
        } else if let Some(position) = position_in(line) {
            if self.draft.start.is_some() || self.draft.flaw.is_some() {
                self.flush(number)?;
            }
            self.flush_if_played(number)?;
            self.draft.line = number;
            match parse_position(position) {
                Ok(start) => self.draft.start = Some(start),
                Err(why) => self.draft.fail(number, why),
            }
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// `[AM][first team][second team][result][date and place][event]`
    fn contest(&mut self, fields: &str) {
        let fields = fields.rsplit_once(']').map_or(fields, |(inside, _)| inside);
        for (index, field) in fields.split("][").map(str::trim).enumerate() {
            match (index, field) {
                (1, _) => self.draft.names.push((Who::First, field.into())),
                (2, _) => self.draft.names.push((Who::Second, field.into())),
                // Unfilled placeholders contain these phrases, so nothing else will do.
                (3, "先手胜") => self.draft.winners.push(Who::First),
                (3, "后手胜") => self.draft.winners.push(Who::Second),
                (4, _) => self.draft.headers.push(("date".into(), field.into())),
                (5, _) => self
                    .draft
                    .headers
                    .push(("event".into(), field.split(']').next().unwrap_or(field).into())),
                _ => {}
            }
        }
    }

    fn tag(&mut self, name: String, quoted_name: bool, value: String) -> Result<(), String> {
        let (draft, word) = (&mut self.draft, value.to_ascii_lowercase());
        match name.as_str() {
            _ if quoted_name => draft.headers.push((name, value)),
            "amazons" => check_version(value.parse().unwrap_or(0), VERSION).map_err(|why| why.0)?,
            "fen" => draft.start = Some(parse_position(&value).map_err(|why| why.to_string())?),
            "variant" if word == "misere" => draft.misere = Some(true),
            "variant" if word == "amazons" || word == "standard" => {}
            "variant" => return Err(format!("the variant {} is unknown", quoted(&value))),
            "reason" => {
                draft.reason = Some(
                    Reason::named(&word)
                        .ok_or(format!("the reason {} is unknown", quoted(&value)))?,
                )
            }
            "result" => match take_result(&word) {
                Some((Token::Result(winner, _), _)) => draft.winners.extend(winner),
                _ => draft.headers.push((name, value)),
            },
            "white" => draft.names.push((Who::Called(Color::White), value)),
            "black" => draft.names.push((Who::Called(Color::Black), value)),
            _ => draft.headers.push((name, value)),
        }
        Ok(())
    }

    /// Words are a title if they stand before a game. In the middle of one they might say that a
    /// move was never played, so there they are refused.
    fn prose(&mut self, number: usize, line: &str) -> Result<(), Problem> {
        let announces =
            ["game", "round", "第"].iter().any(|word| line.to_ascii_lowercase().starts_with(word));
        if self.gap < 2 && !announces && !self.draft.steps.is_empty() {
            let why = format!("cannot account for {}: start a comment with #", quoted(line));
            self.draft.unless_over = Some(Problem::at(number, why));
        }
        self.flush_if_played(number)?;
        match &mut self.title {
            Some((_, title)) => title.extend(["\n", line]),
            None => self.title = Some((number, line.into())),
        }
        Ok(())
    }

    fn tokens(&mut self, line: usize, tokens: &mut Vec<Token>) -> Result<(), Problem> {
        let (mut number, mut label, mut moved) = (None, None, false);
        // A line puts its labels either all before its moves, or all after.
        let mut labels_lead = None;
        for token in tokens.drain(..) {
            match token {
                Token::Number(found) => number = Some(found),
                Token::Opening => self.flush_if_played(line)?,
                Token::Label(color) if *labels_lead.get_or_insert(!moved) => label = Some(color),
                Token::Label(color) => self
                    .draft
                    .steps
                    .last_mut()
                    .into_iter()
                    .for_each(|step| step.label = Some(color)),
                Token::Time(time) => {
                    self.draft.steps.last_mut().into_iter().for_each(|step| step.time = Some(time))
                }
                Token::Result(winner, reason) => {
                    self.draft.winners.extend(winner);
                    self.draft.reason = self.draft.reason.or(reason);
                    self.closed = !self.draft.steps.is_empty() || self.draft.start.is_some();
                }
                Token::Move(spelling) => {
                    self.step(
                        Step { gap: self.gap, label: label.take(), ..Step::new(spelling, line) },
                        number.take(),
                    )?;
                    (self.gap, moved) = (0, true);
                }
            }
        }
        self.gap += u32::from(moved);
        Ok(())
    }

    fn step(&mut self, step: Step, number: Option<u64>) -> Result<(), Problem> {
        let counts_again =
            number == Some(u64::from(!self.numbered_from_0)) && self.draft.steps.len() >= 2;
        if self.closed || counts_again {
            self.flush(step.line)?;
        }
        if self.draft.steps.is_empty() {
            self.numbered_from_0 = number == Some(0);
            if matches!(step.spelling, Spelling::Ids(_)) && self.draft.start.is_none() {
                self.draft.start = botzone_start();
            }
        }
        self.draft.steps.push(step);
        Ok(())
    }
}

/// `[Name "value"]` or `["name" "value"]`: the name, whether it was in quotes, and the value.
fn tag(line: &str) -> Option<(String, bool, String)> {
    let inside = line.strip_prefix('[')?.strip_suffix(']')?;
    if inside.starts_with('"') {
        let mut texts = serde_json::Deserializer::from_str(inside).into_iter::<String>();
        let (name, value) = (texts.next()?.ok()?, texts.next()?.ok()?);
        return texts.next().is_none().then_some((name, true, value));
    }
    let (name, value) = inside.split_once(' ')?;
    Some((name.to_ascii_lowercase(), false, serde_json::from_str(value).ok()?))
}

/// The part of a line that is meant as a FEN or a CGSuite position, well formed or not.
fn position_in(line: &str) -> Option<&str> {
    let first = line.split(' ').next()?;
    if first.contains('|') && cgsuite_rows(first).is_some() {
        return Some(first);
    }
    let is_fen = first.matches('/').count() >= 2
        && first.contains(['q', 'Q'])
        && first.chars().all(|mark| "0123456789/qQtTpP*[]-".contains(mark));
    is_fen.then(|| line.split(['#', '{', ';']).next().unwrap_or(line))
}
