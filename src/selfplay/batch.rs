//! Games in step with each other, so that their leaves make one batch.

use super::Episode;
use super::game::GuidedGame;
use super::marginals::marginals;
use crate::encoding::{Planes, TurnIds};
use crate::regions::LANES;
use crate::rules::{Position, State};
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
    pub temperature: f32,
    /// Games at once.
    pub batch_size: usize,
    pub threads: usize,
}

/// Each game has a stream of its own, and the batches do not depend on the threads. So the same
/// evaluations give the same games.
#[derive(Debug)]
pub struct GameBatch {
    settings: Settings,
    planes: Planes,
    /// If the network gives a logit for each whole turn, and so sees each turn's start.
    turns: Option<TurnIds>,
    waiting: std::iter::Enumerate<std::vec::IntoIter<(Position, Rng)>>,
    /// Each game in progress, with its index and whether it has a leaf out.
    playing: Vec<(usize, GuidedGame, bool)>,
    episodes: Vec<(usize, Episode)>,
    simulations: u64,
    workers: Workers,
}

impl GameBatch {
    /// Plays from each start.
    pub fn new(starts: Vec<(Position, Rng)>, settings: Settings) -> Result<Self, &'static str> {
        let mut layouts = starts.iter().map(|(start, _)| Planes::new(start, settings.territory));
        let planes = layouts.next().filter(|&planes| layouts.all(|other| other == planes));
        let games = settings.batch_size.min(starts.len());
        let mut batch = Self {
            settings,
            planes: planes.ok_or("the boards must be of one kind")?,
            turns: None,
            waiting: starts.into_iter().enumerate(),
            playing: Vec::new(),
            episodes: Vec::new(),
            simulations: 0,
            workers: Workers::new(settings.threads.min(games / GAMES_PER_THREAD)),
        };
        batch.fill();
        Ok(batch)
    }

    pub fn planes(&self) -> &Planes {
        &self.planes
    }

    /// The logits that it takes for each leaf.
    pub fn width(&self) -> usize {
        self.turns.map_or(self.planes.area(), |ids| ids.size())
    }

    /// Takes logits over whole turns from now on, if there are `width` ids for enough amazons.
    pub fn take_turns(&mut self, width: usize) -> bool {
        let block = TurnIds::new(self.planes.geometry(), 1).size();
        let playing = self.playing.iter().map(|(_, game, _)| *game.episode.history.start());
        let waiting = self.waiting.clone().map(|(_, (start, _))| start);
        let fits = playing.chain(waiting).all(|start| start.most_amazons() <= width / block);
        let fits = fits && width.is_multiple_of(block);
        self.turns = fits.then(|| TurnIds::new(self.planes.geometry(), width / block));
        fits
    }

    /// The leaves that wait for [`GameBatch::apply`]. There are none once all games are over.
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
        let Settings { algorithm, simulations, training, temperature, batch_size, .. } =
            self.settings;
        let style = Style { algorithm, simulations, explore: training, temperature };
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
        let (planes, whole, share) = (self.planes, self.turns.is_some(), self.share());
        let jobs = self.playing.chunks(share).zip(cells.chunks_mut(share * planes.cells()));
        self.workers.share(jobs, |(games, cells)| {
            let mut shown = [*games[0].1.search.leaf(); LANES];
            vectorised!(
                |cpu| for (first, group) in (0..).step_by(LANES).zip(games.chunks(LANES)) {
                    for (lane, (_, game, _)) in group.iter().enumerate() {
                        if let Some((_, later, _)) = games.get(first + LANES + lane) {
                            prefetch(later.search.leaf(), 1);
                        }
                        let leaf = game.search.leaf();
                        shown[lane] = if whole { State::new(leaf.position()) } else { *leaf };
                    }
                    planes.write_group(
                        cpu,
                        &shown[..group.len()],
                        &mut cells[first * planes.cells()..],
                    );
                }
            );
        });
    }

    /// Takes a row of logits and a value for each leaf, and plays on to the next leaves.
    pub fn apply(&mut self, logits: &[f32], values: &[f32]) {
        let Settings { training, simulations, temperature, .. } = self.settings;
        let (area, turns, share) = (self.width(), self.turns, self.share());
        // With neither search nor chance, the move should be the one with the highest logit.
        let greedy = simulations == 0 && temperature == 0.0;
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
                    match turns {
                        Some(ids) => game
                            .search
                            .apply(&marginals(&ids, game.search.leaf(), logits, greedy), value),
                        None => game.search.apply(logits, value),
                    }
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
