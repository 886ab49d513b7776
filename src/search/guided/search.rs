//! The search for one sub-action, and the tree that it shares with the rest of the turn.

use super::choice::{Choice, best};
use super::gumbel::{self, Sigma};
use super::puct;
use crate::frozen::prove;
use crate::rules::{Color, Phase, Square, State};
use crate::support::{Cpu, Rng, prefetch};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Algorithm {
    Gumbel,
    Puct,
}

#[derive(Clone, Copy, Debug)]
pub struct Style {
    pub algorithm: Algorithm,
    /// For the destination and for the arrow. Picking the amazon, with its few choices, gets half.
    pub simulations: u32,
    /// Whether the root has noise, as it needs for training.
    pub explore: bool,
}

/// The result of a search.
#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    pub square: Square,
    /// The target for the network, over the legal squares in ascending order.
    pub policy: Vec<f32>,
    /// For the side that chooses.
    pub value: f32,
}

#[derive(Clone, Debug)]
struct Node {
    state: State,
    /// Empty if the result is proven.
    choices: Range<usize>,
    /// The network's value or the proven one, for White.
    value: f32,
}

#[derive(Debug)]
pub struct Guided {
    style: Style,
    nodes: Vec<Node>,
    choices: Vec<Choice>,
    root: usize,
    /// For each of the root's choices: its logit with any Gumbel noise, and this search's visits.
    /// Empty until the root has been evaluated.
    openings: Vec<(f32, u32)>,
    /// The simulations still to run, the next one last. See [`gumbel::schedule`].
    schedule: Vec<u32>,
    /// The way to the leaf that is out for evaluation: each choice, and who made it.
    trail: Vec<(usize, Color)>,
    policy: Vec<f32>,
    simulations: u64,
}

impl Guided {
    pub fn new(style: Style) -> Self {
        let (nodes, choices, openings, schedule, trail, policy) = Default::default();
        Self { style, nodes, choices, root: 0, openings, schedule, trail, policy, simulations: 0 }
    }

    /// All the simulations that it has run.
    pub fn simulations(&self) -> u64 {
        self.simulations
    }

    /// Begins a search of a state with several legal actions. Inside a turn, it keeps what the
    /// last search found below that state.
    pub fn begin(&mut self, state: &State) {
        let below =
            self.nodes.get(self.root).map_or(&[][..], |root| &self.choices[root.choices.clone()]);
        let kept = below
            .iter()
            .map(|choice| choice.child as usize)
            .find(|&child| child != 0 && self.nodes[child].state == *state);
        self.root = kept.filter(|_| state.phase() != Phase::Pick).unwrap_or(0);
        if self.root == 0 {
            self.nodes.clear();
            self.choices.clear();
        }
        self.openings.clear();
        self.trail.clear();
        if self.nodes.is_empty() {
            self.nodes.push(Node { state: *state, choices: 0..0, value: 0.0 });
        }
    }

    /// Runs simulations until one needs an evaluation. Returns whether one does; if not, the
    /// search is done.
    #[inline(always)]
    pub fn gather(&mut self, cpu: Cpu, rng: &mut Rng) -> bool {
        if self.nodes[self.root].choices.is_empty() {
            return true;
        }
        if self.openings.is_empty() {
            self.prepare_root(rng);
        }
        while let Some(tried) = self.schedule.pop() {
            self.simulations += 1;
            self.trail.clear();
            let (mut id, mut index) = (self.root, self.select_at_root(tried));
            self.openings[index].1 += 1;
            loop {
                let at = self.nodes[id].choices.start + index;
                self.trail.push((at, self.nodes[id].state.turn()));
                if self.choices[at].child == 0 && !self.grow(cpu, id, at) {
                    return true;
                }
                id = self.choices[at].child as usize;
                if self.nodes[id].choices.is_empty() {
                    break self.back_up(self.nodes[id].value);
                }
                let (choices, value) =
                    (&self.choices[self.nodes[id].choices.clone()], self.own_value(id));
                index = match self.style.algorithm {
                    Algorithm::Gumbel => gumbel::select(choices, value, &mut self.policy),
                    Algorithm::Puct => puct::select(choices, value),
                };
            }
        }
        false
    }

    /// The state that [`Guided::gather`] wants evaluated.
    pub fn leaf(&self) -> &State {
        &self.nodes[self.nodes.len() - 1].state
    }

    /// Prefetches what [`Guided::apply`] and the next simulation will touch. Hundreds of searches
    /// take turns, so it has left the cache.
    #[inline(always)]
    pub fn warm(&self) {
        const USUAL_CHOICES: usize = 20;
        let root = &self.nodes[self.root];
        prefetch(self.choices.as_ptr().wrapping_add(root.choices.start), root.choices.len());
        prefetch(self.choices.as_ptr_range().end, USUAL_CHOICES);
        prefetch(self.nodes.as_ptr_range().end.wrapping_sub(1), 2);
        prefetch(self.openings.as_ptr(), self.openings.len());
        prefetch(self.schedule.as_ptr_range().end, 1);
        self.trail.iter().for_each(|&(at, _)| prefetch(&self.choices[at], 1));
    }

    /// Prefetches what [`Guided::warm`] reads.
    #[inline(always)]
    pub fn warm_early(&self) {
        prefetch(self.nodes.as_ptr().wrapping_add(self.root), 1);
        prefetch(self.trail.as_ptr(), 1);
    }

