//! The comments and variations of an SGF tree. A bad variation never costs the game.

use super::draft::{Problem, Step};
use super::sgf::spelling;
use super::sgf_tree::Branch;
use crate::notation::json::GameJson;
use crate::notation::plain;
use crate::rules::{Game, History, Position, Reason};
use crate::support::Watch;
use std::collections::BTreeSet;

/// Where the variations of a branch go.
#[derive(Clone, Copy, Default)]
struct Place {
    /// The line that takes them, and the turn of it at which the branch begins.
    line: usize,
    turn: usize,
    /// The branch's moves that were kept.
    moves: usize,
    depth: usize,
}

/// The game of the main line with all that the tree adds, and why anything was dropped.
pub(super) fn annotated(
    mut game: Game,
    branches: &[Branch],
    watch: Watch,
) -> Result<(Game, Vec<Problem>), Problem> {
    add_comments(&mut game, &branches[0]);
    let forks: BTreeSet<_> = branches[1..].iter().map(|one| (one.parent, one.turn)).collect();
    let mut places = vec![Some(Place { moves: game.history.moves().len(), ..Place::default() })];
    let (mut lines, mut dropped) = (vec![(0, 0, game)], Vec::new());
    for (index, branch) in branches.iter().enumerate().skip(1) {
        watch().map_err(|interrupted| Problem::at(0, interrupted))?;
        places.push(None);
        let Some(from) = places[branch.parent].filter(|from| branch.turn <= from.moves) else {
            continue;
        };
        let turn = from.turn + branch.turn;
        if from.depth == Game::DEEPEST {
            let line = branch.properties.first().map_or(0, |first| first.line);
            dropped.push(Problem::at(line, format!("it is nested more than {} deep", from.depth)));
            continue;
        }
        let (mut variation, problem) =
            replay(*lines[from.line].2.history.prefix(turn).end(), branch);
        if let Some(problem) = problem {
            // The moves before the last fork lead to other branches too.
            let legal = (index, 0)..=(index, variation.history.moves().len());
            let shared = forks.range(legal).next_back().map_or(0, |fork| fork.1);
            variation = Game::new(variation.history.prefix(shared));
            dropped.push(problem);
        }
        let moves = variation.history.moves().len();
        places[index] = Some(Place { turn, moves, ..from });
        if moves > 0 {
            add_comments(&mut variation, branch);
            places[index] =
                Some(Place { line: lines.len(), turn: 0, moves, depth: from.depth + 1 });
            lines.push((from.line, turn, variation));
        }
    }
    for Problem { why, .. } in &mut dropped {
        *why = format!("a variation is dropped: {why}");
    }
    let (.., game) = lines.remove(0);
    Ok((game.grown(lines).map_err(|why| Problem::at(0, why))?, dropped))
}

/// The moves of a branch up to the first that is wrong, and what is wrong with that.
fn replay(start: Position, branch: &Branch) -> (Game, Option<Problem>) {
    let (mut history, mut resigned, mut whole) = (History::new(start), false, None);
    let played = branch.properties.iter().try_for_each(|property| {
        let (text, refuse) = (&property.values[0], |why| Problem::at(property.line, why));
        match property.name.as_str() {
            "B" | "W" if resigned => return Err(refuse("a move follows a resignation")),
            "B" | "W" if text.trim().eq_ignore_ascii_case("resign") => resigned = true,
            "B" | "W" => {
                let spelling = spelling(start.geometry(), &plain(text).trim().to_lowercase());
                let spelling = spelling.ok_or_else(|| refuse("a turn has no arrow"))?;
                history.push_unchecked(Step::new(spelling, property.line).check(history.end())?);
            }
            "AW" | "AB" | "AA" | "AE" => return Err(refuse("it changes the board")),
            "AMZV" => whole = serde_json::from_str::<GameJson>(text).ok(),
            _ => {}
        }
        Ok(())
    });
    // Another program may have changed the moves since that was written.
    let whole =
        whole.and_then(|json| Game::try_from(json).ok()).filter(|game| game.history == history);
    let mut game = whole.map_or_else(|| Game::new(history), |game| game.bare());
    if resigned && game.winner.is_none() {
        (game.winner, game.reason) = (Some(!game.history.end().turn()), Some(Reason::Resignation));
    }
    (game, played.err())
}

fn add_comments(game: &mut Game, branch: &Branch) {
    for property in branch.properties.iter().filter(|property| property.name == "C") {
        // A resignation is a node, but no turn.
        let turn = property.turn.min(game.history.moves().len());
        _ = property.values.iter().try_for_each(|text| game.comment(turn, text));
    }
}
