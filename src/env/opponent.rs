//! Opponents that answer for many boards at once, outside the hot loop.

use super::{Config, Slot};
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
    let (mut replies, threads) = (vec![None; requests.len()], threads / player.threads().max(1));
    in_parallel(requests.iter().zip(&mut replies), threads, watch, |(request, reply), watch| {
        let mut rng = Rng::new(request.seed, request.history.moves().len() as u64);
        player.choose(request.history.end(), &mut rng, watch).map(|mv| *reply = mv)
    })?;
    Ok(replies)
}

/// Plays the opponent's turn on every board that waits for it.
pub(super) fn answer(
    config: &Config,
    slots: &mut [Slot],
    opponent: &mut dyn Opponent,
) -> Result<(), Interrupted> {
    slots.iter_mut().for_each(|slot| slot.meet(opponent));
    let requests: Vec<_> = (0..).zip(&*slots).filter_map(|(i, slot)| slot.request(i)).collect();
    if requests.is_empty() {
        return Ok(());
    }
    let replies = opponent.reply(&requests)?;
    for (slot, reply) in slots.iter_mut().filter(|slot| slot.awaits_opponent()).zip(replies) {
        slot.take_reply(config, reply);
    }
    Ok(())
}
