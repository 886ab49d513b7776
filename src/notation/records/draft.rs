//! A game as a file tells it, before anything is checked.

use super::results::{Claim, Who, take_result};
use super::{Notation, VERSION};
use crate::notation::typography::printable;
use crate::notation::{check_version, parse_position, plain, quoted};
use crate::rules::{
    Color, Game, Geometry, IllegalMove, Move, NamedMove, Note, Position, Reason, Square, Variant,
};
use std::fmt;

/// Where one game of a plain list ends and the next begins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Layout {
    /// Wherever the moves show that it must.
    #[default]
    Guess,
    OneGame,
    GamePerLine,
    GamePerParagraph,
}

/// What the caller says, for what the content cannot.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    pub notation: Option<Notation>,
    pub layout: Layout,
    /// The start of games that state none.
    pub setup: Option<Position>,
    pub variant: Variant,
    /// Whether a bad game is a warning, in place of an error.
    pub skip: bool,
}

/// Something wrong, and where. Numbers count from 1, and 0 means that there is none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Problem {
    pub game: usize,
    pub line: usize,
    pub turn: usize,
    pub illegal: bool,
    pub why: String,
}

pub(super) type Result<T = (), E = Problem> = std::result::Result<T, E>;

impl Problem {
    pub(super) fn at(line: usize, why: impl ToString) -> Self {
        Self { line, why: why.to_string(), ..Self::default() }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let places = [("game", self.game), ("line", self.line), ("move", self.turn)];
        let known: Vec<_> =
            places.iter().filter(|p| p.1 > 0).map(|(what, n)| format!("{what} {n}")).collect();
        let colon = if known.is_empty() { "" } else { ": " };
        write!(f, "{}{colon}{}", known.join(", "), printable(&self.why))
    }
}

#[derive(Clone, Debug)]
pub(super) enum Spelling {
    Names(NamedMove),
    /// Square ids, which depend on the board's size.
    Ids([u64; 3]),
    /// Something in the place of a move that is none, and why.
    Unreadable(String),
}

#[derive(Clone, Debug)]
pub(super) struct Step {
    pub spelling: Spelling,
    pub line: usize,
    /// The line ends since the step before, in a plain list. Two make a blank line.
    pub gap: u32,
    /// The mover's colour, as the file calls it.
    pub label: Option<Color>,
    pub time: Option<f64>,
    /// On the positions before and after it.
    pub notes: Option<Box<[Note; 2]>>,
}

impl Step {
    pub fn new(spelling: Spelling, line: usize) -> Self {
        Self { spelling, line, gap: 0, label: None, time: None, notes: None }
    }

    pub fn named(&self, geometry: &Geometry) -> Result<NamedMove> {
        let refuse = |why: &str| Err(Problem::at(self.line, why));
        match &self.spelling {
            Spelling::Names(named) => Ok(*named),
            Spelling::Ids(ids) if ids.iter().all(|&id| id < geometry.area() as u64) => {
                Ok(Move::from(ids.map(|id| Square::new(id as usize))).named(geometry))
            }
            Spelling::Ids(ids) => {
                refuse(&format!("the actions {ids:?} are off a {geometry:?} board"))
            }
            Spelling::Unreadable(why) => refuse(why),
        }
    }

    pub fn is_readable(&self) -> bool {
        !matches!(self.spelling, Spelling::Unreadable(_))
    }

    /// The move's squares, if they are on the board.
    pub fn locate(&self, geometry: &'static Geometry) -> Option<Move> {
        self.is_readable().then(|| self.named(geometry).ok()?.locate(geometry).ok())?
    }

