//! Opponents that answer for many boards at once, outside the hot loop.

use super::{Config, Table};
use crate::rules::{History, Move};
use crate::support::Interrupted;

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
