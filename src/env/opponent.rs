//! Opponents that answer for many boards at once, outside the hot loop.

use super::{Config, Table};
use crate::rules::{History, Move};
use crate::search::{Engine, greedy};
use crate::support::{Budget, Crew, Interrupted, Stream, Watch};
use crate::territory::Weights;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// A board on which it is the opponent's turn.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    pub board: usize,
    pub history: &'a History,
    /// Drawn once for each game, from the board's stream.
    pub seed: u64,
}

pub trait Opponent: Send {
    /// One answer for each request: a legal move, or `None` to resign.
    fn reply(&mut self, requests: &[Request]) -> Result<Vec<Option<Move>>, Interrupted>;
}

/// `Greedy` or `Search`. It keeps nothing between turns, so a game depends on its seed alone.
#[derive(Clone, Copy, Debug)]
pub enum Builtin {
    Greedy,
    Search { nodes: Option<u64>, seconds: Option<f64>, threads: usize },
}

impl Builtin {
    /// Answers the requests on up to `threads` threads.
    pub fn reply(
        self,
        requests: &[Request],
        threads: usize,
        watch: Watch,
    ) -> Result<Vec<Option<Move>>, Interrupted> {
        let (mut replies, stopped) = (vec![None; requests.len()], AtomicBool::new(false));
        let length = requests.len().div_ceil(threads.max(1)).max(1);
        let mut watch = Some(watch);
        let jobs = requests.chunks(length).zip(replies.chunks_mut(length));
        Crew::new(jobs.len()).share(
            jobs.map(|job| (job, watch.take())),
            |((requests, replies), mut watch)| {
                // Only the calling thread can see Ctrl-C, and it tells the others.
                let mut relay = || {
                    let stop = watch.as_mut().is_some_and(|watch| watch().is_err());
                    if stopped.fetch_or(stop, Relaxed) || stop { Err(Interrupted) } else { Ok(()) }
                };
                for (request, reply) in requests.iter().zip(replies) {
                    let Ok(mv) = relay().and_then(|()| self.choose(request, &mut relay)) else {
                        break;
                    };
                    *reply = mv;
                }
            },
        );
        if stopped.into_inner() { Err(Interrupted) } else { Ok(replies) }
    }

    fn choose(self, request: &Request, watch: Watch) -> Result<Option<Move>, Interrupted> {
        let position = request.history.end();
        let mut stream = Stream::new(request.seed, request.history.moves().len() as u64);
        let Self::Search { nodes, seconds, threads } = self else {
            return Ok(greedy(position, &mut stream));
        };
        let mut engine = Engine::new(Weights::tuned(), threads, stream.seed());
        Ok(engine
            .search(position, Budget::new(nodes, seconds), 1, watch)?
            .first()
            .map(|best| best.moves[0]))
    }
}

/// Plays the opponent's turn on every board that waits for it.
pub(super) fn answer(
    config: &Config,
    tables: &mut [Table],
    opponent: &mut dyn Opponent,
) -> Result<(), Interrupted> {
    let requests: Vec<_> = (0..).zip(&*tables).filter_map(|(i, table)| table.request(i)).collect();
    if requests.is_empty() {
        return Ok(());
    }
    let replies = opponent.reply(&requests)?;
    for (table, reply) in tables.iter_mut().filter(|table| table.awaits_rival()).zip(replies) {
        table.take_reply(config, reply);
    }
    Ok(())
}
