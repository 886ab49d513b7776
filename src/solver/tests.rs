//! The solver against plain minimax.

use super::bounds::plodding_winner;
use super::filling::{Filler, Goal};
use super::shape::shape_key;
use super::{Solution, Solver, Valuer};
use crate::cgt::Dyadic;
use crate::frozen::prove;
use crate::notation::parse_position;
use crate::regions::{Owner, regions};
use crate::rules::testing::random_position;
use crate::rules::{ByColor, Color, Move, Position, Symmetry};
use crate::support::{Budget, Meter, Rng};
use rustc_hash::FxHashMap;

fn solve(solver: &mut Solver, position: &Position, nodes: u64) -> Option<Solution> {
    let budget = Budget::new(Some(nodes), None);
    solver.solve(position, budget, &0.into(), &mut || Ok(())).unwrap()
}

fn shared_regions(position: &Position) -> usize {
    regions(position).filter(|region| region.owner == Owner::Shared).count()
}

/// CGSuite's rows for rooms side by side, each with an amazon of each side or more.
fn rooms(rng: &mut Rng, widths: &[usize], height: usize, most_empty: usize) -> Position {
    let mut rooms: Vec<Vec<char>> = widths.iter().map(|width| vec!['.'; width * height]).collect();
    let put = |room: &mut Vec<char>, piece, rng: &mut Rng| {
        let free: Vec<_> = (0..room.len()).filter(|&square| room[square] == '.').collect();
        if let Some(&square) = free.get(rng.below(free.len() as u32 + 1) as usize) {
            room[square] = piece;
        }
    };
    for room in &mut rooms {
        "xoxo".chars().take(2 + rng.below(3) as usize).for_each(|piece| put(room, piece, rng));
    }
    while rooms.concat().iter().filter(|&&square| square == '.').count() > most_empty {
        put(&mut rooms[rng.below(widths.len() as u32) as usize], '#', rng);
    }
    let row = |row: usize| {
        let parts = rooms
            .iter()
            .zip(widths)
            .map(|(room, width)| String::from_iter(&room[row * width..][..*width]));
        parts.collect::<Vec<_>>().join("#")
    };
    parse_position(&(0..height).map(row).collect::<Vec<_>>().join("|")).unwrap()
}

/// Plain minimax, which knows nothing of regions.
fn brute_winner(position: &Position, seen: &mut FxHashMap<Position, Color>) -> Color {
    if let Some(winner) = position.winner().or_else(|| seen.get(position).copied()) {
        return winner;
    }
    let mover = position.turn();
    let wins = position.moves().any(|mv| brute_winner(&position.after(mv), seen) == mover);
    *seen.entry(*position).or_insert(if wins { mover } else { !mover })
}

fn brute_score(position: &Position, goal: Goal, seen: &mut FxHashMap<Position, i32>) -> i32 {
    if let Some(&score) = seen.get(position) {
        return score;
    }
    let scores = position
        .moves()
        .map(|mv| goal as i32 + brute_score(&position.after(mv).passed(), goal, seen));
    let best = scores.max().unwrap_or(0);
    *seen.entry(*position).or_insert(best)
}

/// Random positions, played on at random until brute force can settle them.
fn small_positions(count: usize) -> impl Iterator<Item = Position> {
    let mut rng = Rng::new(7, 0);
    (0..count).map(move |_| {
        let (mut position, most) = (random_position(&mut rng, 30), 4 + rng.below(7));
        while position.empty().len() > most {
            let count = position.count_moves(crate::support::Cpu::current());
            let Some(mv) = position.moves().nth(rng.below(count) as usize) else { break };
            position = position.after(mv);
        }
        position
    })
}

fn with_nodes<R>(nodes: u64, work: impl FnOnce(&mut Meter) -> R) -> R {
    work(&mut Meter::new(Budget::new(Some(nodes), None), &mut || Ok(())))
}

#[test]
fn solutions_and_quick_proofs_equal_brute_force() {
    let (mut solver, mut zugzwangs, mut quick) = (Solver::new(1), 0, FxHashMap::default());
    for position in small_positions(12_000).filter(|position| position.winner().is_none()) {
        let seen = &mut FxHashMap::default();
        let truth = brute_winner(&position, seen);
        let mut check = |winner, mv: Option<Move>| {
            assert_eq!(winner, truth, "{position:?}");
            if winner == position.turn() {
                let mv = position.check(mv.unwrap().named(position.geometry())).unwrap();
                assert_eq!(brute_winner(&position.after(mv), seen), truth, "{position:?}");
            }
        };
        let solution = solve(&mut solver, &position, u64::MAX).unwrap();
        check(solution.winner, solution.mv);
        for nodes in [3, 30, 300] {
            if let Some(hurried) = solve(&mut Solver::new(1), &position, nodes) {
                check(hurried.winner, hurried.mv);
            }
        }
        if let Some(proof) = prove(&position) {
            check(proof.winner, proof.keeping);
            *quick.entry((position.is_misere(), position.has_teams())).or_insert(0) += 1;
        }
        let passed = brute_winner(&position.passed(), seen);
        zugzwangs +=
            u32::from(truth != position.turn() && passed != truth && shared_regions(&position) > 0);
    }
    assert!(zugzwangs > 50, "{zugzwangs}");
    assert!(quick.len() == 4 && quick.values().all(|&count| count > 5), "{quick:?}");
}

