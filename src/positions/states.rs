//! Many states in any phase of a turn, for a search of the user's own.

use super::{Positions, PositionsError};
use crate::encoding::{ActionSpace, BadAction, Cell, Planes};
use crate::regions::{Metric, distances};
use crate::rules::{
    Bitboard, Color, PackedState, Phase, Position, Square, State, Symmetry, Zobrist,
};
use crate::support::{Cpu, Interrupted, Watch, fingerprint, in_parallel, prefetch, vectorised};

/// Enough to outweigh starting a thread.
const STATES_PER_JOB: usize = 8192;
/// How many rows ahead a gather asks the cache for.
const AHEAD: usize = 16;

type Done = Result<(), Interrupted>;

/// All of one size and variant.
#[derive(Clone, Debug)]
pub struct States {
    like: Position,
    packed: Vec<PackedState>,
}

impl From<&Positions> for States {
    fn from(positions: &Positions) -> Self {
        Self::new(*positions.like(), positions.iter().map(State::new))
    }
}

impl States {
    pub fn new(like: Position, states: impl Iterator<Item = State>) -> Self {
        Self { like, packed: states.map(|state| state.pack()).collect() }
    }

    /// There must be a part.
    pub fn join(parts: &[&Self]) -> Result<Self, PositionsError> {
        let like = parts.iter().find(|part| part.count() > 0).unwrap_or(&parts[0]).like;
        let mut joined = Self { like, packed: Vec::new() };
        for part in parts.iter().filter(|part| part.count() > 0) {
            joined.check_like(part, joined.count())?;
            joined.packed.extend(&part.packed);
        }
        Ok(joined)
    }

    /// `index` is the row that the first of `other` is to have.
    pub fn check_like(&self, other: &Self, index: usize) -> Result<(), PositionsError> {
        let mixed = || PositionsError::mixed(index, &other.like, &self.like);
        other.like.is_like(&self.like).then_some(()).ok_or_else(mixed)
    }

    pub fn like(&self) -> &Position {
        &self.like
    }

