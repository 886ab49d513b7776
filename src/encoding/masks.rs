//! The masks of legal actions, with a byte or a bit for each action.

use super::expand::{expand_word, pack};
use super::lines::each_block;
use super::{ActionSpace, Cell};
use crate::rules::State;
use crate::support::{Cpu, vectorised};

#[derive(Clone, Copy, Debug)]
pub struct Masks {
    pub actions: ActionSpace,
    /// Eight actions in each byte, the first in the lowest bit.
    pub packed: bool,
}

impl Masks {
    /// The bytes in one mask.
    #[inline(always)]
    pub fn bytes(&self) -> usize {
        if self.packed { self.actions.size().div_ceil(8) } else { self.actions.size() }
    }

    /// Writes one at the front of `mask`.
    #[inline(always)]
    pub fn write(&self, cpu: Cpu, state: &State, mask: &mut [u8]) {
        match (self.actions, self.packed) {
            (ActionSpace::Phases(_), true) => pack([state.legal()], self.bytes(), mask),
            (ActionSpace::Phases(_), false) => u8::expand(cpu, [state.legal()], self.bytes(), mask),
            (ActionSpace::Turns(_), _) => self.write_turns(cpu, state, mask),
        }
    }

    /// Blocks come in ascending order and spill only zeros, so each is one whole store.
    #[inline(never)]
    fn write_turns(self, cpu: Cpu, state: &State, mask: &mut [u8]) {
        let ActionSpace::Turns(ids) = self.actions else { return };
        let mask = &mut mask[..self.bytes()];
        mask.fill(0);
        if self.packed {
            vectorised!(cpu, |_| each_block(
                &ids,
                state,
                #[inline(always)]
                |first, word| {
                    let rest = &mut mask[first / 8..];
                    put((word << (first % 8) | u64::from(rest[0])).to_le_bytes(), rest);
                }
            ));
        } else {
            vectorised!(cpu, |cpu| each_block(
                &ids,
                state,
                #[inline(always)]
                |first, word| {
                    put(expand_word(cpu, word), &mut mask[first..]);
                }
            ));
        }
    }

    /// Writes a mask that allows every action.
    #[cold]
    pub fn write_full(self, mask: &mut [u8]) {
        let mask = &mut mask[..self.bytes()];
        mask.fill(if self.packed { u8::MAX } else { 1 });
        if self.packed {
            mask[mask.len() - 1] >>= self.actions.size().wrapping_neg() % 8;
        }
    }
}

/// As much of a block as there is room for.
#[inline(always)]
fn put<const N: usize>(block: [u8; N], room: &mut [u8]) {
    match room.first_chunk_mut() {
        Some(whole) => *whole = block,
        None => put_some(block, room),
    }
}

/// Inlined, its loop would replace the whole-block stores.
#[cold]
#[inline(never)]
fn put_some<const N: usize>(block: [u8; N], room: &mut [u8]) {
    room.iter_mut().zip(block).for_each(|(cell, byte)| *cell = byte);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::testing::random_position;
    use crate::support::Rng;

    #[test]
    fn every_kernel_agrees_with_the_move_list_on_whole_turns() {
        let mut rng = Rng::new(0, 0);
        for _ in 0..200 {
            let position = random_position(&mut rng, 128);
            let (actions, state) = (ActionSpace::new(&position, true), State::new(position));
            let mut cells = vec![0; actions.size()];
            for mv in position.moves() {
                let id = actions.encode(&position, mv)[0];
                assert_eq!(actions.decode(&position, &[id as i64]), Ok(mv));
                cells[id] = 1;
            }
            let byte = |cells: &[u8]| cells.iter().rfold(0, |byte, cell| byte << 1 | cell);
            let bits: Vec<_> = cells.chunks(8).map(byte).collect();
            for cpu in Cpu::available() {
                for (packed, expected) in [(false, &cells), (true, &bits)] {
                    let mut mask = vec![9; expected.len()];
                    Masks { actions, packed }.write(cpu, &state, &mut mask);
                    assert_eq!(&mask, expected);
                }
            }
            for (id, legal) in (0..).zip(cells) {
                assert_eq!(actions.is_legal(Cpu::current(), &state, id), legal == 1);
                assert_eq!(actions.decode(&position, &[id]).is_ok(), legal == 1);
            }
        }
    }
}
