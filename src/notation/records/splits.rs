//! Where the games of a list end, when only white space parts them.

use super::draft::{Layout, Problem, Result, Step};
use super::gaps::{self, could_part_games};
use super::lists::{CONVINCING, Starts, pieces, widest_gap};
use crate::rules::History;
use std::cell::LazyCell;

/// Some steps in a row, and the game that they make.
pub(super) struct Part {
    pub length: usize,
    pub game: Result<History>,
    /// A warning that the steps could be several games.
    pub doubt: Option<Problem>,
}

/// Shares out all the steps. `named` says that they are known to be between two players, so that
/// a gap alone does not end a bad game.
pub(super) fn split(starts: &Starts, steps: &[Step], layout: Layout, named: bool) -> Vec<Part> {
    let whole =
        |steps: &[Step]| Part { length: steps.len(), game: starts.game(steps), doubt: None };
    match layout {
        _ if steps.is_empty() => vec![whole(steps)],
        Layout::OneGame => vec![whole(steps)],
        Layout::GamePerLine => pieces(steps, 1).map(whole).collect(),
        Layout::GamePerParagraph => pieces(steps, 2).map(whole).collect(),
        Layout::Guess => match by_playing(starts, steps, named) {
            Some(parts) if parts.len() == 1 => parts,
            Some(parts) => reconsider(parts, starts, steps, named),
            None => by_gaps(starts, steps, named),
        },
    }
}

/// Checks a legal reading against the gaps, since one bad move can turn a game into two legal ones.
fn reconsider(mut parts: Vec<Part>, starts: &Starts, steps: &[Step], named: bool) -> Vec<Part> {
    if !parts.iter().all(Part::is_sure) {
        // The gaps between the other games may settle a doubt.
        let other = by_gaps(starts, steps, named);
        parts = if other.iter().all(|part| part.game.is_ok()) { other } else { parts };
    }
    let separator = LazyCell::new(|| gaps::separator(starts, steps).filter(|_| !named));
    let (widest, mut at) = (gaps::widest(steps), 0);
    for index in 1..parts.len() {
        let before = &steps[at..at + parts[index - 1].length];
        at += before.len();
        let (gap, after) = (steps[at].gap, &steps[at..at + parts[index].length]);
        if !parts[index - 1].game.as_ref().is_ok_and(|game| game.end().winner().is_none())
            || separator.is_some_and(|separator| gap >= separator)
            || gap >= gaps::widest(after) && gaps::evidence(starts, before, after) > 1
        {
            continue;
        } else if named || gap < widest {
            return by_gaps(starts, steps, named);
        }
        let why = format!(
            "read as a new game, but it may be the game above with one bad move: say which with \
             format=\"game-per-{}\" or format=\"one-game\"",
            unit(gap)
        );
        parts[index].doubt.get_or_insert(Problem::at(after[0].line, why));
    }
    parts
}

/// Plays each game as far as it goes. One bad move makes this unreliable, even for what came before.
fn by_playing(starts: &Starts, mut steps: &[Step], named: bool) -> Option<Vec<Part>> {
    let mut parts = Vec::new();
    while !steps.is_empty() {
        let game = starts.longest_game(steps, true).ok()?;
        let taken;
        (taken, steps) = steps.split_at(game.moves().len());
        parts.push(Part::checked(starts, taken, game, named));
    }
    Some(parts)
}

/// Cuts at the gaps that part games throughout the list, and around games that end on the board.
/// Nothing else can be trusted: the rest of a bad game is often legal from the start.
fn by_gaps(starts: &Starts, steps: &[Step], named: bool) -> Vec<Part> {
    let mut parts = Vec::new();
    for mut rest in if named { vec![steps] } else { gaps::cut(starts, steps) } {
        while !rest.is_empty() {
            // A bad move can also end a game early, and then the moves go on.
            let stops = |&length: &usize| {
                let (game, after) = rest.split_at(length);
                gaps::evidence(starts, game, &after[..after.len().min(CONVINCING)]) >= 0
            };
            let length = starts.finished_length(rest).filter(stops).unwrap_or(rest.len());
            let part = match starts.game(&rest[..length]) {
                Ok(game) => Part::checked(starts, &rest[..length], game, named),
                Err(mut problem) => {
                    let resumes = |&at: &usize| {
                        rest[at].gap > 0 && starts.finished_length(&rest[at..]).is_some()
                    };
                    let length = (1..length).find(resumes).unwrap_or(length);
                    if problem.turn > length {
                        let why = "the game is unfinished, and nothing parts it from the next";
                        problem = Problem::at(rest[length - 1].line, why);
                    } else if let Some(gap) = gaps::undecided(starts, &rest[..length]) {
                        let each = unit(gap);
                        problem.why +=
                            &format!("; if each {each} is a game, say format=\"game-per-{each}\"");
                    }
                    Part { length, game: Err(problem), doubt: None }
                }
            };
            rest = &rest[part.length..];
            parts.push(part);
        }
    }
    parts
}

fn unit(gap: u32) -> &'static str {
    if gap == 1 { "line" } else { "paragraph" }
}

impl Part {
    fn is_sure(&self) -> bool {
        self.game.is_ok() && self.doubt.is_none()
    }

    /// A legal game, unless its lines or paragraphs are each a game too. Short ones often are by
    /// chance, so they get only a warning, or none if they are `named` or begin with different sides.
    fn checked(starts: &Starts, steps: &[Step], game: History, named: bool) -> Self {
        let length = steps.len();
        let gap = steps.iter().skip(1).map(|step| step.gap).max().unwrap_or(0);
        let later = || pieces(steps, gap).skip(1);
        if !could_part_games(steps, gap)
            || later().any(|piece| starts.legal_moves(piece) < piece.len())
        {
            return Self { length, game: Ok(game), doubt: None };
        }
        let (line, each) = (later().next().map_or(0, |piece| piece[0].line), unit(gap));
        let choice = format!("say which with format=\"one-game\" or format=\"game-per-{each}\"");
        if widest_gap(steps).is_some() && later().any(|piece| piece.len() >= CONVINCING) {
            let why = format!("these moves are legal as one game and as several: {choice}");
            return Self { length, game: Err(Problem::at(line, why)), doubt: None };
        }
        let alike = Starts::only(*game.start());
        if named || later().any(|piece| alike.legal_moves(piece) < piece.len()) {
            return Self { length, game: Ok(game), doubt: None };
        }
        let count = if later().count() == 1 { "two" } else { "several" };
        let why =
            format!("read as one game, but the moves are legal as {count} games too: {choice}");
        Self { length, game: Ok(game), doubt: Some(Problem::at(line, why)) }
    }
}
