//! A start and the moves played from it.

use super::{IllegalMove, Move, NamedMove, Position};

/// Each move was checked when it was added.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct History {
    start: Position,
    moves: Vec<Move>,
    end: Position,
}

impl History {
    pub fn new(start: Position) -> Self {
        Self { start, moves: Vec::new(), end: start }
    }

    pub fn start(&self) -> &Position {
        &self.start
    }

    pub fn moves(&self) -> &[Move] {
        &self.moves
    }

    pub fn named_moves(&self) -> impl Iterator<Item = NamedMove> {
        self.moves.iter().map(|mv| mv.named(self.start.geometry()))
    }

    /// The position after the last move.
    pub fn end(&self) -> &Position {
        &self.end
    }

    /// Each move, with the position in which it was played.
    pub fn turns(&self) -> impl Iterator<Item = (Position, Move)> {
        self.moves.iter().scan(self.start, |position, &mv| {
            Some((std::mem::replace(position, position.after(mv)), mv))
        })
    }

    /// The history of the first `turns` moves.
    pub fn prefix(&self, turns: usize) -> Self {
        let mut prefix = Self::new(self.start);
        self.moves.iter().take(turns).for_each(|&mv| prefix.push_unchecked(mv));
        prefix
    }

    pub fn push(&mut self, mv: NamedMove) -> Result<(), IllegalMove> {
        self.push_unchecked(self.end.check(mv)?);
        Ok(())
    }

    pub fn push_unchecked(&mut self, mv: Move) {
        self.end.play_unchecked(mv);
        self.moves.push(mv);
    }
}
