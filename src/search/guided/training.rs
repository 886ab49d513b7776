//! The search for one action of a training game, with noise at its root.

use super::Evaluations;
use super::edge::{Edge, best, softmax};
use super::gumbel::{self, Sigma};
use super::puct;
use crate::frozen::{lead, prove};
use crate::regions::Nearer;
use crate::rules::{Color, Phase, Square, State};
use crate::support::{Cpu, Rng};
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

const ROOT: usize = 0;
/// Once a game is decided, this share of a proven value is the lead in squares. Otherwise every
/// move would be as good as the next, and a network would learn to waste its squares.
const MARGIN_SHARE: f32 = 0.1;

#[derive(Clone, Debug)]
struct Node {
    state: State,
    /// Empty if the result is proven.
    edges: Range<u32>,
    /// The network's value or the proven one, for White.
    value: f32,
    /// Most nodes are passed through once or never, and need no probabilities.
    passes: u32,
}

impl Node {
    fn new(state: State, value: f32) -> Self {
        Self { state, edges: 0..0, value, passes: 0 }
    }

    #[inline(always)]
    fn edges(&self) -> Range<usize> {
        self.edges.start as usize..self.edges.end as usize
    }
}

/// One of the root's edges that is still in the running.
#[derive(Clone, Copy, Debug)]
struct Contender {
    index: usize,
    /// With Gumbel noise, unless the algorithm is PUCT.
    logit: f32,
    score: f32,
}

#[derive(Debug)]
pub struct Guided {
    style: Style,
    nodes: Vec<Node>,
    edges: Vec<Edge>,
    /// The best first. Empty until the root has been evaluated.
    contenders: Vec<Contender>,
    /// The passes still to run, the next one last. See [`gumbel::schedule`].
    schedule: Vec<usize>,
    /// The simulations of this pass that are still to run.
    pass: Range<usize>,
    /// The way to the leaf that is out for evaluation: each edge, and who chose it.
    trail: Vec<(usize, Color)>,
    /// Whether the last node waits for its evaluation.
    waiting: bool,
    /// Whether the result was proven before this turn.
    is_decided: bool,
    /// Room for a node's logits, or its policy.
    policy: Vec<f32>,
    simulations: u64,
}

impl Guided {
    pub fn new(style: Style) -> Self {
        let (nodes, edges, contenders, schedule, pass, trail, policy) = Default::default();
        Self {
            style,
            nodes,
            edges,
            waiting: false,
            is_decided: false,
            contenders,
            schedule,
            pass,
            trail,
            policy,
            simulations: 0,
        }
    }

    /// All the simulations that it has run.
    pub fn simulations(&self) -> u64 {
        self.simulations
    }

    /// Begins a search of a state with several legal actions.
    pub fn begin(&mut self, state: &State) {
        self.nodes.clear();
        self.edges.clear();
        self.contenders.clear();
        self.trail.clear();
        self.nodes.push(Node::new(*state, 0.0));
        (self.waiting, self.is_decided) = (true, prove(&state.position()).is_some());
    }

    /// Runs simulations until the search is done, or until its [`Guided::leaf`] is not among the
    /// evaluations. Returns whether it is done.
    #[inline(always)]
    pub fn run(&mut self, cpu: Cpu, evaluations: &Evaluations, rng: &mut Rng) -> bool {
        while self.waiting {
            let leaf = &self.nodes[self.nodes.len() - 1].state;
            let Some(value) = evaluations.get(leaf, false, &mut self.policy) else { return false };
            self.apply(value);
            self.waiting = self.gather(cpu, rng);
        }
        true
    }

    /// Runs simulations until one needs an evaluation. Returns whether one does.
    #[inline(always)]
    fn gather(&mut self, cpu: Cpu, rng: &mut Rng) -> bool {
        if self.contenders.is_empty() {
            self.prepare_root(rng);
        }
        while let Some(mut index) = self.select_at_root() {
            self.simulations += 1;
            self.trail.clear();
            let mut id = ROOT;
            loop {
                let at = self.nodes[id].edges().start + index;
                self.trail.push((at, self.nodes[id].state.turn()));
                if self.edges[at].child == 0 && !self.grow(cpu, id, at) {
                    return true;
                }
                id = self.edges[at].child as usize;
                if self.nodes[id].edges.is_empty() {
                    break self.back_up(self.nodes[id].value);
                }
                index = self.select_below(id);
            }
        }
        false
    }

    #[inline(always)]
    fn select_below(&mut self, id: usize) -> usize {
        let value = self.own_value(id);
        let node = &mut self.nodes[id];
        let edges = &mut self.edges[node.edges()];
        node.passes += 1;
        match node.passes {
            // With no visits, either algorithm takes the likeliest action.
            1 => return best(edges.iter().map(|edge| edge.prior)),
            2 => softmax(edges),
            _ => {}
        }
        match self.style.algorithm {
            Algorithm::Gumbel => gumbel::select(edges, value, &mut self.policy),
            Algorithm::Puct => puct::select(edges, value),
        }
    }

