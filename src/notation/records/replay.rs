//! From drafts to games: every move is replayed, and names and results are put on our colours.

use super::draft::{Draft, Options, Problem, Result, Step};
use super::lists::Starts;
use super::results::Who;
use super::splits::{Part, split};
use super::{Reading, causes, variations};
use crate::notation::positions::presets;
use crate::notation::quoted;
use crate::rules::{Color, Game, History, Note, Position, Square, Variant};
use crate::support::Watch;
use std::collections::HashMap;

pub(super) struct Reader<'a> {
    pub options: &'a Options,
    watch: Watch<'a>,
    pub reading: Reading,
    /// The games met so far, skipped ones too.
    pub count: usize,
    pub skipped_last: bool,
    /// The first text that belongs to no game.
    pub stray: Option<Problem>,
}

impl<'a> Reader<'a> {
    pub fn new(options: &'a Options, watch: Watch<'a>) -> Self {
        let (reading, count, skipped_last, stray) = Default::default();
        Self { options, watch, reading, count, skipped_last, stray }
    }

    /// Notes text that is no game and has none after it.
    pub fn pass_over(&mut self, line: usize, text: &str) {
        let why = format!("{} is not part of any game", quoted(text));
        self.stray.get_or_insert(Problem::at(line, why));
    }

    pub fn pause(&mut self) -> Result {
        (self.watch)().map_err(|interrupted| Problem::at(0, interrupted))
    }

    /// Takes one game, or the reason why the text between two lines is none.
    fn accept(&mut self, game: Result<Game>, lines: [usize; 2]) -> Result {
        self.pause()?;
        (self.count, self.skipped_last) = (self.count + 1, game.is_err());
        match game {
            Ok(game) => {
                self.reading.games.push(game);
                self.reading.lines.push(lines[0]);
            }
            Err(problem) if self.options.skip => self.skip(problem, lines),
            Err(problem) => return Err(Problem { game: self.count, ..problem }),
        }
        Ok(())
    }

    pub fn skip(&mut self, problem: Problem, [first, last]: [usize; 2]) {
        let why = format!("skipped: {} (lines {first} to {})", problem.why, last.max(first));
        self.reading.warnings.push(Problem { why, game: self.count, ..problem });
    }

    /// Warns about the game that was taken last, unless it was skipped.
    fn warn(&mut self, problems: impl IntoIterator<Item = Problem>) {
        let problems = problems.into_iter().filter(|_| !self.skipped_last);
        let game = self.count;
        self.reading.warnings.extend(problems.map(|problem| Problem { game, ..problem }));
    }

    /// Takes the games of a draft. Only a plain list can hold more than one.
    pub fn take(&mut self, mut draft: Draft) -> Result {
        let starts = match draft.flaw.take().map_or_else(|| self.starts(&draft), Err) {
            Ok(starts) => starts,
            Err(problem) => {
                let last = draft.steps.last().map_or(problem.line, |step| step.line);
                return self.accept(Err(problem), [draft.line, last.max(draft.last_line)]);
            }
        };
        if let Some(game) = draft.stated.take() {
            self.accept(Ok(game), [draft.line; 2])?;
        } else {
            self.take_games(&mut draft, &starts, 0)?;
        }
        self.warn(draft.caveats);
        Ok(())
    }

    /// Takes those games of a long list that the rest of it cannot change.
    pub fn take_some(&mut self, draft: &mut Draft) -> Result {
        const KEPT: usize = 8 * Square::LIMIT;
        if let (None, Ok(starts)) = (&draft.flaw, self.starts(draft)) {
            self.take_games(draft, &starts, 2)?;
        }
        // No game is this long, so the middle would be skipped in any case.
        if draft.steps.len() > 2 * KEPT {
            draft.steps.drain(KEPT..draft.steps.len() - KEPT);
        }
        Ok(())
    }

