//! The evaluation `classic`.

use super::features::measure;
use super::network::Network;
use super::{Features, Placement};
use crate::regions::LANES;
use crate::rules::Position;
use crate::support::vectorised;
use safetensors::SafeTensors;
use std::sync::LazyLock;

/// The networks for normal play and for misère. Each has one for whole positions, and one that
/// predicts what the first will say after the best arrow.
#[derive(Debug)]
pub struct Classic([[Network; 2]; 2]);

impl Classic {
    pub const FILE: &[u8] = include_bytes!("classic.safetensors");

    pub fn shared() -> &'static Self {
        static SHARED: LazyLock<Classic> = LazyLock::new(Classic::load);
        &SHARED
    }

    pub fn load() -> Self {
        let file = SafeTensors::deserialize(Self::FILE).expect("the file is valid");
        let read = |variant, head| Network::read(&file, &format!("{variant}.{head}"));
        Self(["normal", "misere"].map(|v| ["between_turns", "before_arrow"].map(|h| read(v, h))))
    }

    /// Replaces `values` with the value of each placement for its side to move. The placements
    /// have the size and variant of `like`, and are all between turns or all before an arrow.
    pub fn evaluate_actions(
        &self,
        like: &Position,
        placements: &[Placement],
        values: &mut Vec<f32>,
    ) {
        let waiting = placements.first().is_some_and(Placement::awaits_arrow);
        let network = &self.0[usize::from(like.is_misere())][usize::from(waiting)];
        let stuck = f32::from(like.turn().sign(like.winner_if_stuck()));
        values.clear();
        vectorised!(|cpu| for group in placements.chunks(LANES) {
            let features = measure(cpu, like.geometry(), group);
            let rated = network.values(&features).into_iter().zip(features[Features::MOBILITY]);
            let value = |(value, moves)| if moves == 0.0 { stuck } else { value };
            values.extend(rated.take(group.len()).map(value));
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::testing::random_position;
    use crate::rules::{ByColor, Setup, Symmetry};
    use crate::support::{Cpu, Rng};

    #[test]
    fn symmetries_and_swapped_colours_leave_the_movers_value() {
        let (mut rng, classic, mut values) = (Rng::new(0, 0), Classic::load(), Vec::new());
        let mut evaluate = |position: &Position| {
            classic.evaluate_actions(position, &[Placement::of(position)], &mut values);
            values[0]
        };
        for _ in 0..500 {
            let position = random_position(&mut rng, 128);
            let (value, setup) = (evaluate(&position), position.setup());
            for symmetry in Symmetry::all(position.geometry()) {
                assert_eq!(evaluate(&symmetry.position(&position)), value);
            }
            let amazons = ByColor::from_fn(|color| setup.amazons[!color]);
            let swapped = Position::new(Setup { amazons, due: setup.due.next(false), ..setup });
            assert_eq!(evaluate(&swapped.unwrap()), value);
        }
    }

    #[test]
    fn a_value_depends_on_neither_the_processor_nor_the_other_lanes() {
        let (mut rng, network) = (Rng::new(1, 0), &Classic::load().0[0][0]);
        for _ in 0..200 {
            let position = random_position(&mut rng, 128);
            let group: Vec<_> = position
                .moves()
                .step_by(7)
                .take(LANES)
                .map(|mv| Placement::of(&position.after(mv)))
                .collect();
            let values = |cpu: Cpu, group: &[Placement]| {
                vectorised!(cpu, |_| network.values(&measure(cpu, position.geometry(), group)),)
            };
            let alone: Vec<_> = group.chunks(1).map(|one| values(Cpu::PORTABLE, one)[0]).collect();
            for cpu in Cpu::available() {
                assert_eq!(values(cpu, &group)[..group.len()], alone);
            }
        }
    }
}