    pub fn check(&self, position: &Position) -> Result<Move> {
        let illegal = |why: IllegalMove| Problem { illegal: true, ..Problem::at(self.line, why) };
        position.check(self.named(position.geometry())?).map_err(illegal)
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Draft {
    pub line: usize,
    /// The last line, where the steps do not show it.
    pub last_line: usize,
    pub start: Option<Position>,
    /// Whether the start says who is to move.
    pub states_turn: bool,
    /// Who is to move, if the file says so without giving a start.
    pub first: Option<Color>,
    /// Whether this package wrote it, so that a variant that it does not state is not played.
    pub ours: bool,
    /// The board's size, if that is all that is known of the start.
    pub size: Option<&'static Geometry>,
    /// Whether `cross` is the start if the moves allow it.
    pub cross: bool,
    pub misere: Option<bool>,
    /// Whether the file's White is our Black, for when no move shows it.
    pub swapped: Option<bool>,
    pub steps: Vec<Step>,
    /// Every statement of the winner. They must agree.
    pub winners: Vec<Who>,
    pub reason: Option<Reason>,
    pub names: Vec<(Who, String)>,
    /// SGF's ranks (`R`) and teams (`T`), each with its player's colour as the file calls it.
    pub player_facts: Vec<(Color, char, String)>,
    pub headers: Vec<(String, String)>,
    /// On the start.
    pub note: Note,
    /// Each with the number of steps before it.
    pub variations: Vec<(usize, Self)>,
    /// The game as our JSON gives it, of a line of that format or of a variation in SGF.
    pub stated: Option<Game>,
    /// A problem unless the game is over by then.
    pub unless_over: Option<Problem>,
    /// A problem unless the first game is played to its end.
    pub unless_whole: Option<Problem>,
    /// A problem in any case.
    pub flaw: Option<Problem>,
    /// What was left out of this game.
    pub caveats: Vec<Problem>,
}

impl Draft {
    pub fn at(line: usize) -> Self {
        Self { line, ..Self::default() }
    }

    /// For a line between records that looks like a part of one.
    pub fn debris(line: usize, text: &str) -> Self {
        let why = format!("cannot account for {}", quoted(text));
        Self { flaw: Some(Problem::at(line, why)), ..Self::at(line) }
    }

    pub fn fail(&mut self, line: usize, why: impl ToString) {
        self.flaw.get_or_insert_with(|| Problem::at(line, why));
    }

    pub fn leave_out_half_turn(&mut self, line: usize) {
        self.caveats.push(Problem::at(line, "the last turn has no arrow yet, and is left out"));
    }

    /// On the position after the steps so far.
    pub fn last_note(&mut self) -> &mut Note {
        let step = self.steps.last_mut();
        step.map_or(&mut self.note, |step| &mut step.notes.get_or_insert_default()[1])
    }

    pub fn claim(&mut self, (winner, reason): Claim) {
        self.winners.extend(winner);
        self.reason = self.reason.or(reason);
    }

    /// Takes a fact by the name of its tag, in lower case. Most are headers.
    pub fn describe(&mut self, name: &str, value: &str) -> Result<(), String> {
        let word = plain(value).trim().to_lowercase();
        let unknown = || format!("the {name} {} is unknown", quoted(value));
        match name {
            "amazons" => self.ours = read_version(value, VERSION).map(|_| true)?,
            "fen" => {
                self.start = Some(parse_position(value).map_err(|why| why.to_string())?);
                self.states_turn = !value.contains('|') && value.contains(['/', ' ']);
            }
            "variant" if word == "amazons" => {}
            "variant" => self.misere = Some(is_misere(&word).ok_or_else(unknown)?),
            "reason" => self.reason = Some(Reason::named(&word).ok_or_else(unknown)?),
            "result" => match take_result(&word) {
                Some((claim, _)) => self.claim(claim),
                None => self.headers.push((name.into(), value.into())),
            },
            "white" => self.names.push((Who::Called(Color::White), value.into())),
            "black" => self.names.push((Who::Called(Color::Black), value.into())),
            _ => self.headers.push((name.into(), value.into())),
        }
        Ok(())
    }
}

/// Checks a format's version, which a spreadsheet or a data frame may have turned into `1.0`.
pub(super) fn read_version(text: &str, newest: u32) -> Result<u32, String> {
    let whole =
        text.trim().parse().ok().filter(|number: &f64| number.fract() == 0.0 && *number >= 1.0);
    let version = whole.ok_or_else(|| format!("{} is not a version", quoted(text)))? as u32;
    check_version(version, newest).map(|()| version).map_err(|why| why.0)
}

/// What the name of a variant, in lower case, says about misère.
pub(super) fn is_misere(name: &str) -> Option<bool> {
    match name.trim_end_matches(" play").trim_end_matches(" amazons") {
        "misere" | "misère" => Some(true),
        "standard" | "normal" => Some(false),
        _ => None,
    }
}

/// Botzone's board, on which Black starts.
pub(super) fn botzone_start() -> Option<Position> {
    let black_first = Variant { first: Some(Color::Black), ..Variant::default() };
    parse_position("8x8").and_then(|start| start.vary(black_first)).ok()
}

/// Six of Botzone's numbers. They give ids, which tell the reader that the game is Botzone's.
pub(super) fn botzone_move(numbers: [i64; 6]) -> Spelling {
    if numbers.iter().all(|number| (0..8).contains(number)) {
        return Spelling::Ids([0, 2, 4].map(|at| (numbers[at] + 8 * numbers[at + 1]) as u64));
    }
    let why = "is not a move on Botzone's board, which counts from 0 to 7";
    Spelling::Unreadable(format!("{numbers:?} {why}"))
}