    /// Takes all but the last `spared` games out of a draft.
    fn take_games(&mut self, draft: &mut Draft, starts: &Starts, spared: usize) -> Result {
        let mut all_steps = std::mem::take(&mut draft.steps);
        let mut parts = split(starts, &all_steps, self.options.layout, !draft.names.is_empty());
        parts.truncate(parts.len().saturating_sub(spared));
        draft.swapped = draft.swapped.or(self.options.variant.first.map(|_| false));
        let mut taken = 0;
        for Part { length, game, doubt } in parts {
            let steps = &all_steps[taken..taken + length];
            taken += length;
            let (last, fragment) = (taken == all_steps.len(), draft.unless_whole.take());
            let game = match (game, fragment) {
                (Ok(history), Some(problem)) if history.end().winner().is_none() => Err(problem),
                (Ok(history), _) => match draft.complete(history, steps, last) {
                    Ok(game) => Ok(variations::grow(game, draft, 0, self.watch)?),
                    problem => problem,
                },
                // The words below a bad last move may say why it is there.
                (Err(problem), _) => Err(match draft.unless_over.as_ref() {
                    Some(words) if last && problem.turn == length => {
                        Problem { why: format!("{}; {words}", problem.why), ..problem }
                    }
                    _ => causes::explain(problem, starts, steps),
                }),
            };
            (draft.names, draft.headers, draft.note) = Default::default();
            let lines =
                [steps.first(), steps.last()].map(|step| step.map_or(draft.line, |step| step.line));
            self.accept(game, lines)?;
            self.warn(doubt);
        }
        all_steps.drain(..taken);
        draft.steps = all_steps;
        Ok(())
    }

    /// The caller's variant fills in what the record leaves open, and may not contradict it.
    fn variant(&self, draft: &Draft) -> Result<Variant> {
        let asked = self.options.variant;
        let misere = draft.misere.or(draft.ours.then_some(false));
        let teams = draft.start.map(|start| start.has_teams()).filter(|&teams| teams || draft.ours);
        let differs = |stated: Option<bool>, asked| stated.zip(asked).is_some_and(|(a, b)| a != b);
        if differs(misere, asked.misere) || differs(teams, asked.teams) {
            return Err(Problem::at(
                draft.line,
                "this record states another variant than the one asked for",
            ));
        }
        let first = draft.first.or(asked.first).filter(|_| !draft.states_turn);
        Ok(Variant { misere: misere.or(asked.misere), first, ..asked })
    }

    pub fn starts(&self, draft: &Draft) -> Result<Starts> {
        let (setup, variant) = (self.options.setup, self.variant(draft)?);
        let fits = |start: &Position| draft.size.is_none_or(|size| size == start.geometry());
        let mut known = match draft.start.or(setup.filter(fits)) {
            Some(given) => vec![given],
            None => presets().iter().copied().filter(fits).collect(),
        };
        if draft.cross && known.len() > 1 && known[0] == presets()[0] {
            known.swap(0, 1);
        }
        known.truncate(if draft.steps.is_empty() { 1 } else { known.len() });
        if known.is_empty() {
            let why = "no preset has this board's size: give the start with setup=";
            return Err(Problem::at(draft.line, why));
        }
        let candidates: Result<_, _> = known.iter().map(|start| start.vary(variant)).collect();
        let candidates = candidates.map_err(|why| Problem::at(draft.line, why))?;
        Ok(Starts { candidates, either_side: !draft.states_turn && variant.first.is_none() })
    }
}

