//! The NN cache: a network's evaluations so far, and the states that wait for one.

use super::PolicyHead;
use crate::encoding::Planes;
use crate::rules::{Phase, State};
use crate::support::fingerprint;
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
pub struct NnCache {
    planes: Planes,
    head: PolicyHead,
    tables: [Table; 2],
    wanted: Vec<State>,
    wanted_keys: FxHashSet<u128>,
    largest_batch: usize,
}

impl NnCache {
    pub fn new(planes: Planes, largest_batch: usize) -> Self {
        let (tables, wanted, wanted_keys) = Default::default();
        let head = PolicyHead::Squares(planes.area());
        Self { planes, head, tables, wanted, wanted_keys, largest_batch }
    }

    pub fn planes(&self) -> &Planes {
        &self.planes
    }

    pub fn head(&self) -> PolicyHead {
        self.head
    }

    /// What it wanted must then be asked for again.
    pub fn set_head(&mut self, head: PolicyHead) {
        self.forget();
        self.head = head;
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
        let key = Self::key(&self.head.input(state));
        self.tables.iter().any(|table| table.states.contains_key(&key))
    }

    /// If the state is known: its value for the side to act, and in `logits` those of its legal
    /// squares. `greedy` is as for [`PolicyHead::for_squares`].
    pub fn get(&self, state: &State, greedy: bool, logits: &mut Vec<f32>) -> Option<f32> {
        let key = Self::key(&self.head.input(state));
        let (known, value) = self.tables.iter().find_map(|table| {
            let &(start, value) = table.states.get(&key)?;
            Some((&table.logits[start as usize..], value))
        })?;
        self.head.for_squares(state, known, greedy, logits);
        Some(value)
    }

    /// Asks for a state that is not known. Returns whether that adds an evaluation.
    pub fn want(&mut self, state: &State) -> bool {
        let input = self.head.input(state);
        let is_new = self.wanted_keys.insert(Self::key(&input));
        self.wanted.extend(is_new.then_some(input));
        is_new
    }

    /// The states to evaluate next.
    pub fn batch(&self) -> &[State] {
        &self.wanted[self.wanted.len().saturating_sub(self.largest_batch)..]
    }

    /// Takes a row of logits and a value for each state of the batch. Returns whether that leaves
    /// nothing to ask.
    pub fn answer(&mut self, logits: &[f32], values: &[f32]) -> bool {
        let first = self.wanted.len() - self.batch().len();
        let [newer, older] = &mut self.tables;
        if newer.logits.len() > MOST_LOGITS || newer.states.len() > MOST_STATES {
            *older = std::mem::take(newer);
        }
        let rows = logits.chunks(self.head.width()).zip(values);
        for (state, (row, value)) in self.wanted.drain(first..).zip(rows) {
            let key = Self::key(&state);
            self.wanted_keys.remove(&key);
            newer.states.insert(key, (newer.logits.len() as u32, value.clamp(-1.0, 1.0)));
            self.head.extract(&state, row, &mut newer.logits);
        }
        self.wanted.is_empty()
    }
}
