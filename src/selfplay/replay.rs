//! A shuffle buffer that turns stored games into training batches.

use super::Episode;
use crate::encoding::{Planes, Territory};
use crate::regions::Nearer;
use crate::rules::{Bitboard, ByColor, Color, Position, State, Symmetry};
use crate::support::{Cpu, Rng};

#[derive(Debug)]
struct Sample {
    state: State,
    policy: Vec<f32>,
    search_value: f32,
    winner: Color,
    owned: ByColor<Bitboard>,
}

/// Room for one batch. All of it is for the side that acts.
#[derive(Debug)]
pub struct Targets<'a> {
    pub observations: &'a mut [u8],
    pub masks: &'a mut [i8],
    pub policies: &'a mut [f32],
    pub values: &'a mut [f32],
    pub search_values: &'a mut [f32],
    pub ownership: &'a mut [f32],
}

#[derive(Debug)]
pub struct Replay {
    like: Position,
    planes: Planes,
    /// For each symmetry in use, the square that each square's content comes from.
    sources: Vec<Vec<usize>>,
    samples: Vec<Sample>,
    rng: Rng,
}

impl Replay {
    /// For games of the size and variant of `like`.
    pub fn new(like: Position, territory: Territory, augment: bool, rng: Rng) -> Self {
        let geometry = like.geometry();
        let sources = |symmetry: Symmetry| {
            geometry
                .all()
                .into_iter()
                .map(|square| symmetry.square(geometry, square).index())
                .collect()
        };
        let sources =
            Symmetry::all(geometry).take(if augment { 8 } else { 1 }).map(sources).collect();
        Self { like, planes: Planes::new(&like, territory), sources, samples: Vec::new(), rng }
    }

    pub fn planes(&self) -> &Planes {
        &self.planes
    }

    pub fn samples(&self) -> usize {
        self.samples.len()
    }

    /// Adds a sample for each action that was searched.
    pub fn add(&mut self, episode: Episode) -> Result<(), &'static str> {
        let Episode { history, winner, policies, values, .. } = episode;
        if !history.start().is_like(&self.like) {
            return Err("its board or variant is not that of the other games");
        }
        if [policies.len(), values.len()] != [3 * history.moves().len(); 2] {
            return Err("it does not have a target for each action");
        }
        let (winner, end) = (winner.ok_or("it has no winner")?, history.end());
        let near = Nearer::of(end).queen;
        let owned =
            ByColor::from_fn(|color| end.amazons(color) | near[usize::from(color != end.turn())]);

        let mut state = State::new(*history.start());
        let squares = history.moves().iter().flat_map(|mv| mv.squares());
        for ((square, policy), search_value) in squares.zip(policies).zip(values) {
            if !policy.is_empty() {
                if policy.len() != state.legal().len() as usize
                    || !(0.99..1.01).contains(&policy.iter().sum::<f32>())
                    || search_value.is_nan()
                {
                    return Err("a target does not fit its position");
                }
                self.samples.push(Sample { state, policy, search_value, winner, owned });
            }
            state.choose_unchecked(Cpu::current(), square);
        }
        Ok(())
    }

    /// Takes out random samples, each under a random symmetry. There must be enough.
    pub fn draw(&mut self, out: Targets) {
        let (area, cells) = (self.planes.area(), self.planes.cells());
        let (mut upright, mut policy) = (vec![0; cells], vec![0.0; area]);
        for row in 0..out.values.len() {
            let index = self.rng.below(self.samples.len() as u32) as usize;
            let Sample { state, policy: chances, search_value, winner, owned } =
                self.samples.swap_remove(index);
            let sources = &self.sources[self.rng.below(self.sources.len() as u32) as usize];

            self.planes.write_one::<u8>(&state, &mut upright);
            for (plane, upright) in
                out.observations[row * cells..][..cells].chunks_mut(area).zip(upright.chunks(area))
            {
                plane.iter_mut().zip(sources).for_each(|(cell, &source)| *cell = upright[source]);
            }
            policy.fill(0.0);
            state
                .legal()
                .into_iter()
                .zip(chances)
                .for_each(|(square, chance)| policy[square.index()] = chance);
            let (ours, theirs) = (owned[state.turn()].0, owned[!state.turn()].0);
            for (cell, &source) in (row * area..).zip(sources) {
                out.masks[cell] = (state.legal().0 >> source & 1) as i8;
                out.policies[cell] = policy[source];
                out.ownership[cell] =
                    ((ours >> source & 1) as i8 - (theirs >> source & 1) as i8).into();
            }
            (out.values[row], out.search_values[row]) =
                (winner.sign(state.turn()).into(), search_value);
        }
    }
}
