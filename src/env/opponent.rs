//! Opponents that answer for many boards at once, outside the hot loop.

use crate::players::Player;
use crate::rules::{History, Move};
use crate::support::{Interrupted, Rng, Watch, in_parallel};

/// A board on which it is the opponent's turn.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    pub board: usize,
    pub history: &'a History,
    /// Drawn once for each game, from the board's stream.
    pub seed: u64,
    /// Who is to answer, if the opponent is a pool.
    pub member: usize,
}

pub trait Opponent: Send {
    /// One answer for each request: a legal move, or `None` to resign.
    fn reply(&mut self, requests: &[Request]) -> Result<Vec<Option<Move>>, Interrupted>;

    /// If it is a pool: the member that plays a game with this seed, and its name.
    fn draw(&self, seed: u64) -> Option<(usize, &str)>;
}

/// A native player's replies, on up to `threads` threads. A game depends on its seed alone.
pub fn replies(
    player: &dyn Player,
    requests: &[Request],
    threads: usize,
    watch: Watch,
) -> Result<Vec<Option<Move>>, Interrupted> {
    // Enough evaluations for a job to outweigh handing it out, and for a thread to be worth starting.
    const FOR_A_JOB: usize = 4000;
    const FOR_A_THREAD: usize = 10_000;
    let effort = player.effort().max(1) as usize;
    let (length, threads) =
        (FOR_A_JOB.div_ceil(effort), threads.min(requests.len() * effort / FOR_A_THREAD));
    let mut replies = vec![None; requests.len()];
    let jobs = requests.chunks(length).zip(replies.chunks_mut(length));
    in_parallel(jobs, threads, watch, |(requests, replies), _| {
        let game = |Request { history, seed, .. }: &Request| {
            (*history.end(), Rng::new(*seed, history.moves().len() as u64))
        };
        replies.copy_from_slice(&player.choose(&mut requests.iter().map(game).collect::<Vec<_>>()));
        Ok(())
    })?;
    Ok(replies)
}