    /// Takes the leaf's logit for each square, and its value for the side to act.
    pub fn apply(&mut self, logits: &[f32], value: f32) {
        let (id, first) = (self.nodes.len() - 1, self.choices.len());
        let legal = || self.nodes[id].state.legal().into_iter();
        let highest = legal().map(|square| logits[square.index()]).fold(f32::MIN, f32::max);
        let prior = |square: Square| libm::expf(logits[square.index()] - highest).max(1e-20);
        self.choices.extend(legal().map(|square| Choice {
            square,
            prior: prior(square),
            ..Choice::default()
        }));
        let total: f32 = self.choices[first..].iter().map(|choice| choice.prior).sum();
        self.choices[first..].iter_mut().for_each(|choice| choice.prior /= total);
        let node = &mut self.nodes[id];
        node.choices = first..self.choices.len();
        node.value = value.clamp(-1.0, 1.0) * f32::from(node.state.turn().sign(Color::White));
        self.back_up(self.nodes[id].value);
    }

    /// What a finished search chooses.
    pub fn decide(&mut self, rng: &mut Rng) -> Decision {
        let (choices, own) =
            (&self.choices[self.nodes[self.root].choices.clone()], self.own_value(self.root));
        let visits: u32 = choices.iter().map(|choice| choice.visits).sum();
        let index = if self.style.algorithm == Algorithm::Gumbel || visits == 0 {
            Sigma::new(choices, own).improve(choices, &mut self.policy);
            self.best_tried(self.openings.iter().map(|opening| opening.1).max().unwrap_or(0))
        } else {
            self.policy.clear();
            self.policy.extend(choices.iter().map(|choice| choice.visits as f32 / visits as f32));
            // In the first third of a game, moves are drawn in proportion to their visits.
            let pieces = self.nodes[self.root].state.pieces();
            let vary =
                self.style.explore && 4 * pieces.arrows().len() < pieces.geometry().area() as u32;
            best(
                self.policy
                    .iter()
                    .map(|&share| if vary { share / -libm::logf(rng.fraction()) } else { share }),
            )
        };
        let value = choices
            .iter()
            .zip(&self.policy)
            .map(|(choice, chance)| chance * choice.mean().unwrap_or(own))
            .sum();
        Decision { square: choices[index].square, policy: self.policy.clone(), value }
    }

    fn own_value(&self, id: usize) -> f32 {
        self.nodes[id].value * f32::from(self.nodes[id].state.turn().sign(Color::White))
    }

    fn prepare_root(&mut self, rng: &mut Rng) {
        let (root, Style { algorithm, simulations, explore }) =
            (&self.nodes[self.root], self.style);
        let choices = &mut self.choices[root.choices.clone()];
        if explore && algorithm == Algorithm::Puct {
            puct::add_noise(choices, rng);
        }
        let mut noise = || {
            if explore && algorithm == Algorithm::Gumbel {
                -libm::logf(-libm::logf(rng.fraction()))
            } else {
                0.0
            }
        };
        self.openings.extend(choices.iter().map(|choice| (libm::logf(choice.prior) + noise(), 0)));
        let budget =
            if root.state.phase() == Phase::Pick { simulations.div_ceil(2) } else { simulations };
        self.schedule.clear();
        self.schedule.extend(gumbel::schedule(choices.len(), budget as usize));
        self.schedule.reverse();
    }

    fn select_at_root(&self, tried: u32) -> usize {
        match self.style.algorithm {
            Algorithm::Gumbel => self.best_tried(tried),
            Algorithm::Puct => puct::select(
                &self.choices[self.nodes[self.root].choices.clone()],
                self.own_value(self.root),
            ),
        }
    }

    /// The best of the root's choices that this search has tried just so often.
    fn best_tried(&self, tried: u32) -> usize {
        let choices = &self.choices[self.nodes[self.root].choices.clone()];
        let sigma = Sigma::new(choices, self.own_value(self.root));
        let score = |(choice, &(logit, visits))| {
            if visits == tried { logit + sigma.of(choice) } else { f32::NEG_INFINITY }
        };
        best(choices.iter().zip(&self.openings).map(score))
    }

    /// Adds the node after a choice and any forced actions, and returns whether it is proven.
    #[inline(always)]
    fn grow(&mut self, cpu: Cpu, parent: usize, at: usize) -> bool {
        let (mut state, mut square) = (self.nodes[parent].state, self.choices[at].square);
        let winner = loop {
            let ends_turn = state.choose_unchecked(cpu, square).is_some();
            if ends_turn && let Some(proof) = prove(state.pieces()) {
                break Some(proof.winner);
            }
            match state.forced() {
                Some(next) => square = next,
                None => break None,
            }
        };
        self.choices[at].child = self.nodes.len() as u32;
        self.nodes.push(Node {
            state,
            choices: 0..0,
            value: winner.map_or(0, |side| side.sign(Color::White)).into(),
        });
        winner.is_some()
    }

    fn back_up(&mut self, white_value: f32) {
        for &(at, chooser) in &self.trail {
            self.choices[at].visits += 1;
            self.choices[at].total += white_value * f32::from(chooser.sign(Color::White));
        }
    }
}
