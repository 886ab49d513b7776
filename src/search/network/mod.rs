//! A network as a player, with or without search, for one game or for many at once.

mod policy;

use super::Analysis;
use super::mcts::{Latency, Limits, MoveSearch, NnCache, PolicyHead};
use crate::encoding::Planes;
use crate::rules::{Position, Square};
use crate::support::Rng;
use policy::PolicyMove;

/// The largest batch of a call that serves many games.
const LARGEST_BATCH: usize = 1024;

/// How one game's move is being chosen.
#[derive(Debug)]
pub enum Choice {
    Policy(PolicyMove),
    Search(MoveSearch),
}

impl Choice {
    pub fn position(&self) -> &Position {
        match self {
            Self::Policy(policy) => policy.position(),
            Self::Search(search) => search.position(),
        }
    }

    pub fn analysis(&self, lines: usize) -> Analysis {
        match self {
            Self::Policy(policy) => policy.analysis(),
            Self::Search(search) => search.analysis(lines),
        }
    }

    /// For each square of the move, the probability of each action there.
    pub fn policies(&self) -> Vec<Vec<(Square, f32)>> {
        match self {
            Self::Policy(policy) => policy.policies(),
            Self::Search(search) => search.policies(),
        }
    }
}

#[derive(Debug)]
pub struct NetworkEngine {
    cache: NnCache,
    latency: Latency,
    choices: Vec<Choice>,
}

impl NetworkEngine {
    /// For positions of one size and variant.
    pub fn new(planes: Planes, leaves: usize) -> Self {
        let cache = NnCache::new(planes, LARGEST_BATCH.max(leaves));
        Self { cache, latency: Latency::default(), choices: Vec::new() }
    }

    pub fn cache(&self) -> &NnCache {
        &self.cache
    }

    pub fn choices(&self) -> &[Choice] {
        &self.choices
    }

    /// Begins to choose a move in each game, none of which is over.
    ///
    /// The network may have learned since the last move. So the cache and the tree are kept only for
    /// a single game that has gone on by two turns at most, and by `least_turns` at least.
    pub fn begin(&mut self, games: Vec<(Position, Rng)>, limits: &Limits, least_turns: u32) {
        let continues = matches!((&self.choices[..], &games[..]), ([last], [(now, _)])
            if now.may_follow(last.position())
                && (least_turns..3).contains(&(now.arrows().len() - last.position().arrows().len())));
        let last = match self.choices.pop() {
            Some(Choice::Search(search)) if continues => Some(search),
            _ => None,
        };
        let choice = |(position, rng)| match limits.simulations {
            Some(0) => Choice::Policy(PolicyMove::new(position, limits.clone(), rng)),
            _ => Choice::Search(MoveSearch::new(position, limits.clone(), rng, last.as_ref())),
        };
        self.choices = games.into_iter().map(choice).collect();
        if continues {
            self.cache.withdraw()
        } else {
            self.cache.forget()
        }
        self.latency.begin_turn();
    }

    /// Goes on as far as it can. The cache's batch is then empty only if every move is chosen.
    pub fn advance(&mut self) {
        for choice in &mut self.choices {
            match choice {
                Choice::Policy(policy) => policy.advance(&mut self.cache, &self.latency),
                Choice::Search(search) => search.advance(&mut self.cache, &self.latency),
            }
        }
        self.latency.begin_call(self.cache.batch().len());
    }

    pub fn answer(&mut self, logits: &[f32], values: &[f32]) {
        self.latency.end_call();
        if self.cache.answer(logits, values) {
            self.advance();
        }
    }

    /// Takes `width` logits over whole turns from now on, if that is a fitting number.
    pub fn use_turn_logits(&mut self, width: usize) -> bool {
        let amazons = self.choices.iter().map(|choice| choice.position().most_amazons()).max();
        let head =
            PolicyHead::over_turns(self.cache.planes().geometry(), width, amazons.unwrap_or(0));
        head.inspect(|&head| self.cache.set_head(head));
        self.advance();
        head.is_some()
    }

    /// Each search then ends as soon as it has a move.
    pub fn stop(&mut self) {
        for choice in &mut self.choices {
            match choice {
                Choice::Policy(policy) => policy.stop(),
                Choice::Search(search) => search.stop(),
            }
        }
    }
}
