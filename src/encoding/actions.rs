//! Action ids: one for each square, or one for each whole turn.

use super::Cell;
use crate::rules::{
    Bitboard, Color, Fault, Geometry, IllegalMove, Line, Move, Name, Position, Square, State,
    Symmetry,
};
use crate::support::Cpu;

/// Why an id plays nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadAction {
    #[error("action {id} is outside the action space, which runs from 0 to {}", size - 1)]
    Outside { id: i64, size: usize },
    #[error("action {id} ({name}) is illegal: {fault}")]
    Square { id: i64, name: Name, fault: Fault },
    #[error("action {id} is illegal: {why}")]
    Turn { id: i64, why: IllegalMove },
    #[error("action {id} is illegal: it names an amazon or a square that is not there")]
    Nowhere { id: i64 },
    #[error("one move takes {expected} action(s), not {given}")]
    Count { expected: usize, given: usize },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ActionSpace {
    /// Three steps a turn, each naming a square.
    Phases(&'static Geometry),
    Turns(TurnIds),
}

impl ActionSpace {
    #[inline(always)]
    pub fn size(&self) -> usize {
        match self {
            Self::Phases(geometry) => geometry.area(),
            Self::Turns(ids) => ids.size(),
        }
    }

    #[inline(always)]
    pub fn contains(&self, id: i64) -> bool {
        (id as u64) < self.size() as u64
    }

    #[inline(always)]
    pub fn is_legal(&self, cpu: Cpu, state: &State, id: i64) -> bool {
        self.contains(id)
            && match self {
                Self::Phases(_) => state.legal().contains(Square::new(id as usize)),
                Self::Turns(ids) => ids.is_legal(cpu, state, id as usize),
            }
    }

    /// Plays an action that is known to be legal, and returns the move if that completes one.
    #[inline(always)]
    pub fn play_unchecked(&self, cpu: Cpu, state: &mut State, id: i64) -> Option<Move> {
        match self {
            Self::Phases(_) => state.choose_unchecked(cpu, Square::new(id as usize)),
            Self::Turns(ids) => {
                let mv = ids.decode(state.pieces().amazons(state.turn()), id as usize)?;
                state.play_unchecked(mv);
                Some(mv)
            }
        }
    }

    /// Plays an action, or leaves the state as it was and says why not.
    pub fn play(&self, state: &mut State, id: i64) -> Result<Option<Move>, BadAction> {
        if !self.contains(id) {
            return Err(BadAction::Outside { id, size: self.size() });
        }
        let position = state.position();
        match self {
            Self::Phases(geometry) => {
                let square = Square::new(id as usize);
                let name = geometry.name(square);
                state.choose(square).map_err(|fault| BadAction::Square { id, name, fault })
            }
            Self::Turns(ids) => {
                let mv = ids.decode(position.amazons(position.turn()), id as usize);
                let named = mv.ok_or(BadAction::Nowhere { id })?.named(ids.geometry);
                let mv = position.check(named).map_err(|why| BadAction::Turn { id, why })?;
                state.play_unchecked(mv);
                Ok(Some(mv))
            }
        }
    }

    /// Sets the cell of each legal action to 1, and every other to 0. The mask goes at the front
    /// of `mask`, as with [`Cell::expand`].
    #[inline(always)]
    pub fn write_mask(&self, cpu: Cpu, state: &State, mask: &mut [u8]) {
        match self {
            Self::Phases(geometry) => u8::expand(cpu, [state.legal()], geometry.area(), mask),
            Self::Turns(ids) => ids.write_mask(cpu, state, &mut mask[..ids.size()]),
        }
    }

    /// The actions that play a legal move from the start of a turn.
    pub fn encode(&self, position: &Position, mv: Move) -> Vec<usize> {
        match self {
            Self::Phases(_) => mv.squares().map(Square::index).into(),
            Self::Turns(ids) => {
                ids.encode(position.amazons(position.turn()), mv).into_iter().collect()
            }
        }
    }

    /// The legal move that some actions play from the start of a turn.
    pub fn decode(&self, position: &Position, ids: &[i64]) -> Result<Move, BadAction> {
        let expected = if matches!(self, Self::Phases(_)) { 3 } else { 1 };
        let miscount = BadAction::Count { expected, given: ids.len() };
        if ids.len() != expected {
            return Err(miscount);
        }
        let mut state = State::new(*position);
        ids.iter().try_fold(None, |_, &id| self.play(&mut state, id))?.ok_or(miscount)
    }
}

/// Ids for whole turns: `(amazon * slots + destination) * slots + arrow`.
///
/// The amazon is counted among its side's, by square. A slot is `line * side + index`, where
/// `side` is the board's longer side and `index` is the target's column, or its row if the line
/// is a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TurnIds {
    geometry: &'static Geometry,
    amazons: usize,
    side: usize,
}

impl TurnIds {
    pub fn new(geometry: &'static Geometry, amazons: usize) -> Self {
        Self { geometry, amazons, side: geometry.width().max(geometry.height()) }
    }

    /// Ids with room for the larger side of a position.
    pub fn for_position(position: &Position) -> Self {
        let amazons =
            position.amazons(Color::White).len().max(position.amazons(Color::Black).len());
        Self::new(position.geometry(), amazons as usize)
    }

