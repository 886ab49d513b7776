//! Gathering the lines of a plain text into drafts, at the marks that end a game: a result, a
//! title, a tag or position, or a move numbered 1.

use super::causes::rejection;
use super::draft::{Draft, Problem, Result, Spelling, Step, botzone_start};
use super::replay::Reader;
use super::tags::{Tag, Tags, take_json};
use super::tokens::Token;
use crate::notation::quoted;
use crate::rules::{Note, Properties};

/// A list with no such marks is handed over in batches of this many moves, to save memory.
const BATCH: usize = 1 << 16;

/// How far a result has ended the draft.
#[derive(Clone, Copy, PartialEq)]
enum End {
    Open,
    /// A score stands alone above any moves. They are its game's, unless a blank line comes first.
    Score,
    Closed,
}

pub(super) struct Sections<'r, 'a> {
    pub reader: &'r mut Reader<'a>,
    draft: Draft,
    tags: Tags,
    /// Prose above the draft's moves, and its line.
    title: Option<(usize, String)>,
    /// From lines of comment, until it is clear whether they go with the game above or below.
    pending: Note,
    /// The line ends since the last move.
    gap: u32,
    end: End,
    /// Whether the draft has had a result in PGN's form, of which a game has only one.
    terminated: bool,
    /// Whether the title broke into a game, which was skipped for it.
    interrupted: bool,
    numbered_from_0: bool,
}

impl<'r, 'a> Sections<'r, 'a> {
    pub fn new(reader: &'r mut Reader<'a>) -> Self {
        Self {
            reader,
            draft: Draft::at(1),
            tags: Tags::default(),
            title: None,
            pending: Note::default(),
            gap: 0,
            end: End::Open,
            terminated: false,
            interrupted: false,
            numbered_from_0: false,
        }
    }

    pub fn is_botzones(&self) -> bool {
        self.draft.steps.last().is_some_and(|step| matches!(step.spelling, Spelling::Ids(_)))
    }

    pub fn has_moves(&self) -> bool {
        !self.draft.steps.is_empty()
    }

    pub fn are_ours(&self) -> bool {
        self.tags.are_ours()
    }

    /// We write a comment as a JSON string, and properties as an object.
    fn comment(&mut self, text: &str) {
        let (text, ours) = (text.trim(), self.are_ours() || self.draft.ours);
        if let Some((comment, more)) = take_json::<String>(text).filter(|_| ours) {
            self.pending.say(&(comment + more));
        } else if let Some((properties, more)) = take_json::<Properties>(text).filter(|_| ours) {
            self.pending.properties.extend(properties);
            self.pending.say(more.trim());
        } else {
            self.pending.say(text);
        }
    }

    /// Gives the pending comments to the position that the draft has reached.
    fn attach(&mut self) {
        if self.pending != Note::default() {
            let added = self.draft.last_note().add(&std::mem::take(&mut self.pending));
            added.unwrap_or_else(|why| self.draft.fail(self.draft.line, why));
        }
    }

    pub fn finish(mut self) -> Result {
        self.attach();
        self.flush(0)
    }

    /// Hands over the draft, and begins another at `line`.
    pub fn flush(&mut self, line: usize) -> Result {
        self.tags.move_to(&mut self.draft);
        let mut draft = std::mem::replace(&mut self.draft, Draft::at(line));
        let (title, closed) = (self.title.take(), self.end == End::Closed);
        (self.end, self.terminated) = (End::Open, false);
        let has_facts = draft.steps.len() + draft.names.len() + draft.winners.len() > 0;
        let has_board = draft.start.is_some() || draft.flaw.is_some();
        if has_facts || has_board || closed && !draft.headers.is_empty() {
            draft.headers.extend(title.map(|(_, title)| ("title".into(), title)));
            return self.reader.take(draft);
        }
        let stray = title.or(draft.headers.pop().map(|(name, _)| (draft.line, name)));
        stray.inspect(|(line, text)| self.reader.pass_over(*line, text));
        Ok(())
    }

    /// Flushes if the draft has had its moves or its result, or if `also`.
    fn begin(&mut self, line: usize, also: bool) -> Result {
        if also || self.end == End::Closed || self.has_moves() { self.flush(line) } else { Ok(()) }
    }

    pub fn begin_position(&mut self, line: usize) -> Result<&mut Draft> {
        let has_one =
            self.draft.start.is_some() || self.draft.flaw.is_some() || self.tags.has("fen");
        self.begin(line, has_one)?;
        self.tags.move_to(&mut self.draft);
        self.attach();
        self.gap = 1;
        Ok(&mut self.draft)
    }

    pub fn begin_names(&mut self, line: usize) -> Result<&mut Draft> {
        self.tags.move_to(&mut self.draft);
        self.begin(line, !self.draft.names.is_empty())?;
        Ok(&mut self.draft)
    }

    pub fn blank_line(&mut self) {
        if self.gap == 1 {
            self.attach();
        }
        self.gap = self.gap.saturating_add(1);
        self.tags.blank_line();
        if self.end == End::Score {
            self.end = End::Closed;
        }
        if std::mem::take(&mut self.interrupted) {
            self.title = None;
        }
    }

