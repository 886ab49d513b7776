//! A network's move without search: each square comes straight from its logits.

use crate::rules::{Move, Position, Square, State};
use crate::search::mcts::{Latency, Limits, NnCache, sample};
use crate::search::{Analysis, Variation};
use crate::support::{Cpu, Rng};

#[derive(Debug)]
pub struct PolicyMove {
    position: Position,
    state: State,
    limits: Limits,
    rng: Rng,
    /// Each square that is chosen so far, with the logits that it was chosen from.
    chosen: Vec<(Square, Vec<(Square, f32)>)>,
    /// The network's, at the start of the turn.
    value: f32,
    evaluations: u64,
    is_stopped: bool,
}

impl PolicyMove {
    pub fn new(position: Position, limits: Limits, rng: Rng) -> Self {
        let (state, (chosen, value, evaluations, is_stopped)) =
            (State::new(position), Default::default());
        Self { position, state, limits, rng, chosen, value, evaluations, is_stopped }
    }

    pub fn position(&self) -> &Position {
        &self.position
    }

    pub fn stop(&mut self) {
        self.is_stopped = true;
    }

    /// Chooses squares until it needs an evaluation that the cache lacks, or has a whole move.
    pub fn advance(&mut self, cache: &mut NnCache, latency: &Latency) {
        let (mut logits, temperature) = (Vec::new(), self.limits.temperature);
        while self.chosen.len() < 3 {
            let so_far = self.state.phase().chosen();
            let has_no_time = || self.is_stopped || self.limits.batch_in_time(latency) == 0;
            let actions = if let Some(square) = self.state.forced().filter(|_| !so_far.is_empty()) {
                vec![(square, 0.0)]
            } else if let Some(value) = cache.get(&self.state, temperature == 0.0, &mut logits) {
                self.value = if so_far.is_empty() { value } else { self.value };
                let all = self.state.legal().into_iter().zip(logits.iter().copied());
                let is_free = self.limits.only.is_empty();
                let allows = |square| self.limits.allows(&[&so_far[..], &[square]].concat());
                all.filter(|&(square, _)| is_free || allows(square)).collect()
            } else if self.limits.strict && has_no_time() {
                vec![(self.limits.fallback(&self.position, &so_far).squares()[so_far.len()], 0.0)]
            } else {
                return self.evaluations += u64::from(cache.want(&self.state));
            };
            let index = sample(actions.iter().map(|action| action.1), temperature, &mut self.rng);
            self.state.choose_unchecked(Cpu::current(), actions[index].0);
            self.chosen.push((actions[index].0, actions));
        }
    }

    /// It has one line once the move is whole, with the network's value of the position.
    pub fn analysis(&self) -> Analysis {
        let squares: Vec<_> = self.chosen.iter().map(|&(square, _)| square).collect();
        let line = <[Square; 3]>::try_from(squares).ok().map(|squares| Variation {
            moves: vec![Move::from(squares)],
            value: self.value,
            proven: false,
            visits: self.evaluations,
        });
        Analysis { lines: line.into_iter().collect(), nodes: self.evaluations }
    }

    /// For each square of its move, the probability of each action there.
    pub fn policies(&self) -> Vec<Vec<(Square, f32)>> {
        let softmax = |logits: &[(Square, f32)]| {
            let highest = logits.iter().map(|action| action.1).fold(f32::MIN, f32::max);
            let total: f32 = logits.iter().map(|action| libm::expf(action.1 - highest)).sum();
            logits.iter().map(|&(square, l)| (square, libm::expf(l - highest) / total)).collect()
        };
        self.chosen.iter().map(|(_, logits)| softmax(logits)).collect()
    }
}
