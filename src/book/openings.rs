//! The commonest ways to begin.

use super::images::Images;
use crate::rules::{Game, History};
use crate::support::{Interrupted, Watch};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;

/// One line of `turns` turns to each position that is reached then and has a move left.
///
/// The commonest position comes first, and has its commonest line. Earlier games settle ties.
pub fn openings(
    games: &[&Game],
    (turns, symmetric): (usize, bool),
    count: usize,
    watch: Watch,
) -> Result<Vec<History>, Interrupted> {
    // For each line: its games, the first of them, and the key of its end.
    let mut lines = FxHashMap::default();
    for (number, Game { history, .. }) in games.iter().enumerate() {
        watch()?;
        let Some(moves) = history.moves().get(..turns) else { continue };
        let line = lines.entry((history.start(), moves)).or_insert_with(|| {
            let end = moves.iter().fold(*history.start(), |position, &mv| position.after(mv));
            (0_usize, number, end.winner().is_none().then(|| Images::of(&end, symmetric).key()))
        });
        line.0 += 1;
    }
    let mut ends = FxHashMap::default();
    for (played, first, key) in lines.into_values() {
        let (Some(key), line) = (key, (Reverse(played), first)) else { continue };
        let (all, earliest, best) = ends.entry(key).or_insert((0, first, line));
        (*all, *earliest, *best) = (*all + played, first.min(*earliest), line.min(*best));
    }
    let mut ends: Vec<_> = ends.into_values().collect();
    ends.sort_unstable_by_key(|&(all, earliest, _)| (Reverse(all), earliest));
    let line = |&(.., (_, game)): &(_, _, (_, usize))| games[game].history.prefix(turns);
    Ok(ends.iter().take(count).map(line).collect())
}