    pub fn unclosed_comment(&mut self, line: usize, last: usize) {
        self.draft.fail(line, "a comment is never closed");
        self.draft.last_line = last;
    }

    pub fn tag(&mut self, line: usize, tag: Tag) -> Result {
        self.begin(line, false)?;
        if let Some(next) = self.tags.push(line, tag) {
            let title = self.title.take_if(|(line, _)| *line > self.tags.last_line());
            self.flush(line)?;
            (self.tags, self.title) = (next, title);
        }
        Ok(())
    }

    /// Words are a title if they stand before a game. In the middle of one they might say that a
    /// move was never played, so there they are refused.
    pub fn prose(&mut self, number: usize, line: &str) -> Result {
        let announces =
            ["game", "round", "第"].iter().any(|word| line.to_ascii_lowercase().starts_with(word));
        let interrupts = self.gap < 2 && !announces && self.has_moves();
        if interrupts {
            let hint = rejection(line).unwrap_or(": start a comment with #");
            let why = format!("cannot account for {}{hint}", quoted(line));
            self.draft.unless_over = Some(Problem::at(number, why));
        }
        let unended = self.end != End::Closed;
        self.begin(number, announces && self.title.is_some() && !self.draft.winners.is_empty())?;
        self.interrupted &= !announces;
        self.interrupted |= interrupts && unended && self.reader.skipped_last;
        match &mut self.title {
            Some((_, title)) => title.extend(["\n", line]),
            None => self.title = Some((number, line.into())),
        }
        Ok(())
    }

    /// Takes a line's tokens. `terminator` says that it begins with a result in PGN's form.
    pub fn tokens(&mut self, line: usize, tokens: Vec<Token>, terminator: bool) -> Result {
        let (mut number, mut label, mut moved) = (None, None, false);
        // A line puts its labels either all before its moves, or all after.
        let mut labels_lead = None;
        let alone = terminator && tokens.iter().all(|token| !matches!(token, Token::Move(_)));
        let scores = matches!(tokens.first(), Some(Token::Result((Some(_), _))));
        if alone && scores && self.terminated {
            self.flush(line)?;
            self.end = End::Closed;
        }
        // A comment goes with whatever is before it on its line.
        let mut follows = self.draft.line == line && self.draft.start.is_some();
        for token in tokens {
            follows |= matches!(token, Token::Move(_) | Token::Result(_));
            let step = self.draft.steps.last_mut();
            match token {
                Token::Semicolon => {}
                Token::Number(found) => number = Some(found),
                Token::Opening => self.begin(line, false)?,
                Token::Label(color) if *labels_lead.get_or_insert(!moved) => label = Some(color),
                Token::Label(color) => _ = step.map(|step| step.label = Some(color)),
                Token::Time(time) => _ = step.map(|step| step.time = Some(time)),
                Token::Mark(mark) => self.draft.last_note().mark = Some(mark),
                Token::Comment(text) => self.comment(&text),
                Token::Result(claim @ (_, reason)) => {
                    self.draft.claim(claim);
                    self.terminated |= alone || moved && reason.is_none();
                    let started =
                        self.has_moves() || self.draft.start.is_some() || self.tags.has("fen");
                    if started || alone && !self.tags.is_empty() {
                        self.end = End::Closed;
                    } else if alone && scores && self.end == End::Open {
                        self.end = End::Score;
                    }
                }
                Token::Move(spelling) => {
                    let step =
                        Step { gap: self.gap, label: label.take(), ..Step::new(spelling, line) };
                    self.step(step, number.take())?;
                    (self.gap, moved) = (0, true);
                }
            }
            if follows {
                self.attach();
            }
        }
        self.gap += u32::from(moved);
        Ok(())
    }

    fn step(&mut self, mut step: Step, number: Option<u64>) -> Result {
        let is_first = number == Some(u64::from(!self.numbered_from_0));
        // Both moves of the first pair may be numbered 1.
        let counts_again = is_first && self.draft.steps.len() >= 2;
        if self.end == End::Closed || counts_again {
            self.flush(step.line)?;
        }
        if !self.has_moves() {
            let announced = is_first || !self.tags.is_empty() || !self.draft.names.is_empty();
            if std::mem::take(&mut self.interrupted) && !announced {
                let why = "these moves may be the rest of the game above";
                self.draft.unless_whole = Some(Problem::at(step.line, why));
            }
            self.tags.move_to(&mut self.draft);
            (self.end, self.terminated, self.numbered_from_0) =
                (End::Open, false, number == Some(0));
            if matches!(step.spelling, Spelling::Ids(_)) && self.draft.start.is_none() {
                (self.draft.start, self.draft.states_turn) = (botzone_start(), true);
            }
        }
        if self.pending != Note::default() {
            step.notes = Some(Box::new([std::mem::take(&mut self.pending), Note::default()]));
        }
        self.draft.steps.push(step);
        if self.draft.steps.len() >= BATCH {
            self.draft.headers.extend(self.title.take().map(|(_, title)| ("title".into(), title)));
            self.reader.take_some(&mut self.draft)?;
        }
        Ok(())
    }
}
