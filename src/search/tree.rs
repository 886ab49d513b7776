//! The engine's tree. The amazon's move and the arrow are separate plies.
//!
//! Expanding a node evaluates its likeliest options, and the others once it has had a few visits.
//! They are tried in the order of their values, each when its value and the bonus for being untried
//! beat those before it. There are no playouts.

use super::Parameters;
use crate::eval::{HalfMove, SearchState};
use crate::rules::Position;
use crate::support::vectorised;

/// The options that are evaluated at a time.
pub(super) const OPTIONS_AT_ONCE: usize = 8;

/// An option. Its numbers are for the side that chooses it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Edge {
    pub half: HalfMove,
    /// The evaluator's.
    pub raw: i16,
    /// The same, corrected by its correction history.
    pub score: i16,
}

impl Edge {
    pub const SCALE: f32 = 32_000.0;

    pub fn evaluation(self) -> f32 {
        f32::from(self.raw) / Self::SCALE
    }

    pub fn value(self) -> f32 {
        f32::from(self.score) / Self::SCALE
    }

    /// The best first. The whole key decides, so the sorting algorithm does not matter.
    pub fn sort(edges: &mut [Self]) {
        match edges.len() {
            ..=16 => Self::rank::<16>(edges),
            17..=32 => Self::rank::<32>(edges),
            33..=96 => Self::rank::<96>(edges),
            _ => edges.sort_unstable_by_key(Self::key),
        }
    }

    #[inline(always)]
    fn key(&self) -> i32 {
        (-i32::from(self.score) << 16) + (self.half[0].index() << 8 | self.half[1].index()) as i32
    }

