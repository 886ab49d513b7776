//! The tree of a network's engine: PUCT with many leaves out at once, and with proofs.

use super::edge::{Edge, best, softmax};
use crate::frozen::prove;
use crate::rules::{Color, Move, Position, Square, State};
use crate::support::Cpu;
use std::ops::Range;

// These come from games of `trained-standard` against itself at 100 and 400 simulations.

/// The weight of an action's prior. Values differ less here than in chess or Go, so it is lower.
const EXPLORATION: f32 = 0.6;
/// An unvisited action is taken to be this much worse than its node, times the root of the prior
/// that is already tried.
const CAUTION: f32 = 0.2;

pub(super) const ROOT: usize = 0;

#[derive(Clone, Debug)]
pub(super) struct Node {
    pub state: State,
    /// Empty until it is evaluated, and if it was proven when it was made.
    edges: Range<u32>,
    /// The network's, for the side to act. It is NaN if that has only one action.
    pub value: f32,
    /// If that is proven.
    pub winner: Option<Color>,
    /// Whether it is out for evaluation.
    pending: bool,
}

/// How a walk from the root ended.
pub(super) enum End {
    /// At a node that needs an evaluation.
    Leaf(usize),
    /// At one that is already out for evaluation.
    Collision,
    /// At a proof, which has been backed up.
    Proven,
}

/// The edges of a walk, each with the node that it leaves. Only those from `counted` on get its value.
#[derive(Debug, Default)]
pub(super) struct Trail {
    steps: Vec<(usize, usize)>,
    counted: usize,
}

#[derive(Debug)]
pub(super) struct Tree {
    nodes: Vec<Node>,
    edges: Vec<Edge>,
    /// For each edge: the walks through it whose leaves are out. They count as visits that find
    /// nothing new, which sends the next walks elsewhere.
    in_flight: Vec<u32>,
    /// For each edge: +1 if it is proven to win, and −1 if to lose.
    proofs: Vec<i8>,
}

impl Node {
    fn new(state: State) -> Self {
        Self { state, edges: 0..0, value: f32::NAN, winner: None, pending: false }
    }

    fn edges(&self) -> Range<usize> {
        self.edges.start as usize..self.edges.end as usize
    }

    pub fn is_open(&self) -> bool {
        !self.edges.is_empty()
    }
}

