//! Taking regions off the board, where that is sound.
//!
//! In normal play between two players, regions add. One that a side owns is worth the number of
//! moves that it gives, and a small shared one is worth its canonical form. That fails in misère
//! and with teams, where regions are counted only once none is shared.

use super::bounds::plodding_winner;
use super::filling::Filling;
use super::shape::{exact_key, shape_key};
use super::values::Valuer;
use crate::cgt::{Dyadic, Halt, Sum};
use crate::frozen::prove;
use crate::regions::{Owner, regions};
use crate::rules::{Bitboard, ByColor, Color, Move, Position};
use crate::support::{Meter, fingerprint};

/// A shared region with at most this many squares, its amazons' too, is valued if play goes on in
/// one other place, and if in two. A value costs far more than a winner, and pays off in a sum.
const SMALL_REGION: [u32; 3] = [0, 6, 10];
/// From this many empty squares, looking for a position's mirror images costs little beside its search.
const WORTH_MIRRORING: u32 = 11;

pub(super) fn regions_add(position: &Position) -> bool {
    !position.is_misere() && !position.has_teams()
}

/// What is left of a board, plus the value of what was taken off it.
#[derive(Clone, Debug)]
pub(super) struct Task {
    pub board: Position,
    pub rest: Sum,
}

impl Task {
    /// The winner, if it shows without search.
    #[inline(always)]
    pub fn plain_winner(board: &Position, rest: &Sum) -> Option<Color> {
        if regions_add(board) {
            plodding_winner(board, ByColor::from_fn(|side| rest.at_least(side)))
        } else {
            prove(board).map(|proof| proof.winner)
        }
    }
}

pub(super) enum Split {
    /// Whether the side to move wins.
    Settled(bool),
    /// With its key.
    Open(Task, u128),
}

/// How a count that is too costly to settle is taken: at its worst for the `prover`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rounding {
    pub prover: Color,
    /// The nodes for each attempt at a count.
    pub effort: u64,
    /// Whether a bound has stood in for a count.
    pub used: bool,
}

impl Valuer {
    /// Takes off what is owned, and gives a move that fills the squares of the side to move. In
    /// misère each move counts against its side.
    pub(super) fn count_owned(
        &mut self,
        task: &mut Task,
        rounding: &mut Rounding,
        meter: &mut Meter,
    ) -> Option<Move> {
        let (mut shared, mut owned) = (Bitboard::EMPTY, ByColor::<Bitboard>::default());
        for region in regions(&task.board) {
            match region.owner {
                Owner::Side(side) => owned[side] |= region.squares,
                Owner::Shared => shared |= region.squares,
                Owner::Dead => {}
            }
        }
        if !shared.is_empty() && !regions_add(&task.board) {
            task.board = task.board.only(shared | owned.0[0] | owned.0[1]);
            return None;
        }
        let mut filling_move = None;
        for side in Color::BOTH.into_iter().filter(|&side| !owned[side].is_empty()) {
            let Filling { sure, hoped, first } =
                self.filler.fill(&task.board.with_turn(side), owned[side], rounding.effort, meter);
            rounding.used |= sure != hoped;
            let count = if side == rounding.prover { sure } else { hoped };
            task.rest.add_number(Dyadic::whole(count.into()).seen_by(side));
            filling_move = filling_move.or(first.filter(|_| side == task.board.turn()));
        }
        task.board = task.board.only(shared);
        filling_move
    }

    pub(super) fn split(
        &mut self,
        mut task: Task,
        rounding: &mut Rounding,
        meter: &mut Meter,
    ) -> Result<Split, Halt> {
        let before = task.board;
        self.count_owned(&mut task, rounding, meter);
        let Task { board, rest } = &mut task;
        let whole = *board;
        let parts = if regions_add(board) { rest.parts() + regions(board).count() } else { 0 };
        let small = SMALL_REGION[parts.saturating_sub(1).min(2)];
        if small > 0 {
            for region in regions(&whole).filter(|region| region.squares.len() <= small) {
                rest.add(self.region(&whole, region, meter)?, &mut self.store)?;
                *board = board.only(!region.squares);
            }
        }
        self.conclude(task, &before, meter)
    }

    /// Of a task from which some regions may have been taken, and whose board was `before` that.
    pub(super) fn conclude(
        &mut self,
        task: Task,
        before: &Position,
        meter: &mut Meter,
    ) -> Result<Split, Halt> {
        let (Task { board, rest }, mover) = (&task, task.board.turn());
        if board.empty().is_empty() {
            // With as many moves as the other side, the side to move runs out first.
            let runs_out = board.is_misere() && rest.mean() == Dyadic::ZERO;
            return Ok(Split::Settled(runs_out || rest.wins(mover, &mut self.store, meter)?));
        }
        if board != before
            && let Some(winner) = Task::plain_winner(board, rest)
        {
            return Ok(Split::Settled(winner == mover));
        }
        let key = if board.empty().len() < WORTH_MIRRORING { exact_key } else { shape_key };
        let key = fingerprint([key(board), rest.fingerprint(&self.store), mover as u128]);
        Ok(Split::Open(task, key))
    }
}