    /// The most amazons that a side may have.
    pub fn amazons(&self) -> usize {
        self.amazons
    }

    #[inline(always)]
    fn slots(&self) -> usize {
        4 * self.side
    }

    #[inline(always)]
    pub fn size(&self) -> usize {
        self.amazons * self.slots() * self.slots()
    }

    #[inline(always)]
    fn slot(&self, line: Line, target: Square) -> usize {
        let (row, column) = self.geometry.place(target);
        line as usize * self.side + if line == Line::Column { row } else { column }
    }

    fn slot_between(&self, from: Square, to: Square) -> Option<usize> {
        Some(self.slot(self.geometry.line_between(from, to)?, to))
    }

    fn target(&self, from: Square, slot: usize) -> Option<Square> {
        let (line, index) = (Line::ALL[slot / self.side], (slot % self.side) as isize);
        let (row, column) = self.geometry.place(from);
        let steps = match line {
            Line::Column => index - row as isize,
            _ => (index - column as isize) * line.step().1,
        };
        self.geometry.along(from, line, steps)
    }

    /// The id of a move by one of `amazons`, if both its parts follow a line.
    pub fn encode(&self, amazons: Bitboard, mv: Move) -> Option<usize> {
        let amazon = amazons.count_before(mv.origin) as usize;
        let destination = self.slot_between(mv.origin, mv.destination)?;
        let arrow = self.slot_between(mv.destination, mv.arrow)?;
        Some((amazon * self.slots() + destination) * self.slots() + arrow)
    }

    /// The squares that an id names for a side with these `amazons`, if they are on the board.
    pub fn decode(&self, amazons: Bitboard, id: usize) -> Option<Move> {
        let slots = self.slots();
        let origin = amazons.nth(Cpu::PORTABLE, (id / slots / slots) as u32)?;
        let destination = self.target(origin, id / slots % slots)?;
        Some(Move { origin, destination, arrow: self.target(destination, id % slots)? })
    }

    /// Where a symmetry takes each id of an amazon on `origin`, leaving the amazon's index aside.
    /// Ids that name no move are paired off in order, so that the whole is a permutation.
    pub fn images(&self, symmetry: Symmetry, origin: Square) -> Vec<usize> {
        let (before, after) =
            (Bitboard::of(origin), symmetry.set(self.geometry, Bitboard::of(origin)));
        let image = |id| self.encode(after, symmetry.mv(self.geometry, self.decode(before, id)?));
        let images: Vec<_> = (0..self.slots() * self.slots()).map(image).collect();
        let mut taken = vec![false; images.len()];
        images.iter().flatten().for_each(|&id| taken[id] = true);
        let mut spare = (0..taken.len()).filter(|&id| !taken[id]);
        images.into_iter().filter_map(|image| image.or_else(|| spare.next())).collect()
    }

    fn is_legal(&self, cpu: Cpu, state: &State, id: usize) -> bool {
        let position = state.position();
        self.decode(position.amazons(position.turn()), id).is_some_and(|mv| {
            state.legal().contains(mv.origin)
                && position.destinations(cpu, mv.origin).contains(mv.destination)
                && position.targets(cpu, mv.origin, mv.destination).contains(mv.arrow)
        })
    }

    #[inline(never)]
    fn write_mask(&self, cpu: Cpu, state: &State, mask: &mut [u8]) {
        mask.fill(0);
        let (position, slots) = (state.pieces(), self.slots());
        cpu.run(
            #[inline(always)]
            |cpu| {
                for origin in state.legal() {
                    let amazon = position.amazons(position.turn()).count_before(origin) as usize;
                    self.for_each_slot(
                        origin,
                        position.destinations(cpu, origin),
                        #[inline(always)]
                        |slot, destination| {
                            let block = &mut mask[(amazon * slots + slot) * slots..][..slots];
                            let targets = position.targets(cpu, origin, destination);
                            self.for_each_slot(destination, targets, |slot, _| block[slot] = 1);
                        },
                    );
                }
            },
        );
    }

    #[inline(always)]
    fn for_each_slot(&self, from: Square, targets: Bitboard, mut visit: impl FnMut(usize, Square)) {
        for line in Line::ALL {
            for target in targets & self.geometry.line(from, line) {
                visit(self.slot(line, target), target);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::testing::random_position;
    use crate::support::Stream;

    #[test]
    fn whole_turn_ids_masks_and_checks_agree_with_the_move_list() {
        let (mut stream, cpu) = (Stream::new(0, 0), Cpu::current());
        for _ in 0..100 {
            let position = random_position(&mut stream, 128);
            let (space, state) =
                (ActionSpace::Turns(TurnIds::for_position(&position)), State::new(position));
            let mut expected = vec![0; space.size()];
            for mv in position.moves() {
                let id = space.encode(&position, mv)[0];
                assert_eq!(space.decode(&position, &[id as i64]), Ok(mv));
                expected[id] = 1;
            }
            let mut mask = vec![9; space.size()];
            space.write_mask(cpu, &state, &mut mask);
            assert_eq!(mask, expected);
            for (id, legal) in (0..).zip(mask) {
                assert_eq!(space.is_legal(cpu, &state, id), legal == 1);
                assert_eq!(space.decode(&position, &[id]).is_ok(), legal == 1);
            }
        }
    }
}