    /// The state that it wants evaluated.
    pub fn leaf(&self) -> &State {
        &self.nodes[self.nodes.len() - 1].state
    }

    /// Takes the leaf's value for the side to act. Its logits are in `policy`.
    #[inline(always)]
    fn apply(&mut self, value: f32) {
        let (id, first) = (self.nodes.len() - 1, self.edges.len());
        let node = &mut self.nodes[id];
        let edge = |(square, &prior)| Edge { square, prior, ..Edge::default() };
        self.edges.extend(node.state.legal().into_iter().zip(&self.policy).map(edge));
        node.edges = first as u32..self.edges.len() as u32;
        node.value = value * f32::from(node.state.turn().sign(Color::White));
        self.back_up(self.nodes[id].value);
    }

    /// What a finished search chooses.
    pub fn decide(&mut self, rng: &mut Rng) -> Decision {
        self.rank();
        let (edges, own) = (&self.edges[self.nodes[ROOT].edges()], self.own_value(ROOT));
        let visits: u32 = edges.iter().map(|edge| edge.visits).sum();
        let index = if self.style.algorithm == Algorithm::Gumbel {
            Sigma::new(edges, own).improve(edges, &mut self.policy);
            self.contenders[0].index
        } else {
            self.policy.clear();
            self.policy.extend(edges.iter().map(|edge| edge.visits as f32 / visits as f32));
            // In the first third of a game, moves are drawn in proportion to their visits.
            let pieces = self.nodes[ROOT].state.pieces();
            let is_early = 4 * pieces.arrows().len() < pieces.geometry().area() as u32;
            let drawn =
                |&chance| libm::logf(chance) + if is_early { gumbel::noise(rng) } else { 0.0 };
            best(self.policy.iter().map(drawn))
        };
        let value = edges
            .iter()
            .zip(&self.policy)
            .map(|(edge, chance)| chance * edge.mean().unwrap_or(own))
            .sum();
        Decision { square: edges[index].square, policy: self.policy.clone(), value }
    }

    fn own_value(&self, id: usize) -> f32 {
        self.nodes[id].value * f32::from(self.nodes[id].state.turn().sign(Color::White))
    }

    fn prepare_root(&mut self, rng: &mut Rng) {
        let (root, Style { algorithm, simulations }) = (&mut self.nodes[ROOT], self.style);
        let edges = &mut self.edges[root.edges()];
        self.contenders.extend(edges.iter().enumerate().map(|(index, edge)| {
            let noise = if algorithm == Algorithm::Gumbel { gumbel::noise(rng) } else { 0.0 };
            Contender { index, logit: edge.prior + noise, score: 0.0 }
        }));
        softmax(edges);
        if algorithm == Algorithm::Puct {
            puct::add_noise(edges, rng);
        }
        let budget =
            if root.state.phase() == Phase::Pick { simulations.div_ceil(2) } else { simulations };
        self.schedule.clear();
        self.schedule.extend(gumbel::schedule(edges.len(), budget as usize));
        self.schedule.reverse();
    }

    /// The edge that gets the next simulation, if there is one.
    #[inline(always)]
    fn select_at_root(&mut self) -> Option<usize> {
        if self.pass.is_empty() {
            self.pass = 0..self.schedule.pop()?;
            if self.style.algorithm == Algorithm::Gumbel {
                self.rank();
                self.contenders.truncate(self.pass.end);
            }
        }
        let turn = self.pass.next()?;
        Some(match self.style.algorithm {
            Algorithm::Gumbel => self.contenders[turn].index,
            Algorithm::Puct => {
                puct::select(&self.edges[self.nodes[ROOT].edges()], self.own_value(ROOT))
            }
        })
    }

    /// Sorts the contenders by their logits and what the search has found.
    fn rank(&mut self) {
        let edges = &self.edges[self.nodes[ROOT].edges()];
        let sigma = Sigma::new(edges, self.own_value(ROOT));
        for contender in &mut self.contenders {
            contender.score = contender.logit + sigma.of(&edges[contender.index]);
        }
        self.contenders
            .sort_unstable_by(|a, b| b.score.total_cmp(&a.score).then(a.index.cmp(&b.index)));
    }

    /// Adds the node after an edge and any forced actions, and returns whether it is proven.
    #[inline(always)]
    fn grow(&mut self, cpu: Cpu, parent: usize, at: usize) -> bool {
        let (mut state, mut square) = (self.nodes[parent].state, self.edges[at].square);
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
        self.edges[at].child = self.nodes.len() as u32;
        let mut value = f32::from(winner.map_or(0, |side| side.sign(Color::White)));
        if self.is_decided && winner.is_some() {
            let (position, sign) = (state.pieces(), f32::from(state.turn().sign(Color::White)));
            value += MARGIN_SHARE * (sign * lead(position, &Nearer::of(position)) - value);
        }
        self.nodes.push(Node::new(state, value));
        winner.is_some()
    }

    fn back_up(&mut self, white_value: f32) {
        for &(at, chooser) in &self.trail {
            self.edges[at].visits += 1;
            self.edges[at].total += white_value * f32::from(chooser.sign(Color::White));
        }
    }
}
