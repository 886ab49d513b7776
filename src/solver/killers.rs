//! Moves that are tried first, because they won nearby.

use super::split::Task;
use crate::rules::Move;
use crate::support::Cpu;

/// The last moves that won in positions with as many empty squares.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Killers {
    at_once: [Option<Move>; 2],
    by_search: [Option<Move>; 2],
}

impl Killers {
    #[inline(always)]
    pub fn winning_at_once(&self, cpu: Cpu, Task { board, rest }: &Task) -> Option<Move> {
        let wins = |mv: &Move| {
            board.movable().contains(mv.origin)
                && board.destinations(cpu, mv.origin).contains(mv.destination)
                && board.targets(cpu, mv.origin, mv.destination).contains(mv.arrow)
                && Task::plain_winner(&board.after(*mv), rest) == Some(board.turn())
        };
        self.at_once.into_iter().flatten().find(wins)
    }

    #[inline(always)]
    pub fn has_won_by_search(&self, mv: Move) -> bool {
        self.by_search.contains(&Some(mv))
    }

    pub fn won_at_once(&mut self, mv: Move) {
        self.at_once = [Some(mv), self.at_once[0]];
    }

    pub fn won_by_search(&mut self, mv: Move) {
        if self.by_search[0] != Some(mv) {
            self.by_search = [Some(mv), self.by_search[0]];
        }
    }
}
