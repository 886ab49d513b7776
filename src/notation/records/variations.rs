//! Adding a draft's variations to its game. A bad variation never costs the game.

use super::draft::{Draft, Problem};
use super::lists::Starts;
use crate::rules::Game;
use crate::support::Watch;
use std::collections::BTreeSet;

/// Where the variations of a draft go.
#[derive(Clone, Copy, Default)]
struct Place {
    /// The line that takes them, and the turn of it at which the draft begins.
    line: usize,
    turn: usize,
    /// The last of the draft's turns that was kept, if any was dropped.
    last: Option<usize>,
    depth: usize,
}

/// Whatever is dropped becomes a caveat of the draft.
pub(super) fn grow(game: Game, main: &mut Draft, watch: Watch) -> Result<Game, Problem> {
    let forks: BTreeSet<_> =
        main.variations.iter().map(|&(parent, turn, _)| (parent, turn)).collect();
    let (mut places, mut lines) = (vec![Some(Place::default())], vec![(0, 0, game)]);
    for (index, (parent, turn, mut draft)) in (1..).zip(std::mem::take(&mut main.variations)) {
        watch().map_err(|interrupted| Problem::at(0, interrupted))?;
        places.push(None);
        let Some(from) = places[parent].filter(|from| from.last.is_none_or(|last| turn <= last))
        else {
            continue;
        };
        let trunk = &mut lines[from.line].2;
        let turn = trunk.history.moves().len().min(from.turn + turn);
        let (start, mut steps) =
            (*trunk.history.prefix(turn).end(), std::mem::take(&mut draft.steps));
        let (mut history, illegal) = Starts::only(start).run(start, &steps);
        let mut problem = illegal.or(draft.flaw.take()).or(draft.caveats.pop());
        if problem.is_some() {
            // The moves before the last fork lead to other branches too.
            let legal = forks.range((index, 0)..=(index, history.moves().len()));
            steps.truncate(legal.last().map_or(0, |fork| fork.1));
            (history, draft.winners, draft.reason) =
                (history.prefix(steps.len()), Vec::new(), None);
        }
        let last = problem.is_some().then_some(steps.len());
        draft.swapped = main.swapped;
        match draft.complete(history, &steps, true) {
            Ok(_) if from.depth == Game::DEEPEST => {
                problem = Some(Problem::at(
                    draft.line,
                    format!("it is nested more than {} deep", from.depth),
                ));
            }
            Ok(line) if steps.is_empty() => {
                // It says something of the position that it would leave.
                _ = line.notes.values().try_for_each(|note| trunk.annotate(turn, note));
                let has_more =
                    line.reason != Game::new(line.history).reason || !line.headers.is_empty();
                problem = problem.or(has_more.then(|| Problem::at(draft.line, "it has no move")));
                places[index] = Some(Place { turn, last, ..from });
            }
            Ok(line) => {
                // Another program may have changed the moves since we wrote them.
                let stated = draft.stated.filter(|stated| stated.history == line.history);
                let notes = line.notes.clone();
                places[index] =
                    Some(Place { line: lines.len(), turn: 0, last, depth: from.depth + 1 });
                lines.push((from.line, turn, Game { notes, ..stated.unwrap_or(line) }));
            }
            Err(other) => problem = Some(other),
        }
        let dropped =
            |Problem { line, why, .. }| Problem::at(line, format!("a variation is dropped: {why}"));
        main.caveats.extend(problem.map(dropped));
    }
    lines.remove(0).2.grown(lines).map_err(|why| Problem::at(0, why))
}
