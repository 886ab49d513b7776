//! A plain depth-first search, for positions so small that evaluating their moves would cost more
//! than it saves.

use super::killers::Killers;
use super::proof::{Prover, Step};
use super::split::{Split, Task};
use super::table::ProofNumbers;
use crate::cgt::Halt;
use crate::rules::{Color, Move, Position};
use crate::support::{Meter, vectorised};

/// So many of the likeliest moves are checked for a plain win, before the first is searched.
const CHECKED_FIRST: usize = 8;
/// What a move gains in rank, on the scale of [`room`], for having refuted a sibling.
const REFUTATION_BONUS: i32 = 3;

impl Prover<'_> {
    /// Whether the side to move wins.
    pub fn search_in_full(&mut self, task: &Task, meter: &mut Meter) -> Result<bool, Halt> {
        let Task { board, rest } = task;
        let (depth, mover) = (board.empty().len() as usize, Some(board.turn()));
        let moves = ranked_moves(board, &self.killers[depth]);
        meter.charge(moves.len() / 4)?;
        let plain_winner = |mv| vectorised!(|_| Task::plain_winner(&board.after(mv), rest));
        let mut checked = [None; CHECKED_FIRST];
        for (winner, &(_, mv)) in checked.iter_mut().zip(&moves) {
            *winner = plain_winner(mv);
            if *winner == mover {
                self.killers[depth].won_at_once(mv);
                return Ok(true);
            }
        }
        for (index, &(_, mv)) in moves.iter().enumerate() {
            let winner = checked.get(index).copied().unwrap_or_else(|| plain_winner(mv));
            if winner == mover
                || winner.is_none() && !self.wins(task.after(&Step::Board(mv)), meter)?
            {
                self.killers[depth].won_by_search(mv);
                return Ok(true);
            }
        }
        for rest in rest.options(board.turn(), &mut self.valuer.store)? {
            if !self.wins(Task { board: board.passed(), rest }, meter)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The same, for a task that is neither split nor looked up yet.
    fn wins(&mut self, mut task: Task, meter: &mut Meter) -> Result<bool, Halt> {
        meter.charge(1)?;
        let killers = &self.killers[task.board.empty().len() as usize];
        if vectorised!(|cpu| killers.winning_at_once(cpu, &task)).is_some() {
            return Ok(true);
        }
        // The values of shared regions would cost more than the whole search.
        let before = task.board;
        self.valuer.count_owned(&mut task, &mut self.rounding, meter);
        let (task, key) = match self.valuer.conclude(task, &before, meter)? {
            Split::Settled(wins) => return Ok(wins),
            Split::Open(task, key) => (task, key),
        };
        if let Some(numbers) = self.table.numbers(key).filter(|numbers| numbers.is_proven()) {
            return Ok(numbers.win == 0.0);
        }
        let nodes = meter.nodes();
        let wins = self.search_in_full(&task, meter)?;
        let work = u32::try_from(meter.nodes() - nodes).unwrap_or(u32::MAX);
        self.table.update(key, |entry| {
            (entry.numbers, entry.work) = (Some(ProofNumbers::proven(wins)), work);
        });
        Ok(wins)
    }
}

/// The likeliest to win first, each with its rank.
fn ranked_moves(board: &Position, killers: &Killers) -> Vec<(i32, Move)> {
    let (mut moves, mover) = (Vec::with_capacity(128), board.turn());
    vectorised!(|cpu| for origin in board.movable() {
        for destination in board.destinations(cpu, origin) {
            for arrow in board.targets(cpu, origin, destination) {
                let mv = Move { origin, destination, arrow };
                let (after, refuted) = (board.after(mv), killers.has_won_by_search(mv));
                let lead = room(&after, mover) - room(&after, !mover);
                moves.push((-lead - REFUTATION_BONUS * i32::from(refuted), mv));
            }
        }
    });
    moves.sort_by_key(|&(rank, _)| rank);
    moves
}

/// The squares within three king moves of a side, of which the nearer count for more.
#[inline(always)]
fn room(board: &Position, side: Color) -> i32 {
    let (geometry, empty) = (board.geometry(), board.empty());
    let one = geometry.spread(board.amazons(side)) & empty;
    let two = geometry.spread(one) & empty | one;
    let three = geometry.spread(two) & empty | two;
    (one.len() + 2 * two.len() + 2 * three.len()) as i32
}
