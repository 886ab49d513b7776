//! The search for one action of a training game, with noise at its root.

use super::edge::{gumbel_noise, sample};
use super::gumbel::{self, Sigma};
use super::parameters::{C_PUCT_SELF_PLAY, MARGIN_WEIGHT};
use super::puct;
use super::tree::{End, Path, ROOT, Tree};
use crate::frozen::{lead, prove};
use crate::regions::Nearer;
use crate::rules::{Phase, Square, State};
use crate::support::{Cpu, Rng};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Algorithm {
    Gumbel,
    Puct,
}

#[derive(Clone, Copy, Debug)]
pub struct SearchConfig {
    pub algorithm: Algorithm,
    /// For the destination and for the arrow. Picking the amazon, with its few choices, gets half.
    pub simulations: u32,
}

/// The result of a search.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Decision<'a> {
    pub square: Square,
    /// The target for the network, over the legal squares in ascending order.
    pub policy: &'a [f32],
    /// For the side that chooses.
    pub value: f32,
}

/// One of the root's edges that sequential halving has not yet dropped.
#[derive(Clone, Copy, Debug)]
struct Candidate {
    index: usize,
    /// With Gumbel noise.
    logit: f32,
    score: f32,
}

/// Each search starts with no visits, so that its target owes nothing to the noise of the one before.
/// It reuses that one's evaluations in the chosen subtree.
#[derive(Debug)]
pub struct SelfPlaySearch {
    config: SearchConfig,
    tree: Tree,
    /// The node that is out for evaluation, and the way to it.
    leaf: usize,
    path: Path,
    /// Whether the root has been evaluated, and has its noise.
    has_begun: bool,
    /// Whether the result was proven before this turn.
    is_decided: bool,
    /// The best first.
    candidates: Vec<Candidate>,
    /// The passes still to run, the next one last. See [`gumbel::schedule`].
    schedule: Vec<usize>,
    /// The simulations of this pass that are still to run.
    pass: Range<usize>,
    policy: Vec<f32>,
}

impl SelfPlaySearch {
    pub fn new(config: SearchConfig, state: State) -> Self {
        let (leaf, path, candidates, schedule, pass, policy) = Default::default();
        let (tree, has_begun, is_decided) = (Tree::new(state), false, false);
        Self { config, tree, leaf, path, has_begun, is_decided, candidates, schedule, pass, policy }
    }

    /// Moves the root along the action `square`, to `state`. `spare` is room for a copy.
    #[inline(always)]
    pub fn play(&mut self, square: Square, state: State, spare: &mut Tree) {
        self.has_begun = false;
        match self.tree.find(&[square]).filter(|&id| self.tree.node(id).is_expanded()) {
            Some(id) => {
                spare.copy_subtree(&self.tree, id);
                self.tree.copy_evaluations(spare);
            }
            None => self.tree.restart(state),
        }
    }

    #[inline(always)]
    pub fn prefetch(&self) {
        self.tree.prefetch();
    }

    /// The state that it wants evaluated.
    #[inline(always)]
    pub fn leaf(&self) -> &State {
        &self.tree.node(self.leaf).state
    }

    /// Takes the logits of the leaf's legal squares, and its value for the side to act.
    #[inline(always)]
    pub fn answer(&mut self, logits: &[f32], value: f32) {
        let (legal, side) = (self.leaf().legal(), self.leaf().turn());
        self.tree.expand(self.leaf, legal.into_iter().zip(logits.iter().copied()), value);
        self.tree.back_up(&self.path, side, value);
    }

    /// Runs simulations until one needs its [`Self::leaf`] evaluated, or until the search is done.
    /// Returns whether it is done.
    #[inline(always)]
    pub fn run(&mut self, cpu: Cpu, rng: &mut Rng) -> bool {
        if !self.has_begun {
            if !self.tree.node(ROOT).is_expanded() {
                return self.simulate(cpu, &[]);
            }
            self.begin(rng);
        }
        while let Some(square) = self.select_at_root() {
            if !self.simulate(cpu, &[square]) {
                return false;
            }
        }
        true
    }

