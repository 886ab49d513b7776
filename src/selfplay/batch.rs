//! Self-play in two groups of games: while the network evaluates one, other threads advance the other.

use super::Episode;
use super::group::{GAMES_PER_THREAD, Game, Group};
use crate::encoding::{Planes, Territory};
use crate::rules::Position;
use crate::search::mcts::{PolicyHead, SearchConfig};
use crate::support::{Helper, Rng, Workers};
use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub search: SearchConfig,
    pub territory: Territory,
    /// The fraction of the games that go on after their result is proven.
    pub endings: f64,
    /// The games in each group.
    pub batch_size: usize,
    pub threads: usize,
}

/// Each game has a random stream of its own, and the batches do not depend on the threads. So the
/// same evaluations give the same games.
pub struct SelfPlay {
    settings: Settings,
    like: Position,
    planes: Planes,
    head: PolicyHead,
    most_amazons: usize,
    /// Games that have not begun.
    queue: VecDeque<Game>,
    /// The group whose leaves are to be evaluated next.
    ready: Group,
    /// The other, with the threads that advance it, unless the helper has them.
    other: Option<(Group, Workers)>,
    helper: Helper<(Group, Workers)>,
    has_helper: bool,
    episodes: BTreeMap<u64, Episode>,
    finished: usize,
}

impl SelfPlay {
    /// For games of the size and variant of `like`.
    pub fn new(like: Position, settings: Settings) -> Self {
        let (planes, mut helper) = (Planes::new(&like, settings.territory), Helper::default());
        let workers = Workers::new(settings.threads.min(settings.batch_size / GAMES_PER_THREAD));
        let (most_amazons, queue, ready, episodes, finished) = Default::default();
        Self {
            has_helper: settings.threads > 1 && helper.prepare().is_ok(),
            head: PolicyHead::Squares(planes.area()),
            other: Some((Group::default(), workers)),
            settings,
            like,
            planes,
            most_amazons,
            queue,
            ready,
            helper,
            episodes,
            finished,
        }
    }

    /// Queues some games, each with its number.
    pub fn add(&mut self, games: Vec<(u64, Position, Rng)>) -> Result<(), &'static str> {
        if !games.iter().all(|(_, start, _)| start.is_like(&self.like)) {
            return Err("the boards must be of one size and variant");
        }
        for (number, start, rng) in games {
            self.most_amazons = self.most_amazons.max(start.most_amazons());
            let episode = Episode::new(start, number, self.settings.endings);
            self.queue.push_back(Game::new(number, episode, self.settings.search, rng));
        }
        if self.ready.games.is_empty() {
            self.rotate();
        }
        Ok(())
    }

    pub fn queued(&self) -> usize {
        self.queue.len()
    }

    pub fn finished(&self) -> usize {
        self.finished
    }

    pub fn planes(&self) -> &Planes {
        &self.planes
    }

    pub fn head(&self) -> PolicyHead {
        self.head
    }

    /// Of the leaves to evaluate next. There are none only once all games are over.
    pub fn observations(&self) -> &[u8] {
        &self.ready.observations
    }

    /// Takes a row of logits and a value for each of those leaves.
    pub fn answer(&mut self, logits: &[f32], values: &[f32]) {
        logits.clone_into(&mut self.ready.logits);
        values.clone_into(&mut self.ready.values);
        self.rotate();
    }

    /// Takes `width` logits over whole turns from now on, if that is a fitting number.
    pub fn use_turn_logits(&mut self, width: usize) -> bool {
        let head = PolicyHead::over_turns(self.like.geometry(), width, self.most_amazons);
        self.head = head.unwrap_or(self.head);
        // Both groups have to write their observations again.
        (0..2).for_each(|_| self.rotate());
        head.is_some()
    }

    /// Has the ready group advanced, and makes the other one ready.
    fn rotate(&mut self) {
        loop {
            let waited = self.other.take().or_else(|| self.helper.finish());
            let (next, mut workers) = waited.expect("the helper gives back what it was given");
            let mut group = std::mem::replace(&mut self.ready, next);
            let room = self.settings.batch_size - group.games.len();
            group.games.extend(self.queue.drain(..room.min(self.queue.len())));

            let (planes, head, playing) = (self.planes, self.head, self.ready.games.len());
            let is_last = self.queue.is_empty();
            let fits_one = is_last && playing + group.games.len() <= self.settings.batch_size;
            if self.has_helper && !fits_one {
                self.helper.start(move || {
                    group.advance(planes, head, &mut workers);
                    (group, workers)
                });
            } else {
                group.advance(planes, head, &mut workers);
                if fits_one {
                    self.ready.append(&mut group);
                }
                self.other = Some((group, workers));
            }
            self.finished += self.ready.finished.len();
            self.episodes
                .extend(self.ready.finished.drain(..).map(|game| (game.number, game.episode)));
            if fits_one || !self.ready.games.is_empty() {
                return;
            }
        }
    }

    /// The games with these numbers, in order, if all of them are over.
    pub fn take(&mut self, numbers: Range<u64>) -> Option<Vec<Episode>> {
        // The last to begin are the likeliest to be missing.
        let is_over = numbers.clone().rev().all(|number| self.episodes.contains_key(&number));
        is_over.then(|| numbers.filter_map(|number| self.episodes.remove(&number)).collect())
    }
}
