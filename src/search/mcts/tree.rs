//! The search tree: selection, expansion, backup and proofs, with many leaves out at once.

use super::edge::{Edge, best, mean, softmax};
use crate::frozen::prove;
use crate::rules::{Color, Position, Square, State};
use crate::support::{Cpu, prefetch};
use std::ops::Range;

pub(super) const ROOT: usize = 0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    New,
    /// Out for evaluation.
    Pending,
    /// Evaluated in an earlier search, and not yet reached in this one.
    Kept,
    Expanded,
}

#[derive(Clone, Debug)]
pub(super) struct Node {
    pub state: State,
    edges: Range<u32>,
    /// The network's, for the side to act. It is NaN if that side has only one action.
    pub value: f32,
    /// If that is proven.
    pub winner: Option<Color>,
    status: Status,
    /// Until then its priors are logits. Most nodes are passed once or never, and need no more.
    is_normalised: bool,
}

/// Where a simulation has ended.
pub(super) enum End {
    /// At a node that needs an evaluation.
    Leaf(usize),
    /// At one that is already out for evaluation.
    Collision,
    /// At one whose evaluation an earlier search has left.
    Kept(usize),
    Proven(usize),
}

/// The edges of a simulation, each with the node that it leaves.
#[derive(Debug, Default)]
pub(super) struct Path {
    steps: Vec<(u32, u32)>,
    /// So many of the first edges are not told its value.
    pub uncounted: usize,
}

#[derive(Debug, Default)]
pub struct Tree {
    nodes: Vec<Node>,
    edges: Vec<Edge>,
}

impl Node {
    #[inline(always)]
    fn new(state: State) -> Self {
        let (value, status) = (f32::NAN, Status::New);
        Self { state, edges: 0..0, value, winner: None, status, is_normalised: false }
    }

    #[inline(always)]
    fn edges(&self) -> Range<usize> {
        self.edges.start as usize..self.edges.end as usize
    }

    pub fn is_expanded(&self) -> bool {
        !self.edges.is_empty()
    }
}

impl Tree {
    pub fn new(state: State) -> Self {
        Self { nodes: vec![Node::new(state)], edges: Vec::new() }
    }

