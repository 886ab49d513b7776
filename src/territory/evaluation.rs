//! The evaluation: the expected result of a position, without search.

use super::features::measure;
use super::lanes::LANES;
use super::{FEATURES, Features, Network};
use crate::rules::{Bitboard, Geometry, Position, Square};
use crate::support::Cpu;
use bytemuck::{Pod, Zeroable};
use std::sync::LazyLock;

/// What the evaluation needs of a position.
#[derive(Clone, Copy, Debug)]
pub struct Sketch {
    /// The amazons of the side that moves next.
    pub(super) ours: Bitboard,
    pub(super) theirs: Bitboard,
    pub(super) empty: Bitboard,
    /// Where the other side may land an arrow that it has yet to shoot.
    pub(super) targets: Bitboard,
}

impl Sketch {
    #[inline(always)]
    pub fn of(position: &Position) -> Self {
        let (ours, theirs) =
            (position.amazons(position.turn()), position.amazons(!position.turn()));
        Self { ours, theirs, empty: position.empty(), targets: Bitboard::EMPTY }
    }

    /// The position once an amazon has moved, seen by the side that waits for its arrow.
    #[inline(always)]
    pub fn before_arrow(
        cpu: Cpu,
        position: &Position,
        origin: Square,
        destination: Square,
    ) -> Self {
        let (start, path) = (Self::of(position), Bitboard::of(origin) | Bitboard::of(destination));
        let targets = position.targets(cpu, origin, destination);
        Self { ours: start.theirs, theirs: start.ours ^ path, empty: start.empty ^ path, targets }
    }

    /// The features, one row for each sketch. Tuning needs them; play does not.
    pub fn features(geometry: &Geometry, sketches: &[Self]) -> Vec<[f32; FEATURES]> {
        let rows = |group: &[Self]| {
            let features = Cpu::current().run(
                #[inline(always)]
                |_| measure(geometry, group),
            );
            (0..group.len()).map(move |lane| features.map(|feature| feature[lane]))
        };
        sketches.chunks(LANES).flat_map(rows).collect()
    }
}

/// The networks for one rule of winning.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Evaluator {
    pub between_turns: Network,
    /// Predicts what the other network will say after the best arrow.
    pub before_arrow: Network,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Weights {
    pub normal: Evaluator,
    pub misere: Evaluator,
}

impl Weights {
    /// The weights that `cargo run --release --example tune` wrote: this struct's `f32`s in
    /// order, little-endian.
    pub fn tuned() -> &'static Self {
        static TUNED: LazyLock<Weights> =
            LazyLock::new(|| Weights::from_bytes(include_bytes!("weights.bin")));
        &TUNED
    }

    pub fn from_bytes(bytes: &[u8; size_of::<Self>()]) -> Self {
        let mut weights = Self::zeroed();
        let cells: &mut [f32] = bytemuck::cast_slice_mut(std::slice::from_mut(&mut weights));
        cells
            .iter_mut()
            .zip(bytes.as_chunks().0)
            .for_each(|(cell, &four)| *cell = f32::from_le_bytes(four));
        weights
    }

    /// The value of a position for the side to move, from −1 to 1.
    pub fn evaluate(&self, position: &Position) -> f32 {
        let mut values = Vec::new();
        self.rate(position, &[Sketch::of(position)], &mut values);
        values[0]
    }

    /// Replaces `values` with the value of each sketch for its side to move. The sketches have the
    /// size and variant of `like`, and are all between turns or all before an arrow.
    pub fn rate(&self, like: &Position, sketches: &[Sketch], values: &mut Vec<f32>) {
        let (evaluator, stuck) =
            if like.is_misere() { (&self.misere, 1.0) } else { (&self.normal, -1.0) };
        let waiting = sketches.first().is_some_and(|sketch| !sketch.targets.is_empty());
        let network = if waiting { &evaluator.before_arrow } else { &evaluator.between_turns };
        values.clear();
        Cpu::current().run(
            #[inline(always)]
            |_| {
                for group in sketches.chunks(LANES) {
                    let features = measure(like.geometry(), group);
                    let rated =
                        network.values(&features).into_iter().zip(features[Features::MOBILITY]);
                    values.extend(
                        rated
                            .take(group.len())
                            .map(|(value, moves)| if moves == 0.0 { stuck } else { value }),
                    );
                }
            },
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::testing::random_position;
    use crate::rules::{ByColor, Setup, Symmetry};
    use crate::support::Stream;

    #[test]
    fn symmetries_and_swapped_colours_leave_the_movers_value() {
        let (mut stream, weights) = (Stream::new(0, 0), Weights::tuned());
        for _ in 0..500 {
            let position = random_position(&mut stream, 128);
            let (value, setup) = (weights.evaluate(&position), position.setup());
            for symmetry in Symmetry::all(position.geometry()) {
                assert_eq!(weights.evaluate(&symmetry.position(&position)), value);
            }
            let amazons = ByColor::from_fn(|color| setup.amazons[!color]);
            let swapped = Position::new(Setup { amazons, due: setup.due.next(false), ..setup });
            assert_eq!(weights.evaluate(&swapped.unwrap()), value);
        }
    }

    #[test]
    fn a_value_depends_on_neither_the_processor_nor_the_other_lanes() {
        let (mut stream, network) = (Stream::new(1, 0), &Weights::tuned().normal.between_turns);
        for _ in 0..200 {
            let position = random_position(&mut stream, 128);
            let group: Vec<_> = position
                .moves()
                .step_by(7)
                .take(LANES)
                .map(|mv| Sketch::of(&position.after(mv)))
                .collect();
            let values = |cpu: Cpu, group: &[Sketch]| {
                cpu.run(
                    #[inline(always)]
                    |_| network.values(&measure(position.geometry(), group)),
                )
            };
            let alone: Vec<_> = group.chunks(1).map(|one| values(Cpu::PORTABLE, one)[0]).collect();
            for cpu in Cpu::available() {
                assert_eq!(values(cpu, &group)[..group.len()], alone);
            }
        }
    }
}
