use super::*;
use crate::rules::testing::random_position;
use crate::rules::{Color, Game, History, Position, State, Symmetry};
use crate::support::{Cpu, Interrupted, Rng};

/// From a few tiny starts and their images, so that many games meet.
fn random_games(count: usize) -> Vec<Game> {
    let mut rng = Rng::new(0, 0);
    let starts: Vec<_> = (0..8).map(|_| random_position(&mut rng, 12)).collect();
    let game = |_| {
        let start = starts[rng.below(8).min(rng.below(8)) as usize];
        let images: Vec<_> = Symmetry::all(start.geometry()).collect();
        let mut history =
            History::new(images[rng.below(images.len() as u32) as usize].position(&start));
        for _ in 0..rng.below(7) {
            let mv = State::new(*history.end()).random_move(Cpu::current(), &mut rng);
            mv.inspect(|&mv| history.push_unchecked(mv));
        }
        Game::new(history)
    };
    (0..count).map(game).collect()
}

fn book_of(games: &[Game], depth: (usize, bool), threads: usize) -> Book {
    Book::new(&Vec::from_iter(games), depth, &0.into(), threads, &mut || Ok(())).unwrap()
}

#[test]
fn a_look_up_finds_what_a_search_through_every_game_finds() {
    let games = random_games(2000);
    for (turns, symmetric) in [(usize::MAX, true), (usize::MAX, false), (2, true)] {
        let book = book_of(&games, (turns, symmetric), 2);
        for position in games.iter().step_by(9).map(|game| game.history.end()) {
            let geometry = position.geometry();
            let symmetries = || Symmetry::all(geometry).take(if symmetric { 8 } else { 1 });
            let images: Vec<(_, Position)> =
                symmetries().map(|s| (s, s.position(position))).collect();
            let (mut reached, mut rows) = (Vec::new(), book.rows(position));
            assert!(rows.is_sorted_by(|a, b| a.games() >= b.games() && b.games() > 0));
            for (number, Game { history, .. }) in games.iter().enumerate() {
                for turn in 0..=history.moves().len().min(turns) {
                    let there = *history.prefix(turn).end();
                    let ways = || images.iter().filter(|image| image.1 == there);
                    reached.extend(ways().next().map(|_| number));
                    let next = history.moves().get(turn).filter(|_| turn < turns);
                    if let Some((&mv, _)) = next.zip(ways().next()) {
                        let fits = |row: &&mut Row| ways().any(|s| s.0.mv(geometry, row.mv) == mv);
                        let [row] = &mut rows.iter_mut().filter(fits).collect::<Vec<_>>()[..]
                        else {
                            panic!("a move is in exactly one row")
                        };
                        row.results[book.winner(number).unwrap().map_or(2, |c| c as usize)] -= 1;
                    }
                }
            }
            assert_eq!(Vec::from_iter(book.games(position)), reached);
            assert!(rows.iter().all(|row| row.games() == 0));
        }
    }
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let games = random_games(2000);
    let [one, five] = [1, 5].map(|threads| book_of(&games, (usize::MAX, true), threads));
    for (position, _) in games.iter().flat_map(|game| game.history.turns()) {
        assert_eq!(one.rows(&position), five.rows(&position));
        assert!(one.games(&position).eq(five.games(&position)));
    }
}

#[test]
fn an_unfinished_game_goes_to_the_side_that_wins_with_best_play() {
    fn winner(position: &Position) -> Color {
        let mover = position.turn();
        let wins = || position.moves().any(|mv| winner(&position.after(mv)) == mover);
        position.winner().unwrap_or_else(|| if wins() { mover } else { !mover })
    }
    let mut games = random_games(1000);
    games.retain(|game| game.winner.is_none() && game.history.end().empty().len() < 5);
    let book = book_of(&games, (0, true), 1);
    assert!(games.len() > 50);
    for (number, game) in games.iter().enumerate() {
        assert_eq!(book.winner(number), Some(Some(winner(game.history.end()))));
    }
}

#[test]
fn building_stops_when_it_is_told_to() {
    let games = random_games(10);
    let built =
        Book::new(&Vec::from_iter(&games), (9, true), &0.into(), 1, &mut || Err(Interrupted));
    assert!(built.is_err());
}