    /// Returns whether it could be backed up at once.
    #[inline(always)]
    fn simulate(&mut self, cpu: Cpu, first: &[Square]) -> bool {
        let (algorithm, policy) = (self.config.algorithm, &mut self.policy);
        let end = self.tree.descend(cpu, first, &mut self.path, |edges, value| match algorithm {
            Algorithm::Gumbel => gumbel::select(edges, value, policy),
            Algorithm::Puct => puct::select(edges, value, C_PUCT_SELF_PLAY),
        });
        let id = match end {
            End::Kept(id) | End::Proven(id) => id,
            End::Leaf(id) => {
                self.leaf = id;
                return false;
            }
            End::Collision => unreachable!("only one leaf is out at a time"),
        };
        let node = self.tree.node(id);
        let (side, position) = (node.state.turn(), node.state.pieces());
        let mut value = node.winner.map_or(node.value, |winner| winner.sign(side).into());
        if self.is_decided && node.winner.is_some() {
            value += MARGIN_WEIGHT * (lead(position, &Nearer::of(position)) - value);
        }
        self.tree.back_up(&self.path, side, value);
        true
    }

    /// What a finished search chooses.
    pub fn decide(&mut self, rng: &mut Rng) -> Decision<'_> {
        let index = match self.config.algorithm {
            Algorithm::Gumbel => {
                self.rank().improve(self.tree.edges(ROOT), &mut self.policy);
                self.candidates[0].index
            }
            Algorithm::Puct => {
                let visits = self.tree.visits(ROOT) as f32;
                self.policy.clear();
                self.policy.extend(self.tree.edges(ROOT).iter().map(|e| e.visits as f32 / visits));
                // In the first third of a game, moves are drawn in proportion to their visits.
                let pieces = self.tree.node(ROOT).state.pieces();
                let is_early = 4 * pieces.arrows().len() < pieces.geometry().area() as u32;
                sample(self.policy.iter().map(|&p| libm::logf(p)), is_early.into(), rng)
            }
        };
        let (edges, own) = (self.tree.edges(ROOT), self.tree.node(ROOT).value);
        let values = edges.iter().zip(&self.policy).map(|(edge, p)| p * edge.mean().unwrap_or(own));
        Decision { square: edges[index].square, value: values.sum(), policy: &self.policy }
    }

    fn begin(&mut self, rng: &mut Rng) {
        let (state, SearchConfig { algorithm, simulations }) =
            (self.tree.node(ROOT).state, self.config);
        (self.has_begun, self.is_decided) = (true, prove(&state.position()).is_some());
        self.candidates.clear();
        if algorithm == Algorithm::Gumbel {
            self.candidates.extend(self.tree.logits(ROOT).enumerate().map(|(index, logit)| {
                Candidate { index, logit: logit + gumbel_noise(rng), score: 0.0 }
            }));
        }
        let edges = self.tree.normalised(ROOT);
        if algorithm == Algorithm::Puct {
            puct::add_noise(edges, rng);
        }
        let budget =
            if state.phase() == Phase::Pick { simulations.div_ceil(2) } else { simulations };
        self.schedule.clear();
        self.schedule.extend(gumbel::schedule(edges.len(), budget as usize));
        self.schedule.reverse();
    }

    /// The action that gets the next simulation, if there is one.
    #[inline(always)]
    fn select_at_root(&mut self) -> Option<Square> {
        if self.pass.is_empty() {
            self.pass = 0..self.schedule.pop()?;
            if self.config.algorithm == Algorithm::Gumbel {
                self.rank();
                self.candidates.truncate(self.pass.end);
            }
        }
        let (turn, edges) = (self.pass.next()?, self.tree.edges(ROOT));
        let index = match self.config.algorithm {
            Algorithm::Gumbel => self.candidates[turn].index,
            Algorithm::Puct => puct::select(edges, self.tree.node(ROOT).value, C_PUCT_SELF_PLAY),
        };
        Some(edges[index].square)
    }

    /// Sorts the candidates by their noisy logits plus σ of their values.
    fn rank(&mut self) -> Sigma {
        let edges = self.tree.edges(ROOT);
        let sigma = Sigma::new(edges, self.tree.node(ROOT).value);
        for candidate in &mut self.candidates {
            candidate.score = candidate.logit + sigma.of(&edges[candidate.index]);
        }
        self.candidates
            .sort_unstable_by(|a, b| b.score.total_cmp(&a.score).then(a.index.cmp(&b.index)));
        sigma
    }
}
