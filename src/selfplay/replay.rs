//! A replay buffer: stored games as training samples, and batches drawn from them.

use crate::encoding::{Cell, Planes, Territory};
use crate::regions::{LANES, Nearer};
use crate::rules::{Bitboard, Color, History, PackedState, Position, State, SymmetryTable};
use crate::support::{Cpu, Rng, prefetch, vectorised};
use std::collections::VecDeque;

#[derive(Clone, Debug)]
struct Sample {
    state: PackedState,
    /// The squares that the side to act ended up with, and those that the other did.
    owned: [Bitboard; 2],
    policy: Box<[f32]>,
    value: f32,
    search_value: f32,
}

/// One for each searched action of a game.
#[derive(Debug)]
pub struct GameSamples {
    like: Position,
    samples: Vec<Sample>,
}

impl GameSamples {
    /// `targets` are each action's policy, which is empty if there was no search, and its value.
    pub fn new<'a>(
        history: &History,
        winner: Color,
        targets: impl ExactSizeIterator<Item = (&'a [f32], f32)>,
    ) -> Result<Self, &'static str> {
        if targets.len() != 3 * history.moves().len() {
            return Err("it does not have a target for each action");
        }
        let (like, end) = (*history.start(), history.end());
        let near = Nearer::of(end).queen;
        let owned = |color| end.amazons(color) | near[usize::from(color != end.turn())];

        let (mut state, mut samples) = (State::new(like), Vec::new());
        let squares = history.moves().iter().flat_map(|mv| mv.squares());
        for (square, (policy, search_value)) in squares.zip(targets) {
            if !policy.is_empty() {
                if policy.len() != state.legal().len() as usize
                    || !(0.99..1.01).contains(&policy.iter().sum::<f32>())
                    || search_value.is_nan()
                {
                    return Err("a target does not fit its position");
                }
                let side = state.turn();
                let (owned, value) = ([side, !side].map(owned), winner.sign(side).into());
                let (state, policy) = (state.pack(), policy.into());
                samples.push(Sample { state, owned, policy, value, search_value });
            }
            state.choose_unchecked(Cpu::current(), square);
        }
        Ok(Self { like, samples })
    }

    pub fn count(&self) -> usize {
        self.samples.len()
    }
}

/// Room for one batch. All of it is for the side that acts.
#[derive(Debug)]
pub struct Targets<'a> {
    pub observations: &'a mut [u8],
    pub masks: &'a mut [u8],
    pub policies: &'a mut [f32],
    pub values: &'a mut [f32],
    pub search_values: &'a mut [f32],
    pub ownership: &'a mut [f32],
}

/// The samples of one size of board, the oldest first.
#[derive(Debug)]
struct Pool {
    like: Position,
    symmetries: Vec<SymmetryTable>,
    samples: VecDeque<Sample>,
}

#[derive(Debug)]
pub struct Replay {
    capacity: usize,
    territory: Territory,
    augment: bool,
    pools: Vec<Pool>,
    /// The pool of each game and the number of its samples that are left, the oldest first.
    ages: VecDeque<(usize, usize)>,
    rng: Rng,
}

impl Replay {
    /// Without a capacity it is a shuffle buffer, from which each sample is drawn once.
    pub fn new(capacity: Option<usize>, territory: Territory, augment: bool, rng: Rng) -> Self {
        let (capacity, (pools, ages)) = (capacity.unwrap_or(usize::MAX), Default::default());
        Self { capacity, territory, augment, pools, ages, rng }
    }

    fn is_window(&self) -> bool {
        self.capacity < usize::MAX
    }

    pub fn count(&self) -> usize {
        self.pools.iter().map(|pool| pool.samples.len()).sum()
    }

