//! The ids of whole turns, and their mask.

use super::gather::gather;
use crate::rules::{Bitboard, Geometry, Line, Move, Name, Square, State};
use crate::support::{Cpu, vectorised};
use std::array;
use std::sync::OnceLock;

/// For each square, the square that each of its slots names. A slot that is off the board names
/// the square itself, which is never a target.
type Slots = [[u8; 4 * Name::LIMIT]; Square::LIMIT];

fn slots_of(geometry: &'static Geometry, side: usize) -> &'static Slots {
    static BUILT: [[OnceLock<Box<Slots>>; Name::LIMIT]; Name::LIMIT] =
        [const { [const { OnceLock::new() }; Name::LIMIT] }; Name::LIMIT];
    let target = |from, slot: usize| {
        let (line, index) = (*Line::ALL.get(slot / side)?, (slot % side) as isize);
        let (row, column) = geometry.place(from);
        let steps = match line {
            Line::Column => index - row as isize,
            _ => (index - column as isize) * line.step().1,
        };
        geometry.along(from, line, steps)
    };
    let row = |from| array::from_fn(|slot| target(from, slot).unwrap_or(from).index() as u8);
    BUILT[geometry.width() - 1][geometry.height() - 1]
        .get_or_init(|| Box::new(array::from_fn(|from| row(Square::new(from)))))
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
    targets: &'static Slots,
}

impl TurnIds {
    pub fn new(geometry: &'static Geometry, amazons: usize) -> Self {
        let side = geometry.width().max(geometry.height());
        Self { geometry, amazons, side, targets: slots_of(geometry, side) }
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
        Some(Square::new(self.targets[from.index()][slot].into())).filter(|&target| target != from)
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

    pub(super) fn is_legal(&self, cpu: Cpu, state: &State, id: usize) -> bool {
        let position = state.position();
        self.decode(position.amazons(position.turn()), id).is_some_and(|mv| {
            state.legal().contains(mv.origin)
                && position.destinations(cpu, mv.origin).contains(mv.destination)
                && position.targets(cpu, mv.origin, mv.destination).contains(mv.arrow)
        })
    }

    #[inline(never)]
    pub(super) fn write_mask(&self, cpu: Cpu, state: &State, mask: &mut [u8]) {
        mask.fill(0);
        let (position, slots) = (state.pieces(), self.slots());
        vectorised!(cpu, |cpu| {
            for origin in state.legal() {
                let amazon = position.amazons(position.turn()).count_before(origin) as usize;
                for line in Line::ALL {
                    for destination in
                        position.destinations(cpu, origin) & self.geometry.line(origin, line)
                    {
                        let block = (amazon * slots + self.slot(line, destination)) * slots;
                        let targets = position.targets(cpu, origin, destination);
                        gather(
                            cpu,
                            targets,
                            &self.targets[destination.index()],
                            &mut mask[block..][..slots],
                        );
                    }
                }
            }
        },);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::encoding::ActionSpace;
    use crate::rules::testing::random_position;
    use crate::support::Rng;

    #[test]
    fn whole_turn_ids_masks_and_checks_agree_with_the_move_list() {
        let (mut rng, cpu) = (Rng::new(0, 0), Cpu::current());
        for _ in 0..100 {
            let position = random_position(&mut rng, 128);
            let (space, state) = (ActionSpace::new(&position, true), State::new(position));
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
