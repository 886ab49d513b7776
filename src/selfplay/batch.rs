//! Games in step with each other, so that their leaves make one batch.

use super::Episode;
use super::game::GuidedGame;
use crate::encoding::{Planes, Territory};
use crate::rules::Position;
use crate::search::guided::{Evaluations, Style};
use crate::support::{Rng, Workers, vectorised};

/// Fewer games than this for each thread are not worth waking it.
const GAMES_PER_THREAD: usize = 64;

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub style: Style,
    pub territory: Territory,
    /// The share of the games that go on after their result is proven.
    pub endings: f64,
    /// Games at once.
    pub batch_size: usize,
    pub threads: usize,
}

/// Each game has a stream of its own, and the batches do not depend on the threads. So the same
/// evaluations give the same games.
///
/// The games share their evaluations. Each search starts with an empty tree, so its target owes
/// nothing to the noise of those before it, but what they found below its root costs no new row.
#[derive(Debug)]
pub struct GameBatch {
    settings: Settings,
    evaluations: Evaluations,
    waiting: std::iter::Enumerate<std::vec::IntoIter<(Position, Rng)>>,
    /// Each game in progress, with its index.
    playing: Vec<(usize, GuidedGame)>,
    episodes: Vec<(usize, Episode)>,
    simulations: u64,
    workers: Workers,
}

impl GameBatch {
    /// Plays from each start.
    pub fn new(starts: Vec<(Position, Rng)>, settings: Settings) -> Result<Self, &'static str> {
        let like = starts.first().map(|&(first, _)| first);
        let like = like.filter(|like| starts.iter().all(|(start, _)| start.is_like(like)));
        let planes =
            Planes::new(&like.ok_or("the boards must be of one kind")?, settings.territory);
        let games = settings.batch_size.min(starts.len());
        let mut batch = Self {
            settings,
            evaluations: Evaluations::new(planes, games),
            waiting: starts.into_iter().enumerate(),
            playing: Vec::new(),
            episodes: Vec::new(),
            simulations: 0,
            workers: Workers::new(settings.threads.min(games / GAMES_PER_THREAD)),
        };
        batch.advance();
        Ok(batch)
    }

    /// It wants no row only once all games are over.
    pub fn evaluations(&self) -> &Evaluations {
        &self.evaluations
    }

    /// As [`Evaluations::take_turns`].
    pub fn take_turns(&mut self, width: usize) -> bool {
        let playing = self.playing.iter().map(|(_, game)| *game.start());
        let starts = playing.chain(self.waiting.clone().map(|(_, (start, _))| start));
        let amazons = starts.map(|start| start.most_amazons()).max().unwrap_or(0);
        let fits = self.evaluations.take_turns(width, amazons);
        self.advance();
        fits
    }

    pub fn finished(&self) -> usize {
        self.episodes.len()
    }

    /// Of the finished games.
    pub fn simulations(&self) -> u64 {
        self.simulations
    }

    /// Takes a row of logits and a value for each leaf, and plays on to the next leaves.
    pub fn answer(&mut self, logits: &[f32], values: &[f32]) {
        if self.evaluations.answer(logits, values) {
            self.advance();
        }
    }

    /// Plays until every game waits for a leaf, with new games in place of those that end.
    fn advance(&mut self) {
        let Settings { style, endings, batch_size, .. } = self.settings;
        let mut ready = 0;
        while ready < self.playing.len() || ready < batch_size && self.waiting.len() > 0 {
            for (index, (start, rng)) in self.waiting.by_ref().take(batch_size - self.playing.len())
            {
                self.playing.push((
                    index,
                    GuidedGame::new(Episode::new(start, index, endings), style, rng),
                ));
            }
            let (games, evaluations) = (&mut self.playing[ready..], &self.evaluations);
            let share = games.len().div_ceil(self.workers.size()).max(GAMES_PER_THREAD);
            self.workers.share(games.chunks_mut(share), |games| {
                vectorised!(|cpu| for (_, game) in games {
                    game.advance(cpu, evaluations);
                });
            });
            for (index, game) in
                self.playing.extract_if(ready.., |(_, g)| g.episode.winner.is_some())
            {
                self.simulations += game.search.simulations();
                self.episodes.push((index, game.episode));
            }
            ready = self.playing.len();
        }
        self.playing.iter().for_each(|(_, game)| _ = self.evaluations.want(game.search.leaf()));
    }

    /// The finished games, in the order of their starts.
    pub fn take_episodes(&mut self) -> Vec<Episode> {
        self.episodes.sort_by_key(|&(index, _)| index);
        self.episodes.drain(..).map(|(_, episode)| episode).collect()
    }
}
