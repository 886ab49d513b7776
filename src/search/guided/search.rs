//! The search for one sub-action, and the tree that it shares with the rest of the turn.

use super::edge::{Edge, best, softmax};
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
    /// Above 0, an action is drawn from the policy to the power of its inverse.
    pub temperature: f32,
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
    /// With any Gumbel noise.
    logit: f32,
    score: f32,
}

#[derive(Debug)]
pub struct Guided {
    style: Style,
    nodes: Vec<Node>,
    edges: Vec<Edge>,
    root: usize,
    /// The best first. Empty until the root has been evaluated.
    contenders: Vec<Contender>,
    /// The passes still to run, the next one last. See [`gumbel::schedule`].
    schedule: Vec<usize>,
    /// The simulations of this pass that are still to run.
    pass: Range<usize>,
    /// The way to the leaf that is out for evaluation: each edge, and who chose it.
    trail: Vec<(usize, Color)>,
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
            root: 0,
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

    /// Begins a search of a state with several legal actions. Inside a turn, it keeps what the
    /// last search found below that state.
    pub fn begin(&mut self, state: &State) {
        let below = self.nodes.get(self.root).map_or(&[][..], |root| &self.edges[root.edges()]);
        let kept = below
            .iter()
            .map(|edge| edge.child as usize)
            .find(|&child| child != 0 && self.nodes[child].state == *state);
        self.root = kept.filter(|_| state.phase() != Phase::Pick).unwrap_or(0);
        if self.root == 0 {
            self.nodes.clear();
            self.edges.clear();
        }
        self.contenders.clear();
        self.trail.clear();
        if self.nodes.is_empty() {
            self.nodes.push(Node::new(*state, 0.0));
        }
    }

    /// Runs simulations until one needs an evaluation. Returns whether one does; if not, the
    /// search is done.
    #[inline(always)]
    pub fn gather(&mut self, cpu: Cpu, rng: &mut Rng) -> bool {
        if self.nodes[self.root].edges.is_empty() {
            return true;
        }
        if self.contenders.is_empty() {
            self.prepare_root(rng);
        }
        while let Some(mut index) = self.select_at_root() {
            self.simulations += 1;
            self.trail.clear();
            let mut id = self.root;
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

    /// The state that [`Guided::gather`] wants evaluated.
    pub fn leaf(&self) -> &State {
        &self.nodes[self.nodes.len() - 1].state
    }

    /// Prefetches what [`Guided::apply`] and the next simulation will touch. Hundreds of searches
    /// take turns, so it has left the cache.
    #[inline(always)]
    pub fn warm(&self) {
        const USUAL_EDGES: usize = 20;
        prefetch(self.edges.as_ptr_range().end, USUAL_EDGES);
        prefetch(self.nodes.as_ptr_range().end.wrapping_sub(1), 2);
        if let Some(next) = self.contenders.get(self.pass.start) {
            let first = self.nodes[self.root].edges().start;
            prefetch(self.edges.as_ptr().wrapping_add(first + next.index), 1);
        }
        self.trail.iter().for_each(|&(at, _)| prefetch(&self.edges[at], 1));
    }

    /// Prefetches what [`Guided::warm`] reads.
    #[inline(always)]
    pub fn warm_early(&self) {
        prefetch(self.nodes.as_ptr().wrapping_add(self.root), 1);
        prefetch(self.contenders.as_ptr().wrapping_add(self.pass.start), 1);
        prefetch(self.trail.as_ptr(), 1);
    }

    /// Takes the leaf's logit for each square, and its value for the side to act.
    #[inline(always)]
    pub fn apply(&mut self, logits: &[f32], value: f32) {
        let (id, first) = (self.nodes.len() - 1, self.edges.len());
        let node = &mut self.nodes[id];
        for square in node.state.legal() {
            self.edges.push(Edge { square, prior: logits[square.index()], ..Edge::default() });
        }
        node.edges = first as u32..self.edges.len() as u32;
        node.value = value.clamp(-1.0, 1.0) * f32::from(node.state.turn().sign(Color::White));
        self.back_up(self.nodes[id].value);
    }

    /// What a finished search chooses.
    pub fn decide(&mut self, rng: &mut Rng) -> Decision {
        self.rank();
        let (edges, own) = (&self.edges[self.nodes[self.root].edges()], self.own_value(self.root));
        let visits: u32 = edges.iter().map(|edge| edge.visits).sum();
        let mut temperature = self.style.temperature;
        let favourite = if self.style.algorithm == Algorithm::Gumbel || visits == 0 {
            Sigma::new(edges, own).improve(edges, &mut self.policy);
            self.contenders[0].index
        } else {
            self.policy.clear();
            self.policy.extend(edges.iter().map(|edge| edge.visits as f32 / visits as f32));
            // In the first third of a game, moves are drawn in proportion to their visits.
            let pieces = self.nodes[self.root].state.pieces();
            if self.style.explore && 4 * pieces.arrows().len() < pieces.geometry().area() as u32 {
                temperature = 1.0;
            }
            best(self.policy.iter().copied())
        };
        let drawn = |&chance| libm::logf(chance) + temperature * gumbel_noise(rng);
        let index = if temperature > 0.0 { best(self.policy.iter().map(drawn)) } else { favourite };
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
        let (root, Style { algorithm, simulations, explore, .. }) =
            (&mut self.nodes[self.root], self.style);
        let edges = &mut self.edges[root.edges()];
        let noisy = explore && algorithm == Algorithm::Gumbel;
        let logits = edges
            .iter()
            .map(|c| if root.passes < 2 { c.prior.max(-1e30) } else { libm::logf(c.prior) });
        self.contenders.extend(logits.enumerate().map(|(index, logit)| {
            let logit = if noisy { logit + gumbel_noise(rng) } else { logit };
            Contender { index, logit, score: logit }
        }));
        if std::mem::replace(&mut root.passes, 2) < 2 {
            softmax(edges);
        }
        if explore && algorithm == Algorithm::Puct {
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
                puct::select(&self.edges[self.nodes[self.root].edges()], self.own_value(self.root))
            }
        })
    }

    /// Sorts the contenders by their logits and what the search has found.
    fn rank(&mut self) {
        let edges = &self.edges[self.nodes[self.root].edges()];
        let sigma = Sigma::new(edges, self.own_value(self.root));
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
        self.nodes.push(Node::new(state, winner.map_or(0, |side| side.sign(Color::White)).into()));
        winner.is_some()
    }

    fn back_up(&mut self, white_value: f32) {
        for &(at, chooser) in &self.trail {
            self.edges[at].visits += 1;
            self.edges[at].total += white_value * f32::from(chooser.sign(Color::White));
        }
    }
}

fn gumbel_noise(rng: &mut Rng) -> f32 {
    -libm::logf(-libm::logf(rng.fraction()))
}
