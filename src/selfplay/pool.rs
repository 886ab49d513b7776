//! Games in step with each other, so that their leaves make one batch.

use super::player::Player;
use super::{Episode, Length};
use crate::encoding::Planes;
use crate::rules::Position;
use crate::search::guided::Style;
use crate::support::{Cpu, Crew, Stream, prefetch};

/// Fewer games than this for each thread are not worth waking it.
const GAMES_PER_THREAD: usize = 64;

/// Each game has a stream of its own, and the batches do not depend on the threads. So the same
/// evaluations give the same games.
#[derive(Debug)]
pub struct Pool {
    style: Style,
    length: Length,
    planes: Planes,
    width: usize,
    waiting: std::iter::Enumerate<std::vec::IntoIter<(Position, Stream)>>,
    /// Each game in progress, with its index and whether it has a leaf out.
    playing: Vec<(usize, Player, bool)>,
    episodes: Vec<(usize, Episode)>,
    simulations: u64,
    crew: Crew,
}

impl Pool {
    /// Plays from each start, `width` games at a time. The starts must all suit `planes`.
    pub fn new(
        starts: Vec<(Position, Stream)>,
        style: Style,
        length: Length,
        planes: Planes,
        width: usize,
        threads: usize,
    ) -> Self {
        let crew = Crew::new(threads.min(width.min(starts.len()) / GAMES_PER_THREAD));
        let waiting = starts.into_iter().enumerate();
        Self {
            style,
            length,
            planes,
            width,
            waiting,
            playing: Vec::new(),
            episodes: Vec::new(),
            simulations: 0,
            crew,
        }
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
    pub fn fill(&mut self) {
        loop {
            for (index, player, _) in self.playing.extract_if(.., |game| !game.2) {
                self.simulations += player.search.simulations();
                self.episodes.push((index, player.episode));
            }
            let room = self.width - self.playing.len();
            if room == 0 || self.waiting.len() == 0 {
                return;
            }
            for (index, (start, stream)) in self.waiting.by_ref().take(room) {
                let mut player = Player::new(start, self.style, stream);
                let asks = player.advance(Cpu::current(), self.length);
                self.playing.push((index, player, asks));
            }
        }
    }

    /// Writes the observation of each leaf.
    pub fn observe(&mut self, cells: &mut [u8]) {
        let (planes, share) = (self.planes, self.share());
        self.crew.share(
            self.playing.chunks(share).zip(cells.chunks_mut(share * planes.cells())),
            |(games, cells)| {
                Cpu::current().run(
                    #[inline(always)]
                    |cpu| {
                        for (row, (_, player, _)) in games.iter().enumerate() {
                            if let Some((_, later, _)) = games.get(row + 2) {
                                prefetch(later.search.leaf(), 1);
                            }
                            planes.write(
                                cpu,
                                player.search.leaf(),
                                &mut cells[row * planes.cells()..],
                            );
                        }
                    },
                );
            },
        );
    }

    /// Takes a row of logits and a value for each leaf, and plays on to the next leaves.
    pub fn apply(&mut self, logits: &[f32], values: &[f32]) {
        let (area, length, share) = (self.planes.area(), self.length, self.share());
        let jobs = self
            .playing
            .chunks_mut(share)
            .zip(logits.chunks(share * area).zip(values.chunks(share)));
        self.crew.share(jobs, |(games, (logits, values))| {
            Cpu::current().run(
                #[inline(always)]
                |cpu| {
                    for (row, (logits, &value)) in logits.chunks(area).zip(values).enumerate() {
                        if let [_, next, later, ..] = &games[row..] {
                            later.1.search.warm_early();
                            next.1.search.warm();
                        }
                        let (_, player, asks) = &mut games[row];
                        player.search.apply(logits, value);
                        *asks = player.advance(cpu, length);
                    }
                },
            );
        });
        self.fill();
    }

    /// The finished games, in the order of their starts.
    pub fn take_episodes(&mut self) -> Vec<Episode> {
        self.episodes.sort_by_key(|&(index, _)| index);
        self.episodes.drain(..).map(|(_, episode)| episode).collect()
    }

    fn share(&self) -> usize {
        self.playing.len().div_ceil(self.crew.size()).max(1)
    }
}
