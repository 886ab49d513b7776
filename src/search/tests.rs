//! Every claim of proof, against brute force.

use super::{Analysis, Engine, Query, Settings};
use crate::frozen::Classic;
use crate::notation::parse_position;
use crate::rules::testing::random_position;
use crate::rules::{Position, Variant};
use crate::solver::turns_left;
use crate::support::{Budget, Rng};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// Whether the side to move wins, and in how many turns if it hurries and the loser does not.
fn truth(position: &Position, seen: &mut FxHashMap<Position, (bool, u32)>) -> (bool, u32) {
    if let Some(&known) = seen.get(position) {
        return known;
    }
    let after = position.moves().map(|mv| truth(&position.after(mv), seen));
    let best = after.max_by_key(|&(loses, turns)| if loses { turns } else { 1000 - turns });
    let found = best.map_or((position.is_misere(), 0), |(loses, turns)| (!loses, turns + 1));
    *seen.entry(*position).insert_entry(found).get()
}

fn check(position: &Position, settings: &Settings, seen: &mut FxHashMap<Position, (bool, u32)>) {
    let some: Vec<_> = position.moves().step_by(3).collect();
    let sweep = std::iter::successors(Some(1), |nodes| Some(nodes + 1 + nodes / 4));
    for (index, nodes) in
        sweep.take_while(|&nodes| nodes < 5000).chain([102, 175, 5000]).enumerate()
    {
        for lines in 1..=5 {
            let only = if (index + lines) % 4 == 0 { &some[..] } else { &[] };
            let query = Query { budget: Budget::new(Some(nodes), None), lines, only };
            let allowed: Vec<_> = position.moves().filter(|&mv| query.allows(mv)).collect();
            let show = |Analysis { lines: found, .. }| {
                let case = (position, nodes, lines, &found);
                assert_eq!(found.len(), lines.min(allowed.len()), "{case:?}");
                for line in &found {
                    assert!(allowed.contains(&line.moves[0]), "{case:?}");
                    let (loses, turns) = truth(&position.after(line.moves[0]), seen);
                    assert!(!line.proven || loses == (line.value < 0.0), "{case:?}");
                    assert!(
                        turns_left(&position.after(line.moves[0])).is_none_or(|n| n == turns),
                        "{case:?}"
                    );
                }
                if found[0].merit() < -1.0 {
                    assert!(
                        allowed.iter().all(|&mv| truth(&position.after(mv), seen).0),
                        "{case:?}"
                    );
                }
            };
            Engine::new(settings.clone(), 0).search(position, query, &mut || Ok(()), show).unwrap();
        }
    }
}

#[test]
fn no_line_and_no_position_is_falsely_proven() {
    let (mut rng, settings) = (Rng::new(0, 0), Settings::new(Arc::new(Classic::load())));
    let misere = Variant { misere: Some(true), ..Variant::default() };
    let known = [
        parse_position("qQ/2/Qt/*1/*1/1q/*T/2/2 b2").unwrap().vary(misere).unwrap(),
        parse_position("1q1q4/4Q3 w").unwrap(),
    ];
    let small = |position: &Position| position.winner().is_none() && position.empty().len() <= 9;
    let random = std::iter::repeat_with(|| random_position(&mut rng, 20)).filter(small).take(45);
    for (index, position) in known.into_iter().chain(random).enumerate() {
        let settings =
            Settings { solver: index % 3 != 2, threads: [1, 7][index % 2], ..settings.clone() };
        check(&position, &settings, &mut FxHashMap::default());
    }
}