    /// Adds all the games or none, and drops the oldest samples beyond its capacity.
    pub fn add(&mut self, games: Vec<GameSamples>) -> Result<(), &'static str> {
        let variant = |like: &Position| (like.is_misere(), like.has_teams());
        let first = self.pools.first().map(|pool| &pool.like).or(games.first().map(|g| &g.like));
        if games.iter().any(|game| Some(variant(&game.like)) != first.map(variant)) {
            return Err("its variant is not that of the other games");
        }
        for GameSamples { like, samples } in games {
            let index = self.pools.iter().position(|pool| pool.like.is_like(&like));
            let index = index.unwrap_or_else(|| {
                let all = SymmetryTable::all(like.geometry());
                let symmetries = all.take(if self.augment { 8 } else { 1 }).collect();
                self.pools.push(Pool { like, symmetries, samples: VecDeque::new() });
                self.pools.len() - 1
            });
            self.ages.extend(self.is_window().then_some((index, samples.len())));
            self.pools[index].samples.extend(samples);
            while let (excess @ 1.., Some((pool, left))) =
                (self.count().saturating_sub(self.capacity), self.ages.front_mut())
            {
                *left -= self.pools[*pool].samples.drain(..excess.min(*left)).count();
                if *left == 0 {
                    self.ages.pop_front();
                }
            }
        }
        Ok(())
    }

    /// Draws one of the sizes that have at `least` so many samples, in proportion to their samples.
    /// Returns it, its planes and the most samples that can be drawn.
    pub fn choose_size(&mut self, least: usize) -> Option<(usize, Planes, usize)> {
        let counts = self.pools.iter().map(|pool| pool.samples.len());
        let weights: Vec<_> = counts.map(|n| if n < least { 0.0 } else { n as f64 }).collect();
        let index = weights.iter().any(|&n| n > 0.0).then(|| self.rng.weighted(&weights))?;
        let pool = &self.pools[index];
        let most = if self.is_window() { usize::MAX } else { pool.samples.len() };
        Some((index, Planes::new(&pool.like, self.territory), most))
    }

    /// Random samples of one size, each under a random symmetry. A shuffle buffer must have enough.
    pub fn draw(&mut self, size: usize, mut out: Targets) {
        let (is_window, rows) = (self.is_window(), out.values.len());
        let (pool, rng) = (&mut self.pools[size], &mut self.rng);
        let mut taken = Vec::new();
        for _ in 0..if is_window { 0 } else { rows } {
            taken.extend(
                pool.samples.swap_remove_back(rng.below(pool.samples.len() as u32) as usize),
            );
        }
        let mut drawn = || &pool.samples[rng.below(pool.samples.len() as u32) as usize];
        let samples: Vec<_> =
            (0..rows).map(|row| taken.get(row).unwrap_or_else(&mut drawn)).collect();

        let planes = Planes::new(&pool.like, self.territory);
        let mut states = Vec::with_capacity(LANES);
        vectorised!(|cpu| for first in (0..rows).step_by(LANES) {
            let group = |ahead: usize| samples.iter().skip(first + ahead * LANES).take(LANES);
            group(2).for_each(|&sample| prefetch(sample, 1));
            group(1).for_each(|sample| prefetch(sample.policy.as_ptr(), sample.policy.len()));
            states.clear();
            for (row, sample) in (first..).zip(group(0)) {
                let symmetry = &pool.symmetries[rng.below(pool.symmetries.len() as u32) as usize];
                states.push(sample.write(cpu, &pool.like, symmetry, row, &mut out));
            }
            planes.write_group(cpu, &states, &mut out.observations[first * planes.cells()..]);
        });
    }
}

impl Sample {
    /// Writes a row of all but the observation, and returns the state for that.
    #[inline(always)]
    fn write(
        &self,
        cpu: Cpu,
        like: &Position,
        symmetry: &SymmetryTable,
        row: usize,
        out: &mut Targets,
    ) -> State {
        let (area, state) = (like.geometry().area(), self.state.mapped(symmetry).unpack(cpu, like));
        u8::expand(cpu, [state.legal()], area, &mut out.masks[row * area..]);
        let policy = &mut out.policies[row * area..][..area];
        policy.fill(0.0);
        for (square, &probability) in
            self.state.unpack(cpu, like).legal().into_iter().zip(&self.policy)
        {
            policy[symmetry.square(square).index()] = probability;
        }
        let mut owned = [0_u8; 4 * 128];
        u8::expand(cpu, self.owned.map(|set| symmetry.set(set)), area, &mut owned);
        let (ours, theirs) = owned.split_at(area);
        for ((cell, &ours), &theirs) in
            out.ownership[row * area..][..area].iter_mut().zip(ours).zip(theirs)
        {
            *cell = f32::from(ours) - f32::from(theirs);
        }
        (out.values[row], out.search_values[row]) = (self.value, self.search_value);
        state
    }
}
