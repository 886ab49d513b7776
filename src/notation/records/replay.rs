//! From drafts to games: every move is replayed, and names and results are put on our colours.

use super::Reading;
use super::draft::{Draft, Layout, Options, Problem, Step, Who};
use super::lists::Starts;
use crate::notation::positions::presets;
use crate::rules::{Color, Game, History, Position, Reason, Variant};
use crate::support::Watch;

pub(super) struct Reader<'a> {
    pub options: &'a Options,
    watch: Watch<'a>,
    reading: Reading,
    /// The games met so far, skipped ones too.
    pub count: usize,
    /// The first text that belongs to no game.
    stray: Option<Problem>,
}

impl<'a> Reader<'a> {
    pub fn new(options: &'a Options, watch: Watch<'a>) -> Self {
        Self { options, watch, reading: Reading::default(), count: 0, stray: None }
    }

    pub fn finish(mut self) -> Reading {
        self.reading.warnings.extend(self.stray);
        self.reading
    }

    /// Notes text that is no game and has none after it.
    pub fn pass_over(&mut self, line: usize, text: &str) {
        let why = format!("{} is not part of any game", crate::notation::quoted(text));
        self.stray.get_or_insert(Problem::at(line, why));
    }

    pub fn pause(&mut self) -> Result<(), Problem> {
        (self.watch)().map_err(|interrupted| Problem::at(0, interrupted))
    }

    /// Takes one game, or the reason why there is none.
    pub fn accept(&mut self, game: Result<Game, Problem>) -> Result<(), Problem> {
        self.pause()?;
        self.count += 1;
        match game.map_err(|problem| Problem { game: self.count, ..problem }) {
            Ok(game) => self.reading.games.push(game),
            Err(problem) if self.options.skip => {
                self.reading
                    .warnings
                    .push(Problem { why: format!("skipped: {}", problem.why), ..problem });
            }
            Err(problem) => return Err(problem),
        }
        Ok(())
    }

    /// Takes the games of a draft. Only a plain list can hold more than one.
    pub fn take(&mut self, mut draft: Draft) -> Result<(), Problem> {
        let starts = match draft.flaw.take().map_or_else(|| self.starts(&draft), Err) {
            Ok(starts) => starts,
            Err(problem) => return self.accept(Err(problem)),
        };
        let all_steps = std::mem::take(&mut draft.steps);
        let (mut steps, layout) = (&all_steps[..], self.options.layout);
        if draft.may_end_in_fault
            && let Err(problem) = starts.first_game(steps, Layout::OneGame)
            && problem.turn == steps.len()
        {
            steps = &steps[..steps.len().saturating_sub(1)];
            draft.reason = Some(Reason::IllegalMove);
            draft.headers.push(("fault".into(), problem.why));
        }
        loop {
            let (length, game) = match starts.first_game(steps, layout) {
                Ok(history) => {
                    let length = history.moves().len();
                    (
                        length,
                        self.complete(history, &steps[..length], &mut draft, length == steps.len()),
                    )
                }
                Err(mut problem) if self.options.skip && !steps.is_empty() => {
                    let length = starts.bad_game_length(steps, &problem, layout);
                    problem.why +=
                        &format!(" (lines {} to {})", steps[0].line, steps[length - 1].line);
                    (draft.names, draft.headers) = Default::default();
                    (length, Err(problem))
                }
                Err(problem) => (steps.len(), Err(problem)),
            };
            self.accept(game)?;
            steps = &steps[length..];
            if steps.is_empty() {
                self.reading
                    .warnings
                    .extend(draft.caveat.map(|caveat| Problem { game: self.count, ..caveat }));
                return Ok(());
            }
        }
    }

    fn starts(&self, draft: &Draft) -> Result<Starts, Problem> {
        let Options { setup, mut variant, .. } = *self.options;
        variant.misere = variant.misere.or(draft.misere);
        if draft.start.is_some() && !draft.steps.is_empty() {
            variant.first = None;
        }
        let fits = |start: &Position| draft.size.is_none_or(|size| size == start.geometry());
        let given = draft.start.or(setup.filter(fits));
        let mut known: Vec<_> = given
            .map_or_else(|| presets().iter().copied().filter(fits).collect(), |start| vec![start]);
        known.truncate(if draft.steps.is_empty() { 1 } else { known.len() });
        let candidates =
            known.iter().map(|start| start.vary(variant)).collect::<Result<Vec<_>, _>>();
        match candidates.map_err(|why| Problem::at(draft.line, why))? {
            candidates if candidates.is_empty() => Err(Problem::at(
                draft.line,
                "no preset has this board's size: give the start with setup=",
            )),
            candidates => Ok(Starts {
                candidates,
                either_side: draft.start.is_none() && variant.first.is_none(),
            }),
        }
    }

    /// Adds what else the draft knows. Its headers go to its first game, and its result to its last.
    fn complete(
        &self,
        history: History,
        steps: &[Step],
        draft: &mut Draft,
        last: bool,
    ) -> Result<Game, Problem> {
        let (first, end) = (history.start().turn(), *history.end());
        let shown = steps.first().and_then(|step| step.label).map(|label| label != first);
        let obvious =
            first == Color::White || draft.start.is_some() || self.options.variant.first.is_some();
        let swapped = shown.or(draft.swapped).or(obvious.then_some(false));
        let color = |who| match who {
            Who::First => first,
            Who::Second => !first,
            Who::Called(label) if swapped == Some(true) => !label,
            Who::Called(label) => label,
            Who::LastMover => !end.turn(),
        };
        for (turn, (step, (position, _))) in (1..).zip(steps.iter().zip(history.turns())) {
            if step.label.is_some_and(|label| color(Who::Called(label)) != position.turn()) {
                return Err(Problem {
                    turn,
                    ..Problem::at(step.line, "this move is marked as the other side's")
                });
            }
        }

        let mut game = Game::new(history);
        let names =
            draft.names.drain(..).map(|(who, name)| (color(who).to_string().to_lowercase(), name));
        game.headers = names.chain(draft.headers.drain(..)).collect();
        let line = steps.last().map_or(draft.line, |step| step.line);
        game.set_times(steps.iter().map(|step| step.time).collect())
            .map_err(|why| Problem::at(line, why))?;
        if !last {
            return Ok(game);
        }

        let winner = draft.winners.first().map(|&who| color(who));
        if draft.winners.iter().any(|&who| Some(color(who)) != winner) {
            return Err(Problem::at(line, "the record names both sides as the winner"));
        }
        if swapped.is_none()
            && game.winner.is_none()
            && draft.winners.iter().any(|who| matches!(who, Who::Called(_)))
        {
            let why = "the side at the top moves first, so the result's White could be either: if that side is Black, say first=\"black\"";
            return Err(Problem::at(line, why));
        }
        let hint = if game.winner.is_some() && !end.is_misere() {
            "; if it was misère, say misere=True"
        } else {
            ""
        };
        game.conclude(winner, draft.reason).map_err(|why| Problem::at(line, why + hint))?;
        draft.unless_over.take().filter(|_| game.winner.is_none()).map_or(Ok(game), Err)
    }
}

impl Options {
    /// The caller's variant, for a game whose record states its own start.
    pub(super) fn vary(&self, game: Game) -> Result<Game, String> {
        let variant = Variant { first: None, ..self.variant };
        let start = game.history.start().vary(variant).map_err(|why| why.to_string())?;
        if start == *game.history.start() {
            Ok(game)
        } else {
            Err("this record states its variant, and it is not the one asked for".into())
        }
    }
}
