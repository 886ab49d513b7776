//! Finding the start of a list of moves, and where its games end.

use super::draft::{Layout, Problem, Step};
use crate::notation::PRESETS;
use crate::notation::positions::presets;
use crate::rules::{History, Position, Variant};

/// A list of fewer moves than this is often legal from the start by chance.
const CONVINCING: usize = 3;

/// The starts that a list may have.
pub(super) struct Starts {
    pub candidates: Vec<Position>,
    /// Whether the first move may decide who starts.
    pub either_side: bool,
}

impl Starts {
    /// The moves that are legal from one start, and what stopped them.
    fn run(&self, mut start: Position, steps: &[Step]) -> (History, Option<Problem>) {
        let geometry = start.geometry();
        let origin = steps.first().and_then(|step| geometry.find(step.named(geometry).ok()?.0[0]));
        if self.either_side
            && origin.is_some_and(|origin| start.amazons(!start.turn()).contains(origin))
        {
            start = start
                .vary(Variant { first: Some(!start.turn()), ..Variant::default() })
                .unwrap_or(start);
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
    fn legal_moves(&self, steps: &[Step]) -> usize {
        self.candidates
            .iter()
            .map(|&start| self.run(start, steps).0.moves().len())
            .max()
            .unwrap_or(0)
    }

    /// The first game of some steps. It has one move for each step that it takes up.
    pub fn first_game(&self, steps: &[Step], layout: Layout) -> Result<History, Problem> {
        let steps = &steps[..piece_length(steps, layout.least_gap())];
        let (mut games, mut failure) = (Vec::new(), None::<Problem>);
        for &start in &self.candidates {
            match self.run(start, steps) {
                (history, None) if is_preset(&start, 0) => {
                    return self.unless_ambiguous(history, steps, layout);
                }
                (history, None) => games.push(history),
                (history, Some(problem)) => {
                    match self.break_in(&history, steps).filter(|_| layout == Layout::Guess) {
                        Some(length) => games.push(history.prefix(length)),
                        None => {
                            failure =
                                failure.filter(|other| other.turn >= problem.turn).or(Some(problem))
                        }
                    }
                }
            }
        }
        let longest = games.iter().map(|game| game.moves().len()).max();
        games.retain(|game| Some(game.moves().len()) == longest);
        match &games[..] {
            [] => Err(failure.unwrap_or_default()),
            [game, others @ ..] if others.is_empty() || is_preset(game.start(), 0) => {
                self.unless_ambiguous(game.clone(), steps, layout)
            }
            several => {
                let names: Vec<_> = (0..PRESETS.len())
                    .filter(|&i| several.iter().any(|game| is_preset(game.start(), i)))
                    .map(|i| PRESETS[i].0)
                    .collect();
                let why = format!(
                    "the moves are legal from {}: say which with setup=",
                    names.join(" and from ")
                );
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

    /// Refuses a game whose lines or paragraphs are each a game too.
    fn unless_ambiguous(
        &self,
        game: History,
        steps: &[Step],
        layout: Layout,
    ) -> Result<History, Problem> {
        let steps = &steps[..game.moves().len()];
        let Some(at) = widest_gap(steps).filter(|_| layout == Layout::Guess) else {
            return Ok(game);
        };
        let gap = steps[at].gap;
        let pieces = || steps.chunk_by(|_, next| next.gap < gap);
        if pieces().skip(1).all(|piece| self.legal_moves(piece) == piece.len())
            && pieces().skip(1).any(|piece| piece.len() >= CONVINCING)
        {
            let each = if gap == 1 { "line" } else { "paragraph" };
            let why = format!(
                "these moves are legal as one game and as several: say which with format=\"one-game\" or format=\"game-per-{each}\""
            );
            return Err(Problem::at(steps[at].line, why));
        }
        Ok(game)
    }

    /// How many steps to pass over, to get from a bad game to the next.
    pub fn bad_game_length(&self, steps: &[Step], problem: &Problem, layout: Layout) -> usize {
        if layout != Layout::Guess {
            return piece_length(steps, layout.least_gap());
        }
        let inside =
            steps.iter().take(problem.turn + 1).skip(1).map(|step| step.gap).max().unwrap_or(0);
        let begins_a_game = |at: &usize| {
            let gap = steps[*at].gap;
            gap > inside
                || gap > 0
                    && self
                        .first_game(&steps[*at..], layout)
                        .is_ok_and(|game| game.moves().len() >= CONVINCING)
        };
        (problem.turn.max(1)..steps.len()).find(begins_a_game).unwrap_or(steps.len())
    }
}

impl Layout {
    /// The least gap that always ends a game.
    fn least_gap(self) -> Option<u32> {
        match self {
            Self::Guess | Self::OneGame => None,
            Self::GamePerLine => Some(1),
            Self::GamePerParagraph => Some(2),
        }
    }
}

fn piece_length(steps: &[Step], least_gap: Option<u32>) -> usize {
    let end = least_gap.and_then(|least| steps.iter().skip(1).position(|step| step.gap >= least));
    end.map_or(steps.len(), |before| before + 1)
}

/// The first step after the widest gap, if that could part two games: a gap that stands out from
/// those before it, and not just the line end after every move or pair.
fn widest_gap(steps: &[Step]) -> Option<usize> {
    let widest = steps.iter().skip(1).map(|step| step.gap).max()?;
    let at = piece_length(steps, Some(widest));
    let regular = steps.get(2 * at).is_some_and(|step| step.gap == widest);
    (at >= CONVINCING || widest > 1 && at > 1 && !regular).then_some(at).filter(|_| widest > 0)
}

fn is_preset(start: &Position, index: usize) -> bool {
    let (ours, preset) = (start.setup(), presets()[index].setup());
    (ours.geometry, ours.amazons, ours.arrows) == (preset.geometry, preset.amazons, preset.arrows)
}
