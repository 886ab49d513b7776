//! Every visit of a game to a position, sorted by the position's key.

use super::images::Images;
use super::results::winner;
use super::tally::{Row, Tally, Visit};
use crate::rules::{Color, Game, History, Position, Symmetry};
use crate::support::{Interrupted, Watch, in_parallel};
use rustc_hash::FxHashMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

/// Each is sorted by itself, so threads share that work and Ctrl-C is heard in between.
const SHARDS: usize = 256;
const GAMES_PER_JOB: usize = 256;
/// With this many visits a position is counted once, and not at each look-up.
const CROWD: usize = 256;

#[derive(Debug)]
pub struct Book {
    symmetric: bool,
    /// For each game. `None` is undecided.
    winners: Vec<Option<Color>>,
    shards: Vec<Shard>,
}

#[derive(Debug, Default)]
struct Shard {
    /// By key, and then by game.
    visits: Vec<Visit>,
    crowded: FxHashMap<u64, Vec<Tally>>,
}

/// A canonical key is the least of eight, so only its low bits are even.
fn shard_of(key: u64) -> usize {
    key as usize % SHARDS
}

impl Book {
    /// Of the positions and moves in the first `turns` turns. `done` counts the games.
    pub fn new(
        games: &[&Game],
        (turns, symmetric): (usize, bool),
        done: &AtomicU64,
        threads: usize,
        watch: Watch,
    ) -> Result<Self, Interrupted> {
        let mut winners = vec![None; games.len()];
        // Shards that all grew by doubling would leave half as much again in holes.
        let all: usize = games.iter().map(|game| game.history.moves().len().min(turns) + 1).sum();
        let room = all / SHARDS + all / SHARDS / 8;
        let shard = |_| Shard { visits: Vec::with_capacity(room), ..Shard::default() };
        let shards = Mutex::new(Vec::from_iter((0..SHARDS).map(shard)));
        let jobs = games.chunks(GAMES_PER_JOB).zip(winners.chunks_mut(GAMES_PER_JOB)).enumerate();
        in_parallel(jobs, threads, watch, |(job, (games, winners)), watch| {
            let mut found = Vec::new();
            for (number, (game, result)) in (job * GAMES_PER_JOB..).zip(games.iter().zip(winners)) {
                *result = winner(game, watch)?;
                found.extend(visits(&game.history, number as u32, turns, symmetric));
            }
            let mut shards = shards.lock().unwrap_or_else(PoisonError::into_inner);
            found.into_iter().for_each(|visit| shards[shard_of(visit.key)].visits.push(visit));
            done.fetch_add(games.len() as u64, Relaxed);
            Ok(())
        })?;
        let mut shards = shards.into_inner().unwrap_or_else(PoisonError::into_inner);
        in_parallel(shards.iter_mut(), threads, watch, |shard, _| {
            shard.finish(&winners);
            Ok(())
        })?;
        Ok(Self { symmetric, winners, shards })
    }

    /// The one that is counted, if there is such a game.
    pub fn winner(&self, game: usize) -> Option<Option<Color>> {
        self.winners.get(game).copied()
    }

    /// The moves as they are played in this position, the commonest first.
    pub fn rows(&self, position: &Position) -> Vec<Row> {
        let images = Images::of(position, self.symmetric);
        let turned = |tallies: &[Tally]| tallies.iter().map(|tally| tally.on(&images)).collect();
        let key = images.key();
        let shard = &self.shards[shard_of(key)];
        match shard.crowded.get(&key) {
            Some(tallies) => turned(tallies),
            None => turned(&Tally::all(shard.visits_to(key), &self.winners)),
        }
    }

    /// The numbers of the games that reached it, in order.
    pub fn games(&self, position: &Position) -> impl ExactSizeIterator<Item = usize> {
        let key = Images::of(position, self.symmetric).key();
        self.shards[shard_of(key)].visits_to(key).iter().map(|visit| visit.game as usize)
    }
}

impl Shard {
    /// No game is in a position twice, so the order does not depend on that of the threads.
    fn finish(&mut self, winners: &[Option<Color>]) {
        self.visits.shrink_to_fit();
        self.visits.sort_unstable_by_key(|visit| (visit.key, visit.game));
        let crowds = self.visits.chunk_by(|a, b| a.key == b.key).filter(|all| all.len() >= CROWD);
        self.crowded = crowds.map(|all| (all[0].key, Tally::all(all, winners))).collect();
    }

    fn visits_to(&self, key: u64) -> &[Visit] {
        let rest = &self.visits[self.visits.partition_point(|visit| visit.key < key)..];
        &rest[..rest.partition_point(|visit| visit.key == key)]
    }
}

fn visits(
    history: &History,
    game: u32,
    turns: usize,
    symmetric: bool,
) -> impl Iterator<Item = Visit> {
    let mut images = Images::of(history.start(), symmetric);
    history.moves().iter().take(turns).map(Some).chain([None]).map(move |played| {
        let key = images.key();
        let Some(&played) = played else {
            return Visit { key, game, mv: Visit::NO_MOVE, symmetry: Symmetry::default() };
        };
        let (mv, symmetry) = images.canonical_move(played);
        images.play(played);
        Visit { key, game, mv, symmetry }
    })
}