impl Draft {
    /// Adds what else it knows. Its headers go to its first game, and its result to its last.
    pub fn complete(&mut self, history: History, steps: &[Step], last: bool) -> Result<Game> {
        let (first, end) = (history.start().turn(), *history.end());
        let shown = steps.first().and_then(|step| step.label).map(|label| label != first);
        let obvious = first == Color::White || self.start.is_some();
        let swapped = shown.or(self.swapped).or(obvious.then_some(false));
        let color = |who| match who {
            Who::First => first,
            Who::Second => !first,
            Who::Called(label) if swapped == Some(true) => !label,
            Who::Called(label) => label,
            Who::LastMover => !end.turn(),
        };
        for (turn, (step, (position, _))) in (1..).zip(steps.iter().zip(history.turns())) {
            if step.label.is_some_and(|label| color(Who::Called(label)) != position.turn()) {
                let why = "this move is marked as the other side's";
                return Err(Problem { turn, ..Problem::at(step.line, why) });
            }
        }

        let mut game = Game::new(history);
        let names =
            self.names.drain(..).map(|(who, name)| (color(who).to_string().to_lowercase(), name));
        let facts = self.player_facts.drain(..).map(|(label, fact, value)| {
            (format!("{}{fact}", ['W', 'B'][color(Who::Called(label)) as usize]), value)
        });
        game.headers = distinct(names.chain(facts).chain(self.headers.drain(..)));
        let line = steps.last().map_or(self.line, |step| step.line);
        let refusal = |why| Problem::at(line, why);
        game.set_times(steps.iter().map(|step| step.time).collect()).map_err(refusal)?;
        let noted =
            (0..).zip(steps).filter_map(|(turn, step)| Some((turn..).zip(step.notes.as_deref()?)));
        for (turn, note) in [(0, &self.note)].into_iter().chain(noted.flatten()) {
            let turned = (!self.ours && swapped != Some(true)).then(|| with_sides_swapped(note));
            game.annotate(turn, turned.as_ref().unwrap_or(note)).map_err(refusal)?;
        }
        if !last {
            return Ok(game);
        }

        let winner = self.winners.first().map(|&who| color(who));
        let by_color = self.winners.iter().any(|who| matches!(who, Who::Called(_)));
        if self.winners.iter().any(|&who| Some(color(who)) != winner) {
            return Err(refusal("the record names both sides as the winner".into()));
        } else if swapped.is_none() && game.winner.is_none() && by_color {
            let why = "the side at the top moves first, so the result's White could be either: if that side is Black, say first=\"black\"";
            return Err(refusal(why.into()));
        }
        let may_be_misere = game.winner.is_some() && !end.is_misere();
        let hint = if may_be_misere { "; if it was misère, say misere=True" } else { "" };
        game.conclude(winner, self.reason).map_err(|why| refusal(why + hint))?;
        self.swapped = swapped;
        self.unless_over.take().filter(|_| game.winner.is_none()).map_or(Ok(game), Err)
    }
}

/// Properties are kept as we write them, with B for our White. A few speak of one side.
fn with_sides_swapped(note: &Note) -> Note {
    const PAIRS: [&str; 8] = ["GB", "GW", "OB", "OW", "BL", "WL", "TB", "TW"];
    let negated = |value: &String| match value.trim().parse::<f64>() {
        Ok(number) if number > 0.0 => format!("-{}", value.trim().trim_start_matches('+')),
        Ok(number) if number < 0.0 => value.trim()[1..].into(),
        _ => value.clone(),
    };
    let swapped = note.properties.iter().map(|(name, values)| {
        let twin = PAIRS.iter().position(|one| one == name).map_or(&**name, |at| PAIRS[at ^ 1]);
        (
            twin.into(),
            if name == "V" { values.iter().map(negated).collect() } else { values.clone() },
        )
    });
    Note { properties: swapped.collect(), ..note.clone() }
}

/// Each name once, with its last value: written twice, a name would begin another game.
fn distinct(headers: impl Iterator<Item = (String, String)>) -> Vec<(String, String)> {
    let headers: Vec<_> = headers.collect();
    let mut last: HashMap<_, _> = headers.iter().map(|(name, value)| (name, value)).collect();
    let kept = headers.iter().filter_map(|(name, _)| last.remove_entry(name));
    kept.map(|(name, value)| (name.clone(), value.clone())).collect()
}
