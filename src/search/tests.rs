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

#[derive(Default)]
struct BruteForce {
    wins: FxHashMap<Position, bool>,
    turns: FxHashMap<Position, u32>,
}

impl BruteForce {
    /// Whether the side to move wins.
    fn wins(&mut self, position: Position) -> bool {
        if let Some(&known) = self.wins.get(&position) {
            return known;
        }
        let found = match position.moves().next() {
            None => position.is_misere(),
            Some(_) => position.moves().any(|mv| !self.wins(position.after(mv))),
        };
        *self.wins.entry(position).or_insert(found)
    }

    /// The length of the game, if the winner hurries and the loser does not.
    fn turns(&mut self, position: Position) -> u32 {
        if let Some(&known) = self.turns.get(&position) {
            return known;
        }
        let after = position.moves().map(|mv| position.after(mv));
        let outcomes = after.map(|next| (self.wins(next), self.turns(next)));
        let best = outcomes.max_by_key(|&(loses, turns)| if loses { turns } else { 1000 - turns });
        *self.turns.entry(position).or_insert(best.map_or(0, |(_, turns)| turns + 1))
    }
}

fn check(position: &Position, settings: &Settings) {
    let mut truth = BruteForce::default();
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
                    let after = position.after(line.moves[0]);
                    assert!(!line.proven || truth.wins(after) == (line.value < 0.0), "{case:?}");
                    assert!(turns_left(&after).is_none_or(|n| n == truth.turns(after)), "{case:?}");
                }
                if found[0].merit() < -1.0 {
                    assert!(allowed.iter().all(|&mv| truth.wins(position.after(mv))), "{case:?}");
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
        check(&position, &settings);
    }
}