impl Tree {
    pub fn new(position: Position) -> Self {
        let (edges, in_flight, proofs) = Default::default();
        Self { nodes: vec![Node::new(State::new(position))], edges, in_flight, proofs }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.nodes[..]) + self.edges.len() * (size_of::<Edge>() + 5)
    }

    pub fn node(&self, id: usize) -> &Node {
        &self.nodes[id]
    }

    /// Each edge of a node, with its proof.
    pub fn edges(&self, id: usize) -> impl Iterator<Item = (&Edge, i8)> {
        self.nodes[id].edges().map(|at| (&self.edges[at], self.proofs[at]))
    }

    pub fn visits(&self, id: usize) -> u32 {
        self.edges(id).map(|(edge, _)| edge.visits).sum()
    }

    /// The mean of all that was found at and below a node, for the side to act there. It is NaN if
    /// nothing was.
    pub fn mean(&self, id: usize) -> f32 {
        let own = self.nodes[id].value;
        let start = if own.is_nan() { (0.0, 0) } else { (own, 1) };
        let (total, visits) = self
            .edges(id)
            .fold(start, |(total, visits), (e, _)| (total + e.total, visits + e.visits));
        total / visits as f32
    }

    /// The node after some actions, if it exists.
    pub fn find(&self, actions: &[Square]) -> Option<usize> {
        actions.iter().try_fold(ROOT, |id, &square| {
            let (edge, _) = self.edges(id).find(|(edge, _)| edge.square == square)?;
            (edge.child != 0).then_some(edge.child as usize)
        })
    }

    /// Walks through the actions `forced`, and then by PUCT. If they are a line `apart`, the nodes
    /// above its end are not told what is found.
    pub fn walk(&mut self, forced: &[Square], apart: bool) -> (End, Trail) {
        let mut trail = Trail { steps: Vec::new(), counted: if apart { forced.len() } else { 0 } };
        let mut id = ROOT;
        loop {
            let (node, depth) = (&mut self.nodes[id], trail.steps.len());
            if let Some(winner) = node.winner.filter(|_| depth >= forced.len()) {
                self.back_up(&trail, winner, 1.0);
                self.spread_proof(&trail);
                return (End::Proven, trail);
            }
            if !node.is_open() {
                let was_out = std::mem::replace(&mut node.pending, true);
                return (if was_out { End::Collision } else { End::Leaf(id) }, trail);
            }
            let index = match forced.get(depth) {
                Some(&square) => self.edges(id).position(|(e, _)| e.square == square).unwrap_or(0),
                None => self.select(id),
            };
            let at = self.nodes[id].edges().start + index;
            trail.steps.push((id, at));
            self.in_flight[at] += 1;
            if self.edges[at].child == 0 {
                self.grow(id, at);
            }
            id = self.edges[at].child as usize;
        }
    }

    fn select(&self, id: usize) -> usize {
        let range = self.nodes[id].edges();
        if range.len() == 1 {
            return 0;
        }
        let visits = |at: usize| self.edges[at].visits + self.in_flight[at];
        let tried: f32 = self.edges(id).filter(|(e, _)| e.visits > 0).map(|(e, _)| e.prior).sum();
        let unvisited = self.mean(id) - CAUTION * tried.sqrt();
        let weight = EXPLORATION * (1.0 + range.clone().map(visits).sum::<u32>() as f32).sqrt();
        best(range.map(|at| {
            let edge = &self.edges[at];
            let score =
                edge.mean().unwrap_or(unvisited) + weight * edge.prior / (1 + visits(at)) as f32;
            if self.proofs[at] < 0 { f32::MIN } else { score }
        }))
    }

    fn grow(&mut self, parent: usize, at: usize) {
        let mut node = Node::new(self.nodes[parent].state);
        if node.state.choose_unchecked(Cpu::current(), self.edges[at].square).is_some() {
            node.winner = prove(node.state.pieces()).map(|proof| proof.winner);
        }
        let forced = node.state.forced().filter(|_| node.winner.is_none());
        self.edges[at].child = self.nodes.len() as u32;
        self.nodes.push(node);
        if let Some(square) = forced {
            self.open(self.nodes.len() - 1, [(square, 0.0)].into_iter());
        }
    }

    fn open(&mut self, id: usize, logits: impl Iterator<Item = (Square, f32)>) {
        let first = self.edges.len();
        self.edges.extend(logits.map(|(square, prior)| Edge { square, prior, ..Edge::default() }));
        softmax(&mut self.edges[first..]);
        self.in_flight.resize(self.edges.len(), 0);
        self.proofs.resize(self.edges.len(), 0);
        self.nodes[id].edges = first as u32..self.edges.len() as u32;
    }

    /// Takes a leaf's logits and value. In the root's turn, it may have `only` some moves.
    pub fn evaluate(
        &mut self,
        id: usize,
        trail: &Trail,
        logits: &[f32],
        value: f32,
        only: &[Move],
    ) {
        let state = self.nodes[id].state;
        let allowed = |&(square, _): &(Square, f32)| {
            only.is_empty() || trail.steps.len() > 2 || {
                let chosen = [state.phase().chosen(), vec![square]].concat();
                only.iter().any(|mv| mv.squares().starts_with(&chosen))
            }
        };
        self.open(id, state.legal().into_iter().zip(logits.iter().copied()).filter(allowed));
        (self.nodes[id].value, self.nodes[id].pending) = (value, false);
        self.back_up(trail, state.turn(), value);
    }

    /// Takes back a walk that found nothing.
    pub fn cancel(&mut self, trail: &Trail) {
        trail.steps.iter().for_each(|&(_, at)| self.in_flight[at] -= 1);
    }

    fn back_up(&mut self, trail: &Trail, side: Color, value: f32) {
        self.cancel(trail);
        for &(id, at) in trail.steps.iter().skip(trail.counted) {
            self.edges[at].visits += 1;
            self.edges[at].total += value * f32::from(side.sign(self.nodes[id].state.turn()));
        }
    }

    /// A node is won if one of its edges is, and lost if all are.
    fn spread_proof(&mut self, trail: &Trail) {
        for &(id, at) in trail.steps.iter().rev() {
            let Some(winner) = self.nodes[self.edges[at].child as usize].winner else { return };
            let chooser = self.nodes[id].state.turn();
            self.proofs[at] = winner.sign(chooser);
            if winner == chooser || self.edges(id).all(|(_, proof)| proof < 0) {
                self.nodes[id].winner = Some(winner);
            }
        }
    }

    /// A copy of what is below a position up to two turns after the root's. Leaves that are out stay
    /// behind.
    pub fn subtree(&self, position: &Position) -> Option<Self> {
        let (wanted, mut frontier) = (State::new(*position), vec![(ROOT, 0)]);
        let root = std::iter::from_fn(|| {
            let (id, depth) = frontier.pop()?;
            if depth < 6 && position.may_follow(self.nodes[id].state.pieces()) {
                let children = self.edges(id).filter(|(edge, _)| edge.child != 0);
                frontier.extend(children.map(|(edge, _)| (edge.child as usize, depth + 1)));
            }
            Some(id)
        })
        .filter(|&id| self.nodes[id].state == wanted && !self.nodes[id].value.is_nan())
        .max_by_key(|&id| self.visits(id))?;

        let mut tree = Self { nodes: vec![self.nodes[root].clone()], ..Self::new(*position) };
        let mut next = 0;
        while next < tree.nodes.len() {
            let (old, first) = (tree.nodes[next].edges(), tree.edges.len() as u32);
            tree.proofs.extend(&self.proofs[old.clone()]);
            for mut edge in self.edges[old].iter().copied() {
                if edge.child != 0 {
                    tree.nodes.push(self.nodes[edge.child as usize].clone());
                    edge.child = tree.nodes.len() as u32 - 1;
                }
                tree.edges.push(edge);
            }
            (tree.nodes[next].edges, tree.nodes[next].pending) =
                (first..tree.edges.len() as u32, false);
            next += 1;
        }
        tree.in_flight.resize(tree.edges.len(), 0);
        Some(tree)
    }
}