    /// [`Tree::new`], in the memory that it has.
    pub(super) fn restart(&mut self, state: State) {
        self.nodes.clear();
        self.edges.clear();
        self.nodes.push(Node::new(state));
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.nodes[..]) + size_of_val(&self.edges[..])
    }

    #[inline(always)]
    pub(super) fn node(&self, id: usize) -> &Node {
        &self.nodes[id]
    }

    #[inline(always)]
    pub(super) fn edges(&self, id: usize) -> &[Edge] {
        &self.edges[self.nodes[id].edges()]
    }

    /// The edges of a node, with probabilities as their priors.
    #[inline(always)]
    pub(super) fn normalised(&mut self, id: usize) -> &mut [Edge] {
        let edges = &mut self.edges[self.nodes[id].edges()];
        if !std::mem::replace(&mut self.nodes[id].is_normalised, true) {
            softmax(edges);
        }
        edges
    }

    /// Those of a node's edges, up to a constant.
    pub(super) fn logits(&self, id: usize) -> impl Iterator<Item = f32> {
        let logit = if self.nodes[id].is_normalised { libm::logf } else { std::convert::identity };
        self.edges(id).iter().map(move |edge| logit(edge.prior))
    }

    pub(super) fn visits(&self, id: usize) -> u32 {
        self.edges(id).iter().map(|edge| edge.visits).sum()
    }

    /// The mean of all that was found at and below a node, for the side to act there, or else NaN.
    pub(super) fn mean(&self, id: usize) -> f32 {
        mean(self.edges(id), self.nodes[id].value)
    }

    /// The node after some actions, if it exists.
    pub(super) fn find(&self, actions: &[Square]) -> Option<usize> {
        actions.iter().try_fold(ROOT, |id, &square| {
            let edge = self.edges(id).iter().find(|edge| edge.square == square)?;
            (edge.child != 0).then_some(edge.child as usize)
        })
    }

    /// Starts loading what the next simulation will touch.
    #[inline(always)]
    pub(super) fn prefetch(&self) {
        prefetch(self.nodes.as_ptr(), 1);
        prefetch(self.nodes.as_ptr_range().end.wrapping_sub(1), 2);
        prefetch(self.edges.as_ptr(), 16);
        prefetch(self.edges.as_ptr_range().end, 16);
    }

    /// One simulation: through the actions `forced`, and then through those that `select` picks,
    /// given a node's edges and its value. It must be ended by [`Tree::back_up`] or [`Tree::cancel`].
    #[inline(always)]
    pub(super) fn descend(
        &mut self,
        cpu: Cpu,
        forced: &[Square],
        path: &mut Path,
        mut select: impl FnMut(&[Edge], f32) -> usize,
    ) -> End {
        path.steps.clear();
        let mut id = ROOT;
        loop {
            let (node, square) = (&mut self.nodes[id], forced.get(path.steps.len()));
            match node.status {
                _ if node.winner.is_some() && square.is_none() => return End::Proven(id),
                Status::Pending => return End::Collision,
                Status::New => {
                    node.status = Status::Pending;
                    return End::Leaf(id);
                }
                Status::Kept => {
                    node.status = Status::Expanded;
                    return End::Kept(id);
                }
                Status::Expanded => {}
            }
            let (value, edges) = (node.value, self.edges(id));
            let index = match square {
                Some(&square) => edges.iter().position(|edge| edge.square == square).unwrap_or(0),
                None if edges.len() == 1 => 0,
                // With no visits, every rule takes the highest prior.
                None if edges.iter().all(|e| e.visits == 0 && e.in_flight == 0 && e.proof == 0) => {
                    best(edges.iter().map(|edge| edge.prior))
                }
                None => select(self.normalised(id), value),
            };
            let at = self.nodes[id].edges().start + index;
            path.steps.push((id as u32, at as u32));
            self.edges[at].in_flight += 1;
            if self.edges[at].child == 0 {
                self.add_child(cpu, id, at);
            }
            id = self.edges[at].child as usize;
        }
    }

    #[inline(always)]
    fn add_child(&mut self, cpu: Cpu, parent: usize, at: usize) {
        let (id, mut node) = (self.nodes.len(), Node::new(self.nodes[parent].state));
        if node.state.choose_unchecked(cpu, self.edges[at].square).is_some() {
            node.winner = prove(node.state.pieces()).map(|proof| proof.winner);
        }
        let forced = node.state.forced().filter(|_| node.winner.is_none());
        self.edges[at].child = id as u32;
        self.nodes.push(node);
        if let Some(square) = forced {
            self.expand(id, [(square, 0.0)].into_iter(), f32::NAN);
            self.normalised(id);
        }
    }

    /// Gives a leaf its actions with their logits, and its value for the side to act.
    #[inline(always)]
    pub(super) fn expand(
        &mut self,
        id: usize,
        logits: impl Iterator<Item = (Square, f32)>,
        value: f32,
    ) {
        let (first, node) = (self.edges.len() as u32, &mut self.nodes[id]);
        self.edges.extend(logits.map(|(square, prior)| Edge { square, prior, ..Edge::default() }));
        (node.edges, node.value) = (first..self.edges.len() as u32, value);
        node.status = Status::Expanded;
    }

    /// Takes back a simulation that found nothing.
    pub(super) fn cancel(&mut self, path: &Path) {
        path.steps.iter().for_each(|&(_, at)| self.edges[at as usize].in_flight -= 1);
    }

    /// Ends a simulation that found `value` for `side`.
    #[inline(always)]
    pub(super) fn back_up(&mut self, path: &Path, side: Color, value: f32) {
        self.cancel(path);
        for &(id, at) in path.steps.iter().skip(path.uncounted) {
            let (edge, node) = (&mut self.edges[at as usize], &self.nodes[id as usize]);
            edge.visits += 1;
            edge.total += value * f32::from(side.sign(node.state.turn()));
        }
    }

    /// A node is won if one of its edges is, and lost if all are.
    pub(super) fn back_up_proof(&mut self, path: &Path) {
        for (id, at) in path.steps.iter().rev().map(|&(id, at)| (id as usize, at as usize)) {
            let Some(winner) = self.nodes[self.edges[at].child as usize].winner else { return };
            let chooser = self.nodes[id].state.turn();
            self.edges[at].proof = winner.sign(chooser);
            if winner == chooser || self.edges(id).iter().all(|edge| edge.proof < 0) {
                self.nodes[id].winner = Some(winner);
            }
        }
    }

    /// The most visited node of a position up to two turns after the root's.
    pub(super) fn locate(&self, position: &Position) -> Option<usize> {
        let (wanted, mut frontier) = (State::new(*position), vec![(ROOT, 0)]);
        std::iter::from_fn(|| {
            let (id, depth) = frontier.pop()?;
            if depth < 6 && position.may_follow(self.nodes[id].state.pieces()) {
                let children = self.edges(id).iter().filter(|edge| edge.child != 0);
                frontier.extend(children.map(|edge| (edge.child as usize, depth + 1)));
            }
            Some(id)
        })
        .filter(|&id| self.nodes[id].state == wanted && !self.nodes[id].value.is_nan())
        .max_by_key(|&id| self.visits(id))
    }

    /// Becomes a copy of the subtree of `other` below `root`. Leaves that are out stay behind.
    pub(super) fn copy_subtree(&mut self, other: &Self, root: usize) {
        self.nodes.clear();
        self.edges.clear();
        self.nodes.push(other.nodes[root].clone());
        let mut next = 0;
        while next < self.nodes.len() {
            let first = self.edges.len();
            self.edges.extend_from_slice(&other.edges[self.nodes[next].edges()]);
            for edge in self.edges[first..].iter_mut().filter(|edge| edge.child != 0) {
                self.nodes.push(other.nodes[edge.child as usize].clone());
                (edge.child, edge.in_flight) = (self.nodes.len() as u32 - 1, 0);
            }
            let node = &mut self.nodes[next];
            node.edges = first as u32..self.edges.len() as u32;
            node.status = if node.is_expanded() { Status::Expanded } else { Status::New };
            next += 1;
        }
    }

    /// Becomes `other` without its visits. A search then runs as if on a new tree, but needs no
    /// evaluation that `other` has.
    pub(super) fn copy_evaluations(&mut self, other: &Self) {
        self.nodes.clear();
        self.edges.clear();
        self.edges.extend(other.edges.iter().map(|&edge| Edge { visits: 0, total: 0.0, ..edge }));
        self.nodes.extend(other.nodes.iter().map(|node| {
            let status = if node.value.is_nan() { node.status } else { Status::Kept };
            Node { status, ..node.clone() }
        }));
        self.nodes[ROOT].status = Status::Expanded;
    }
}
