//! Drawing some of a position's moves. `Greedy` rests on this, so its draws must never change.

use super::{Bitboard, Move, Position, Square};
use crate::support::{Cpu, Rng};

/// An amazon's move, and the number of whole moves up to its last arrow.
#[derive(Clone, Copy, Debug)]
struct Path {
    origin: Square,
    destination: Square,
    end: u32,
}

/// It keeps its buffers from call to call.
#[derive(Debug, Default)]
pub struct MoveSampler {
    paths: Vec<Path>,
    /// A bit for each move, in the order of [`Position::moves`].
    drawn: Vec<u128>,
}

impl MoveSampler {
    /// Visits `count` different legal moves, drawn uniformly, in ascending order. If there are no
    /// more than that, it visits them all and draws no number.
    #[inline(always)]
    pub fn sample(
        &mut self,
        cpu: Cpu,
        position: &Position,
        count: u32,
        rng: &mut Rng,
        mut visit: impl FnMut(Move),
    ) {
        let mut total = 0;
        self.paths.clear();
        for origin in position.movable() {
            for destination in position.destinations(cpu, origin) {
                let targets = position.targets(cpu, origin, destination);
                if count == u32::MAX {
                    targets
                        .into_iter()
                        .for_each(|arrow| visit(Move { origin, destination, arrow }));
                } else {
                    total += targets.len();
                    self.paths.push(Path { origin, destination, end: total });
                }
            }
        }
        if total <= count {
            for &Path { origin, destination, .. } in &self.paths {
                for arrow in position.targets(cpu, origin, destination) {
                    visit(Move { origin, destination, arrow });
                }
            }
            return;
        }
        self.draw(total, count, rng);
        for (word, &bits) in (0..).zip(&self.drawn) {
            for bit in Bitboard(bits) {
                let number = 128 * word + bit.index() as u32;
                let Path { origin, destination, end } =
                    self.paths[self.paths.partition_point(|path| path.end <= number)];
                let targets = position.targets(cpu, origin, destination);
                let arrow = targets.nth(cpu, number + targets.len() - end).unwrap_or_default();
                visit(Move { origin, destination, arrow });
            }
        }
    }

    /// Floyd's method.
    #[inline(always)]
    fn draw(&mut self, total: u32, count: u32, rng: &mut Rng) {
        self.drawn.clear();
        self.drawn.resize(total.div_ceil(128) as usize, 0);
        for last in total - count..total {
            let number = rng.below(last + 1);
            let taken = self.drawn[number as usize / 128] >> (number % 128) & 1 == 1;
            let number = if taken { last } else { number };
            self.drawn[number as usize / 128] |= 1 << (number % 128);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::testing::random_position;
    use std::collections::HashMap;

    #[test]
    fn every_move_is_drawn_about_equally_often_and_never_twice() {
        let (mut rng, mut sampler) = (Rng::new(0, 0), MoveSampler::default());
        for _ in 0..20 {
            let position = random_position(&mut rng, 40);
            let mut seen: HashMap<_, f64> = position.moves().map(|mv| (mv, 0.0)).collect();
            let count = seen.len().div_ceil(3);
            for _ in 0..3000 {
                let mut drawn = Vec::new();
                sampler.sample(Cpu::current(), &position, count as u32, &mut rng, |mv| {
                    drawn.push(mv);
                });
                assert!(
                    drawn.len() == count && drawn.is_sorted_by(|a, b| a.squares() < b.squares())
                );
                drawn.iter().for_each(|mv| *seen.get_mut(mv).unwrap() += 1.0);
            }
            let expected = 3000.0 * count as f64 / seen.len() as f64;
            assert!(seen.values().all(|times| (times - expected).abs() < 130.0));
        }
    }
}
