//! Playing a list of moves from the start that suits it.

use super::draft::{Problem, Result, Step};
use crate::notation::PRESETS;
use crate::notation::positions::presets;
use crate::rules::{History, Position, Variant};

/// A list of fewer moves than this is often legal from the start by chance.
pub(super) const CONVINCING: usize = 3;

/// The steps between gaps of at least this width.
pub(super) fn pieces(steps: &[Step], gap: u32) -> impl Iterator<Item = &[Step]> {
    steps.chunk_by(move |_, next| next.gap < gap)
}

/// The starts that a list may have.
pub(super) struct Starts {
    /// If the first is on the standard board, it is taken whenever the moves allow.
    pub candidates: Vec<Position>,
    /// Whether the first move may decide who starts.
    pub either_side: bool,
}

impl Starts {
    pub fn only(start: Position) -> Self {
        Self { candidates: vec![start], either_side: false }
    }

    /// The moves that are legal from one start, and what stopped them.
    pub fn run(&self, mut start: Position, steps: &[Step]) -> (History, Option<Problem>) {
        let geometry = start.geometry();
        let origin = steps.first().and_then(|step| geometry.find(step.named(geometry).ok()?.0[0]));
        if self.either_side
            && origin.is_some_and(|origin| start.amazons(!start.turn()).contains(origin))
        {
            let other_side = Variant { first: Some(!start.turn()), ..Variant::default() };
            start = start.vary(other_side).unwrap_or(start);
        }
        let mut history = History::new(start);
        for (turn, step) in (1..).zip(steps) {
            match step.check(history.end()) {
                Ok(mv) => history.push_unchecked(mv),
                Err(problem) => return (history, Some(Problem { turn, ..problem })),
            }
        }
        (history, None)
    }

    /// How many moves are legal from the start that suits them best.
    pub fn legal_moves(&self, steps: &[Step]) -> usize {
        let runs = self.candidates.iter().map(|&start| self.run(start, steps).0);
        runs.map(|history| history.moves().len()).max().unwrap_or(0)
    }

    /// The length of the first game, if it ends on the board, at the end of a line.
    pub fn finished_length(&self, steps: &[Step]) -> Option<usize> {
        self.candidates.iter().find_map(|&start| {
            let (history, _) = self.run(start, steps);
            let length = history.moves().len();
            let ends_line = steps.get(length).is_none_or(|next| next.gap > 0);
            (length > 0 && ends_line && history.end().winner().is_some()).then_some(length)
        })
    }

    /// The game that takes up all the steps.
    pub fn game(&self, steps: &[Step]) -> Result<History> {
        self.longest_game(steps, false)
    }

    /// If it `may_break`, the first game of some steps, with a move for each that it takes up.
    pub fn longest_game(&self, steps: &[Step], may_break: bool) -> Result<History> {
        let (mut games, mut failure) = (Vec::new(), None::<Problem>);
        let usual =
            self.candidates.first().filter(|first| first.geometry() == presets()[0].geometry());
        let is_usual = |game: &History| usual.is_some_and(|usual| starts_as(game, usual));
        for &start in &self.candidates {
            match self.run(start, steps) {
                (history, None) if is_usual(&history) => return Ok(history),
                (history, None) => games.push(history),
                (history, Some(problem)) => match may_break.then(|| self.break_in(&history, steps))
                {
                    Some(Some(length)) => games.push(history.prefix(length)),
                    _ => {
                        failure =
                            failure.filter(|other| other.turn >= problem.turn).or(Some(problem))
                    }
                },
            }
        }
        let longest = games.iter().map(|game| game.moves().len()).max();
        games.retain(|game| Some(game.moves().len()) == longest);
        match &games[..] {
            [] => Err(failure.unwrap_or_default()),
            [game, others @ ..] if others.is_empty() || is_usual(game) => Ok(game.clone()),
            several => {
                let named = presets().iter().zip(PRESETS);
                let fitting =
                    named.filter(|(start, _)| several.iter().any(|game| starts_as(game, start)));
                let names =
                    fitting.map(|(_, (name, _))| name).collect::<Vec<_>>().join(" and from ");
                let why = format!("the moves are legal from {names}: say which with setup=");
                Err(Problem::at(steps.first().map_or(0, |step| step.line), why))
            }
        }
    }

    /// Where a game ends, if the step after `history` is illegal because another has begun.
    fn break_in(&self, history: &History, steps: &[Step]) -> Option<usize> {
        let legal = history.moves().len();
        if legal > 0 && history.end().winner().is_some() && steps[legal].gap > 0 {
            return Some(legal);
        }
        let at = widest_gap(&steps[..=legal])?;
        (self.legal_moves(&steps[at..=legal]) > legal - at).then_some(at)
    }
}

/// The first step after the widest gap, if that could part two games: a gap that stands out from
/// those before it, and not just the line end after every move or pair.
pub(super) fn widest_gap(steps: &[Step]) -> Option<usize> {
    let widest = steps.iter().skip(1).map(|step| step.gap).max()?;
    let at = pieces(steps, widest).next()?.len();
    let regular = steps.get(2 * at).is_some_and(|step| step.gap == widest);
    (at >= CONVINCING || widest > 1 && at > 1 && !regular).then_some(at).filter(|_| widest > 0)
}

/// Whether the pieces stand the same, whoever is to move.
fn starts_as(game: &History, start: &Position) -> bool {
    let [a, b] = [game.start(), start].map(Position::setup);
    (a.geometry, a.amazons, a.arrows) == (b.geometry, b.amazons, b.arrows)
}