    pub fn count(&self) -> usize {
        self.packed.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = State> {
        self.packed.iter().map(|state| state.unpack(Cpu::current(), &self.like))
    }

    /// `None` if there is no room for them.
    pub fn gather(&self, rows: &[usize]) -> Option<Self> {
        let mut packed = Vec::new();
        packed.try_reserve_exact(rows.len()).ok()?;
        packed.extend(rows.iter().enumerate().map(|(at, &row)| {
            rows.get(at + AHEAD).inspect(|&&later| prefetch(&self.packed[later], 1));
            self.packed[row]
        }));
        Some(Self { like: self.like, packed })
    }

    /// `others` are like these, and are one for each row or one for all.
    pub fn scatter(&mut self, rows: &[usize], others: &Self) {
        rows.iter()
            .zip(others.packed.iter().cycle())
            .for_each(|(&row, &one)| self.packed[row] = one);
    }

    /// The states after one action in each, or the first row whose action is illegal. The rewards
    /// and discounts are the environment's. A finished game stays as it is, and gets 0 and 0.
    pub fn step(
        &self,
        actions: &[i64],
        rewards: &mut [f32],
        discounts: &mut [f32],
    ) -> Result<Self, (usize, BadAction)> {
        let (like, mut packed) = (self.like, Vec::with_capacity(self.count()));
        let rows = self.packed.iter().zip(actions).zip(rewards.iter_mut().zip(discounts));
        vectorised!(|cpu| {
            for (row, ((before, &action), (reward, discount))) in rows.enumerate() {
                let mut state = before.unpack(cpu, &like);
                let (actor, legal) = (state.turn(), state.legal());
                (*reward, *discount) = (0.0, 0.0);
                if (0..Square::LIMIT as i64).contains(&action)
                    && legal.contains(Square::new(action as usize))
                {
                    let ends_turn =
                        state.choose_unchecked(cpu, Square::new(action as usize)).is_some();
                    if state.legal().is_empty() {
                        *reward = actor.sign(state.pieces().winner_if_stuck()).into();
                    } else {
                        *discount = if ends_turn { -1.0 } else { 1.0 };
                    }
                } else if !legal.is_empty() {
                    ActionSpace::Phases(like.geometry())
                        .play(&mut state, action)
                        .map_err(|why| (row, why))?;
                }
                packed.push(state.pack());
            }
            Ok(())
        })?;
        Ok(Self { like, packed })
    }

    /// Has `write` fill `width` cells for each state, some thousands of states at a time.
    fn fill<T: Send>(
        &self,
        (cells, width): (&mut [T], usize),
        threads: usize,
        watch: Watch,
        write: impl Fn(&[PackedState], &mut [T]) + Sync,
    ) -> Done {
        let jobs = self.packed.chunks(STATES_PER_JOB).zip(cells.chunks_mut(STATES_PER_JOB * width));
        in_parallel(jobs, threads, watch, |(states, cells), _| {
            write(states, cells);
            Ok(())
        })
    }

    pub fn observe<T: Cell>(
        &self,
        planes: Planes,
        cells: &mut [T],
        threads: usize,
        watch: Watch,
    ) -> Done {
        self.fill((cells, planes.cells()), threads, watch, |states, cells| {
            let cpu = Cpu::current();
            planes.write_all(states.iter().map(|state| state.unpack(cpu, &self.like)), cells);
        })
    }

    pub fn masks(&self, cells: &mut [u8], threads: usize, watch: Watch) -> Done {
        let area = self.like.geometry().area();
        self.fill((cells, area), threads, watch, |states, cells| {
            vectorised!(|cpu| for (row, state) in states.iter().enumerate() {
                u8::expand(
                    cpu,
                    [state.unpack(cpu, &self.like).legal()],
                    area,
                    &mut cells[row * area..],
                );
            });
        })
    }

    /// Between turns they are those of [`Positions::keys`].
    pub fn keys(&self, symmetric: bool, keys: &mut [u64], threads: usize, watch: Watch) -> Done {
        let (geometry, zobrist) = (self.like.geometry(), Zobrist::of(&self.like));
        self.fill((keys, 1), threads, watch, |states, keys| {
            for (state, key) in states.iter().zip(keys) {
                let state = state.unpack(Cpu::current(), &self.like);
                let of_image = |symmetry: Symmetry| {
                    let mark = |square, phase| {
                        fingerprint([Bitboard::of(symmetry.square(geometry, square)).0, phase])
                            as u64
                    };
                    zobrist.key(&symmetry.position(state.pieces()))
                        ^ match state.phase() {
                            Phase::Pick => 0,
                            Phase::Move { origin } => mark(origin, 1),
                            Phase::Shoot { destination, .. } => mark(destination, 2),
                        }
                };
                let images = Symmetry::all(geometry).take(if symmetric { 8 } else { 1 });
                *key = images.map(of_image).min().unwrap_or_default();
            }
        })
    }

    /// For each state, side and metric, the distance of each square, or −1.
    pub fn distances(&self, cells: &mut [i8], threads: usize, watch: Watch) -> Done {
        self.fill((cells, 4 * self.like.geometry().area()), threads, watch, |states, cells| {
            let maps = states.iter().flat_map(|state| {
                let pieces = *state.unpack(Cpu::current(), &self.like).pieces();
                Color::BOTH.map(|side| {
                    [Metric::Queen, Metric::King].map(|by| distances(&pieces, side, by))
                })
            });
            let found = maps.flatten().flatten().map(|distance| distance.map_or(-1, |d| d as i8));
            cells.iter_mut().zip(found).for_each(|(cell, distance)| *cell = distance);
        })
    }

    pub fn write_words(&self, words: &mut [u32]) {
        let rows = words.as_chunks_mut().0.iter_mut();
        rows.zip(&self.packed).for_each(|(row, state)| *row = state.to_words(&self.like));
    }

    /// The error is the first row that is no state.
    pub fn from_words(like: Position, words: &[u32]) -> Result<Self, usize> {
        let rows = words.as_chunks().0.iter().enumerate();
        let packed = rows.map(|(row, words)| PackedState::from_words(words, &like).ok_or(row));
        Ok(Self { like, packed: packed.collect::<Result<_, _>>()? })
    }
}
