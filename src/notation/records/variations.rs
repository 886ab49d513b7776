//! Adding a draft's variations to its game. A bad variation never costs the game.

use super::draft::{Draft, Problem, Result};
use super::lists::Starts;
use crate::rules::Game;
use crate::support::Watch;

/// Whatever is dropped becomes a caveat of the draft.
pub(super) fn grow(mut game: Game, trunk: &mut Draft, depth: usize, watch: Watch) -> Result<Game> {
    for (turn, mut draft) in std::mem::take(&mut trunk.variations) {
        watch().map_err(|interrupted| Problem::at(0, interrupted))?;
        // A resignation is a node, but no turn.
        let turn = turn.min(game.history.moves().len());
        let (start, mut steps) = (*game.history.prefix(turn).end(), draft.steps.split_off(0));
        let (history, illegal) = Starts::only(start).run(start, &steps);
        let mut problem = illegal.or(draft.flaw.take()).or(draft.caveats.pop());
        if problem.is_some() {
            // The moves before the last fork lead to other branches too.
            draft.variations.retain(|fork| fork.0 <= history.moves().len());
            steps.truncate(draft.variations.iter().map(|fork| fork.0).max().unwrap_or(0));
            (draft.winners, draft.reason) = Default::default();
        } else if steps.is_empty() && draft.winners.len() + draft.headers.len() > 0 {
            problem = Some(Problem::at(draft.line, "it has no move"));
        }
        draft.swapped = trunk.swapped;
        let why = || format!("it is nested more than {depth} deep");
        match draft.complete(history.prefix(steps.len()), &steps, true) {
            _ if depth == Game::DEEPEST => problem = Some(Problem::at(draft.line, why())),
            Ok(line) => {
                // Another program may have changed the moves since we wrote them.
                let stated = draft.stated.take().filter(|stated| stated.history == line.history);
                let line = Game { notes: line.notes.clone(), ..stated.unwrap_or(line) };
                let line = grow(line, &mut draft, depth + 1, watch)?;
                game.graft(turn, line).map_err(|why| Problem::at(draft.line, why))?;
            }
            Err(other) => problem = Some(other),
        }
        let dropped = |why| format!("a variation is dropped: {why}");
        trunk
            .caveats
            .extend(problem.map(|problem| Problem::at(problem.line, dropped(problem.why))));
        trunk.caveats.append(&mut draft.caveats);
    }
    Ok(game)
}