#[test]
fn filling_counts_equal_brute_force() {
    let mut defective = 0;
    for position in small_positions(20_000) {
        for region in regions(&position).filter(|r| r.owner == Owner::Side(position.turn())) {
            let (alone, size) =
                (position.only(region.squares), (region.squares & position.empty()).len());
            for goal in [Goal::MostMoves, Goal::FewestMoves].into_iter().filter(|_| size <= 8) {
                let truth = brute_score(&alone, goal, &mut FxHashMap::default());
                let fill = |effort| {
                    with_nodes(u64::MAX, |meter| {
                        Filler::new(goal).fill(&position, region.squares, effort, meter)
                    })
                };
                let (exact, hurried) = (fill(u64::MAX), fill(3));
                assert_eq!((exact.sure, exact.hoped), (truth, truth), "{alone:?} {goal:?}");
                assert!((hurried.sure..=hurried.hoped).contains(&truth));
                defective += u32::from(goal == Goal::MostMoves && truth < size as i32);
            }
        }
    }
    assert!(defective > 50, "{defective}");
}

#[test]
fn sums_of_rooms_equal_brute_force_by_search_and_by_value() {
    let (mut rng, mut valuer, mut several, mut zugzwangs) =
        (Rng::new(1, 0), Valuer::new(false), 0, 0);
    for round in 0..2000 {
        let widths: [&[usize]; 3] = [&[2, 2, 2], &[3, 2], &[4, 1]];
        let start = rooms(&mut rng, widths[round % 3], 3, 7 + round % 2);
        let (seen, mut solver) = (&mut FxHashMap::default(), Solver::new(1 + round % 2));
        let value = with_nodes(u64::MAX, |meter| valuer.value(&start, meter)).unwrap();
        let zero = valuer.store.number(Dyadic::ZERO).unwrap();
        for (side, [low, high]) in [(Color::White, [value, zero]), (Color::Black, [zero, value])] {
            let position = start.with_turn(side);
            let truth = brute_winner(&position, seen);
            let loses = with_nodes(u64::MAX, |meter| valuer.store.at_most(low, high, meter));
            assert_eq!(loses, Ok(truth != side), "{position:?}");
            let Solution { winner, mv } = solve(&mut solver, &position, u64::MAX).unwrap();
            assert_eq!(winner, truth, "{position:?}");
            assert!(truth != side || brute_winner(&position.after(mv.unwrap()), seen) == side);
        }
        several += u32::from(shared_regions(&start) > 1);
        zugzwangs += u32::from(value == zero);
    }
    assert!(several > 800 && zugzwangs > 20, "{several} {zugzwangs}");
}

#[test]
fn plodding_never_names_the_wrong_winner() {
    let (mut rng, mut beyond_adjudication) = (Rng::new(2, 0), 0);
    for _ in 0..3000 {
        let (position, seen) = (rooms(&mut rng, &[4], 4, 7), &mut FxHashMap::default());
        for position in [position, position.passed()] {
            if let Some(winner) = plodding_winner(&position, ByColor([0; 2])) {
                assert_eq!(winner, brute_winner(&position, seen), "{position:?}");
                beyond_adjudication += u32::from(prove(&position).is_none());
            }
        }
    }
    assert!(beyond_adjudication > 50, "{beyond_adjudication}");
}

#[test]
fn a_shape_is_the_same_wherever_it_lies() {
    let key = |text| shape_key(&parse_position(text).unwrap());
    assert_eq!(key("x..|#o."), key("####|#..#|#o.#|##x#"));
    assert_ne!(key("x..|#o."), key("o..|#x."));
    assert_ne!(key("x..|o.."), key("x.|.o|.."));
    for position in small_positions(300) {
        let mut images = Symmetry::all(position.geometry()).map(|image| image.position(&position));
        assert!(images.all(|image| shape_key(&image) == shape_key(&position)));
    }
}

#[test]
fn small_boards_have_their_published_results() {
    for (fen, winner) in [
        ("1qq1/q2q/Q2Q/1QQ1 w", Color::Black),
        ("1q1q1/q3q/Q3Q/1Q1Q1 w", Color::White),
        ("1qq1/q2q/4/4/Q2Q/1QQ1 w", Color::White),
        ("1q1q1/q3q/5/Q3Q/1Q1Q1 w", Color::White),
    ] {
        let solution = solve(&mut Solver::new(2), &parse_position(fen).unwrap(), u64::MAX);
        assert_eq!(solution.unwrap().winner, winner, "{fen}");
    }
}
