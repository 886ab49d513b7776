//! Games in step with each other, so that their leaves make one batch.

use super::Episode;
use super::game::GuidedGame;
use crate::encoding::Planes;
use crate::rules::Position;
use crate::search::guided::{Algorithm, Style};
use crate::support::{Cpu, Rng, Workers, prefetch, vectorised};

/// Fewer games than this for each thread are not worth waking it.
const GAMES_PER_THREAD: usize = 64;

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub simulations: u32,
    pub algorithm: Algorithm,
    pub territory: bool,
    /// Whole games with noise, or else one turn without.
    pub training: bool,
    /// Games at once.
    pub batch_size: usize,
    pub threads: usize,
}

/// Each game has a stream of its own, and the batches do not depend on the threads. So the same
/// evaluations give the same games.
#[derive(Debug)]
pub struct Pool {
    settings: Settings,
    planes: Planes,
    waiting: std::iter::Enumerate<std::vec::IntoIter<(Position, Rng)>>,
    /// Each game in progress, with its index and whether it has a leaf out.
    playing: Vec<(usize, GuidedGame, bool)>,
    episodes: Vec<(usize, Episode)>,
    simulations: u64,
    workers: Workers,
}

impl Pool {
    /// Plays from each start.
    pub fn new(starts: Vec<(Position, Rng)>, settings: Settings) -> Result<Self, &'static str> {
        let mut layouts = starts.iter().map(|(start, _)| Planes::new(start, settings.territory));
        let planes = layouts.next().filter(|&planes| layouts.all(|other| other == planes));
        let games = settings.batch_size.min(starts.len());
        let mut pool = Self {
            settings,
            planes: planes.ok_or("the boards must be of one kind")?,
            waiting: starts.into_iter().enumerate(),
            playing: Vec::new(),
            episodes: Vec::new(),
            simulations: 0,
            workers: Workers::new(settings.threads.min(games / GAMES_PER_THREAD)),
        };
        pool.fill();
        Ok(pool)
    }

    pub fn planes(&self) -> &Planes {
        &self.planes
    }

    /// The leaves that wait for [`Pool::apply`]. There are none once all games are over.
    pub fn leaves(&self) -> usize {
        self.playing.len()
    }

    pub fn finished(&self) -> usize {
        self.episodes.len()
    }

    /// Of the finished games.
    pub fn simulations(&self) -> u64 {
        self.simulations
    }

    /// Starts games until the batch is full.
    fn fill(&mut self) {
        let Settings { algorithm, simulations, training, batch_size, .. } = self.settings;
        let style = Style { algorithm, simulations, explore: training };
        loop {
            for (index, game, _) in self.playing.extract_if(.., |game| !game.2) {
                self.simulations += game.search.simulations();
                self.episodes.push((index, game.episode));
            }
            let room = batch_size - self.playing.len();
            if room == 0 || self.waiting.len() == 0 {
                return;
            }
            for (index, (start, rng)) in self.waiting.by_ref().take(room) {
                let mut game = GuidedGame::new(start, style, rng);
                let asks = game.advance(Cpu::current(), training);
                self.playing.push((index, game, asks));
            }
        }
    }

    /// Writes the observation of each leaf.
    pub fn observe(&mut self, cells: &mut [u8]) {
        let (planes, share) = (self.planes, self.share());
        self.workers.share(
            self.playing.chunks(share).zip(cells.chunks_mut(share * planes.cells())),
            |(games, cells)| {
                vectorised!(|cpu| {
                    for (row, (_, game, _)) in games.iter().enumerate() {
                        if let Some((_, later, _)) = games.get(row + 2) {
                            prefetch(later.search.leaf(), 1);
                        }
                        planes.write(cpu, game.search.leaf(), &mut cells[row * planes.cells()..]);
                    }
                },);
            },
        );
    }

    /// Takes a row of logits and a value for each leaf, and plays on to the next leaves.
    pub fn apply(&mut self, logits: &[f32], values: &[f32]) {
        let (area, training, share) = (self.planes.area(), self.settings.training, self.share());
        let jobs = self
            .playing
            .chunks_mut(share)
            .zip(logits.chunks(share * area).zip(values.chunks(share)));
        self.workers.share(jobs, |(games, (logits, values))| {
            vectorised!(|cpu| {
                for (row, (logits, &value)) in logits.chunks(area).zip(values).enumerate() {
                    if let [_, next, later, ..] = &games[row..] {
                        later.1.search.warm_early();
                        next.1.search.warm();
                    }
                    let (_, game, asks) = &mut games[row];
                    game.search.apply(logits, value);
                    *asks = game.advance(cpu, training);
                }
            },);
        });
        self.fill();
    }

    /// The finished games, in the order of their starts.
    pub fn take_episodes(&mut self) -> Vec<Episode> {
        self.episodes.sort_by_key(|&(index, _)| index);
        self.episodes.drain(..).map(|(_, episode)| episode).collect()
    }

    fn share(&self) -> usize {
        self.playing.len().div_ceil(self.workers.size()).max(1)
    }
}