    /// Puts each after as many as have a lower key. That has no branch to mispredict, and for so few it
    /// is several times quicker than a sort.
    fn rank<const MOST: usize>(edges: &mut [Self]) {
        let (mut keys, mut given) = ([i32::MAX; MOST], [Self::default(); MOST]);
        given[..edges.len()].copy_from_slice(edges);
        keys.iter_mut().zip(&*edges).for_each(|(key, edge)| *key = edge.key());
        vectorised!(|_| for (&key, edge) in keys.iter().zip(&given[..edges.len()]) {
            let before: u32 =
                std::hint::black_box(&keys).iter().map(|&other| u32::from(other < key)).sum();
            edges[before as usize] = *edge;
        });
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Status {
    #[default]
    Leaf,
    /// A thread is evaluating its options.
    Busy,
    Open,
    /// Proven, for the side that chose this node.
    Won,
    Lost,
}

pub(super) type Id = u32;
pub(super) const ROOT: Id = 0;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Node {
    pub edge: Edge,
    pub status: Status,
    /// A thread is evaluating more of its options.
    widening: bool,
    /// For the side that chose this node.
    pub value: f32,
    pub visits: u32,
    /// Its options are `edges[first_edge..][..options]`. The first `rated` have been evaluated,
    /// and the first `tried` have nodes.
    first_edge: u32,
    options: u16,
    rated: u16,
    tried: u16,
}

impl Node {
    fn leaf(edge: Edge) -> Self {
        Self { edge, value: edge.value(), ..Self::default() }
    }
}

/// What a thread found at the end of its trail, for the side to act there.
pub(super) enum Expansion<'a> {
    /// All of a leaf's options. The first `rated` have been evaluated.
    Options {
        edges: &'a [Edge],
        rated: usize,
    },
    /// The options that [`Tree::descend`] handed out, evaluated.
    More(&'a [Edge]),
    Proven {
        wins: bool,
    },
}

#[derive(Debug)]
pub(super) struct Tree {
    pub position: Position,
    parameters: Parameters,
    nodes: Vec<Node>,
    edges: Vec<Edge>,
    /// The node of each edge that has been tried. Unlike a linked list, all can be loaded at once.
    children: Vec<Id>,
}

impl Tree {
    pub fn new(position: Position, parameters: Parameters) -> Self {
        Self {
            position,
            parameters,
            nodes: vec![Node::leaf(Edge::default())],
            edges: Vec::new(),
            children: Vec::new(),
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.nodes[..])
            + size_of_val(&self.edges[..])
            + size_of_val(&self.children[..])
    }

    /// [`Tree::bytes`], with the room to grow.
    pub fn allocated(&self) -> usize {
        self.nodes.capacity() * size_of::<Node>()
            + self.edges.capacity() * size_of::<Edge>()
            + self.children.capacity() * size_of::<Id>()
    }

    #[inline]
    pub fn node(&self, id: Id) -> &Node {
        &self.nodes[id as usize]
    }

    #[inline]
    pub fn children(&self, id: Id) -> impl Iterator<Item = Id> {
        let node = self.node(id);
        self.children[node.first_edge as usize..][..node.tried.into()].iter().copied()
    }

    #[inline]
    pub fn untried(&self, id: Id) -> &[Edge] {
        let node = self.node(id);
        &self.edges[node.first_edge as usize..][node.tried.into()..node.rated.into()]
    }

    /// The evaluation of the option that looked best, if any has been evaluated.
    pub fn best_evaluation(&self, id: Id) -> Option<f32> {
        let node = self.node(id);
        (node.rated > 0).then(|| self.edges[node.first_edge as usize].evaluation())
    }

    pub fn is_proven(&self) -> bool {
        matches!(self.node(ROOT).status, Status::Won | Status::Lost)
    }

    /// Walks down to a leaf and reserves it, noting the way in `trail`. Fails if the root is
    /// proven, or if other threads hold all the leaves that it could take. It stops short at a node
    /// that is due to have more options evaluated, and hands those out in `more`.
    pub fn descend(&mut self, trail: &mut Vec<Id>, more: &mut Vec<Edge>) -> Option<SearchState> {
        let (mut id, mut place) = (ROOT, SearchState::new(self.position));
        trail.clear();
        trail.push(ROOT);
        more.clear();
        while self.node(id).status == Status::Open {
            let node = &mut self.nodes[id as usize];
            let due = id == ROOT
                || self.parameters.options_due(place.path.is_some(), node.visits)
                    > node.rated.into()
                || node.tried == node.rated;
            if due && node.rated < node.options && !node.widening {
                let rest =
                    &self.edges[node.first_edge as usize..][node.rated.into()..node.options.into()];
                more.extend(rest.iter().take(OPTIONS_AT_ONCE));
                node.widening = true;
                return Some(place);
            }
            id = self.select(id, place.path.is_some())?;
            place.follow(self.node(id).edge.half);
            trail.push(id);
        }
        if self.node(id).status != Status::Leaf {
            return None;
        }
        self.nodes[id as usize].status = Status::Busy;
        trail.iter().for_each(|&id| {
            self.nodes[id as usize].visits = self.node(id).visits.saturating_add(1)
        });
        Some(place)
    }

    fn select(&mut self, id: Id, shooting: bool) -> Option<Id> {
        let (parent, tuned) = (self.node(id), &self.parameters);
        let share = if shooting { tuned.arrow_exploration } else { 1.0 };
        // The usual bonus has a logarithm. Square roots are rounded alike on every machine.
        let bonus = tuned.exploration
            * share
            * tuned.spread_at(parent.value)
            * (parent.visits as f32).sqrt().sqrt();
        let mut best = (f32::NEG_INFINITY, None);
        for child in self.children(id) {
            let node = self.node(child);
            let score = node.value + bonus / (node.visits as f32 + 1.0).sqrt();
            if score > best.0 && matches!(node.status, Status::Open | Status::Leaf) {
                best = (score, Some(child));
            }
        }
        match self.untried(id).first() {
            Some(&edge) if edge.value() + bonus > best.0 => Some(self.adopt(id, Node::leaf(edge))),
            _ => best.1,
        }
    }

    fn add_edges(&mut self, edges: &[Edge]) {
        self.edges.extend_from_slice(edges);
        self.children.resize(self.edges.len(), ROOT);
    }

    fn adopt(&mut self, parent: Id, node: Node) -> Id {
        let id = self.nodes.len() as Id;
        let parent = &mut self.nodes[parent as usize];
        self.children[parent.first_edge as usize + usize::from(parent.tried)] = id;
        parent.tried += 1;
        self.nodes.push(node);
        id
    }

    /// Records what was found at the end of a trail, and carries the news to the root.
    pub fn ascend(&mut self, trail: &[Id], finding: Expansion) {
        let last = trail.len() - 1;
        let leaf = &mut self.nodes[trail[last] as usize];
        match finding {
            Expansion::Options { edges, rated } => {
                (leaf.status, leaf.first_edge) = (Status::Open, self.edges.len() as u32);
                (leaf.options, leaf.rated) = (edges.len() as u16, rated as u16);
                self.add_edges(edges);
            }
            Expansion::More(edges) => {
                let all = &mut self.edges[leaf.first_edge as usize..];
                all[leaf.rated.into()..][..edges.len()].copy_from_slice(edges);
                (leaf.rated, leaf.widening) = (leaf.rated + edges.len() as u16, false);
                Edge::sort(&mut all[leaf.tried.into()..leaf.rated.into()]);
            }
            // Only places between turns are proven, and the other side chose those.
            Expansion::Proven { wins: true } => (leaf.status, leaf.value) = (Status::Lost, -1.0),
            Expansion::Proven { wins: false } => (leaf.status, leaf.value) = (Status::Won, 1.0),
        }
        for (depth, &id) in trail.iter().enumerate().rev() {
            if self.node(id).status == Status::Open {
                self.back_up(id, depth % 2 == 0);
            }
        }
    }

    /// Sets a node's value to a mean of its options that leans towards the best of them.
    fn back_up(&mut self, id: Id, between_turns: bool) {
        let untried = self.untried(id).first().map(|edge| edge.value());
        let (mut best, mut won) = (untried.unwrap_or(f32::NEG_INFINITY), false);
        for node in self.children(id).map(|child| self.node(child)) {
            won |= node.status == Status::Won;
            best = if node.status != Status::Lost && node.value > best { node.value } else { best };
        }
        let (proven, value) = if won {
            (true, 1.0)
        } else if best > f32::NEG_INFINITY {
            let sharpness = 1.0 / (self.parameters.tolerance * self.parameters.spread_at(best));
            let gap = |value: f32| (best - value) * sharpness;
            let weight = |value: f32| 1.0 / (1.0 + gap(value) * gap(value));
            let (mut sum, mut total) =
                untried.map_or((0.0, 0.0), |value| (weight(value) * value, weight(value)));
            for node in self.children(id).map(|child| self.node(child)) {
                let visits = if node.status == Status::Lost { 0.0 } else { node.visits as f32 };
                let weight = visits * weight(node.value);
                (sum, total) = (sum + weight * node.value, total + weight);
            }
            (false, if total > 0.0 { sum / total } else { best })
        } else if self.node(id).rated < self.node(id).options {
            return;
        } else {
            (true, -1.0)
        };
        let node = &mut self.nodes[id as usize];
        node.value = if between_turns { -value } else { value };
        if proven {
            node.status = if node.value > 0.0 { Status::Won } else { Status::Lost };
        } else if between_turns && id != ROOT {
            let own = self.parameters.evaluation_visits;
            let share = own / (own + node.visits as f32);
            node.value += share * (node.edge.value() - node.value);
        }
    }

    /// The expanded node of a position up to two turns after the root's.
    pub fn find(&self, wanted: &Position) -> Option<Id> {
        let mut frontier = vec![(ROOT, SearchState::new(self.position))];
        while let Some((id, place)) = frontier.pop() {
            if place == SearchState::new(*wanted) {
                return (self.node(id).options > 0).then_some(id);
            }
            let (arrows, more) = (place.position.arrows(), wanted.arrows());
            if !arrows.meets(!more) && (arrows.len() + 1..=arrows.len() + 2).contains(&more.len()) {
                frontier.extend(self.children(id).map(|child| {
                    let mut next = place;
                    next.follow(self.node(child).edge.half);
                    (child, next)
                }));
            }
        }
        None
    }

    /// A copy of the subtree at `root`, which stands for `position`. Nodes with fewer than
    /// `least_visits` keep their value but become leaves again.
    pub fn subtree(&self, root: Id, position: Position, least_visits: u32) -> Self {
        let mut tree =
            Self { nodes: vec![*self.node(root)], ..Self::new(position, self.parameters) };
        let mut pending = vec![(root, ROOT)];
        while let Some((old, new)) = pending.pop() {
            let source = self.node(old);
            let node = &mut tree.nodes[new as usize];
            (node.first_edge, node.tried) = (tree.edges.len() as u32, 0);
            if source.visits < least_visits && source.status == Status::Open && new != ROOT {
                (node.status, node.options, node.rated) = (Status::Leaf, 0, 0);
                continue;
            }
            tree.add_edges(&self.edges[source.first_edge as usize..][..source.options.into()]);
            pending.extend(
                self.children(old).map(|child| (child, tree.adopt(new, *self.node(child)))),
            );
        }
        tree
    }
}
