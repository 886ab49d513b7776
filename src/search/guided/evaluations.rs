//! What a network has said of states, and what it has yet to be asked.

use crate::encoding::{Planes, TurnIds};
use crate::regions::LANES;
use crate::rules::{Phase, Square, State};
use crate::support::{fingerprint, vectorised};
use rustc_hash::{FxHashMap, FxHashSet};

/// The newer of its two tables replaces the older at this size. Each then takes about 30 MB.
const MOST_LOGITS: usize = 4 << 20;
const MOST_STATES: usize = 200_000;

#[derive(Debug, Default)]
struct Table {
    /// Where each state's logits begin, and its value for the side to act.
    states: FxHashMap<u128, (u32, f32)>,
    /// Of legal actions alone, in ascending order.
    logits: Vec<f32>,
}

/// It asks about no observation twice, until it has to make room.
#[derive(Debug)]
pub struct Evaluations {
    planes: Planes,
    /// If the network gives a logit for each whole turn, and so sees only each turn's start.
    turns: Option<TurnIds>,
    tables: [Table; 2],
    wanted: Vec<State>,
    wanted_keys: FxHashSet<u128>,
    /// The most rows in one batch.
    most_rows: usize,
}

impl Evaluations {
    pub fn new(planes: Planes, most_rows: usize) -> Self {
        let (tables, wanted, wanted_keys) = Default::default();
        Self { planes, turns: None, tables, wanted, wanted_keys, most_rows }
    }

    pub fn planes(&self) -> &Planes {
        &self.planes
    }

    /// The logits that it takes in each row.
    pub fn width(&self) -> usize {
        self.turns.map_or(self.planes.area(), |ids| ids.size())
    }

    /// Takes logits over whole turns from now on, if `width` has ids for so many `amazons` a side.
    /// What it wanted must then be asked for again.
    pub fn take_turns(&mut self, width: usize, amazons: usize) -> bool {
        let (geometry, block) = (self.planes.geometry(), TurnIds::new(self.planes.geometry(), 1));
        let fits = width.is_multiple_of(block.size()) && amazons <= width / block.size();
        if fits {
            self.forget();
            self.turns = Some(TurnIds::new(geometry, width / block.size()));
        }
        fits
    }

    pub fn forget(&mut self) {
        self.tables = Default::default();
        self.withdraw();
    }

    /// Drops the questions that have no answer yet.
    pub fn withdraw(&mut self) {
        self.wanted.clear();
        self.wanted_keys.clear();
    }

    /// The state as the network sees it.
    fn shown(&self, state: &State) -> State {
        if self.turns.is_some() { State::new(state.position()) } else { *state }
    }

    /// States that look alike share one.
    fn key(state: &State) -> u128 {
        let (pieces, turn) = (state.pieces(), state.turn());
        let mark = match state.phase() {
            Phase::Pick => 0,
            Phase::Move { origin } => 256 + origin.index(),
            Phase::Shoot { destination, .. } => 512 + destination.index(),
        };
        let seats = [pieces.amazons_of(state.seat()), pieces.amazons_of(pieces.due().next(true))];
        let seats = if pieces.has_teams() { seats[0] | seats[1] } else { Default::default() };
        let mark = (2 * mark + usize::from(state.seat() != pieces.due())) as u128;
        let sets = [pieces.amazons(turn), pieces.amazons(!turn), pieces.empty(), seats];
        fingerprint(sets.map(|set| set.0).into_iter().chain([mark]))
    }

    pub fn knows(&self, state: &State) -> bool {
        let key = Self::key(&self.shown(state));
        self.tables.iter().any(|table| table.states.contains_key(&key))
    }

    /// If it is known: the value for the side to act, and in `logits` those of the legal squares.
    ///
    /// From logits over whole turns, a square gets that of all the turns that go on through it: the
    /// log of their summed chances, or just their `highest` logit.
    pub fn get(&self, state: &State, highest: bool, logits: &mut Vec<f32>) -> Option<f32> {
        let key = Self::key(&self.shown(state));
        let (known, value) = self.tables.iter().find_map(|table| {
            let &(start, value) = table.states.get(&key)?;
            Some((&table.logits[start as usize..], value))
        })?;
        logits.clear();
        if self.turns.is_none() {
            logits.extend(&known[..state.legal().len() as usize]);
            return Some(value);
        }
        let (chosen, mut sums) = (state.phase().chosen(), [f32::MIN; Square::LIMIT]);
        let turns = state.position().moves().zip(known);
        for (mv, &logit) in turns.filter(|(mv, _)| mv.squares().starts_with(&chosen)) {
            let sum = &mut sums[mv.squares()[chosen.len()].index()];
            let (low, high) = (sum.min(logit), sum.max(logit));
            *sum = if highest { high } else { high + libm::log1pf(libm::expf(low - high)) };
        }
        logits.extend(state.legal().into_iter().map(|square| sums[square.index()]));
        Some(value)
    }

    /// Asks for a state that is not known. Returns whether that adds a row.
    pub fn want(&mut self, state: &State) -> bool {
        let shown = self.shown(state);
        let is_new = self.wanted_keys.insert(Self::key(&shown));
        self.wanted.extend(is_new.then_some(shown));
        is_new
    }

    /// Those of the next batch.
    pub fn rows(&self) -> usize {
        self.wanted.len().min(self.most_rows)
    }

    /// Writes the observations of the next batch.
    pub fn observe(&self, cells: &mut [u8]) {
        let (planes, states) = (self.planes, &self.wanted[self.wanted.len() - self.rows()..]);
        vectorised!(|cpu| for (first, group) in (0..).step_by(LANES).zip(states.chunks(LANES)) {
            planes.write_group(cpu, group, &mut cells[first * planes.cells()..]);
        });
    }

    /// Takes a row of logits and a value for each state of the next batch. Returns whether that
    /// leaves nothing to ask.
    pub fn answer(&mut self, logits: &[f32], values: &[f32]) -> bool {
        let (width, first) = (self.width(), self.wanted.len() - self.rows());
        let [newer, older] = &mut self.tables;
        if newer.logits.len() > MOST_LOGITS || newer.states.len() > MOST_STATES {
            *older = std::mem::take(newer);
        }
        for ((state, row), value) in
            self.wanted.drain(first..).zip(logits.chunks(width)).zip(values)
        {
            let (key, position) = (Self::key(&state), state.pieces());
            self.wanted_keys.remove(&key);
            newer.states.insert(key, (newer.logits.len() as u32, value.clamp(-1.0, 1.0)));
            // Minus infinity, which masks an action, would turn sums into NaN.
            let logit =
                |id: Option<usize>| id.and_then(|id| row.get(id)).map_or(0.0, |l| l.max(-1e30));
            match self.turns {
                Some(ids) => {
                    let ours = position.amazons(position.turn());
                    newer.logits.extend(position.moves().map(|mv| logit(ids.encode(ours, mv))));
                }
                None => {
                    newer.logits.extend(state.legal().into_iter().map(|s| logit(Some(s.index()))))
                }
            }
        }
        self.wanted.is_empty()
    }
}
