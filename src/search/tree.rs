//! The engine's tree. The amazon's move and the arrow are separate plies.
//!
//! Expanding a node evaluates all its options and sorts them. They are then tried in that order,
//! each when its evaluation and the bonus for being untried beat those before it. There are no
//! playouts.

use crate::rules::{Move, Position, Square};

// These were found by matches of 400 to 600 games on 8x8, at 8,000 and 60,000 nodes a turn.
// Halving or doubling any one of them changes the score by five points or less.

/// The bonus for a little-visited option.
const EXPLORATION: f32 = 0.07;
/// The share of it that an arrow gets, whose evaluation is surer than that of an amazon's move.
const ARROW_SHARE: f32 = 0.5;
/// The share of it that an untried option gets.
const UNTRIED_SHARE: f32 = 0.75;
/// An option this far below the best counts half in its parent's value.
const TOLERANCE: f32 = 0.05;

/// Differences between values shrink towards ±1, and so must the bonus and the tolerance.
pub fn doubt(value: f32) -> f32 {
    1.15 - value * value
}

/// A place in a game: between turns, or with an amazon moved along `path` and yet to shoot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Place {
    pub position: Position,
    pub path: Option<[Square; 2]>,
}

impl Place {
    #[inline]
    fn follow(&mut self, squares: [Square; 2]) {
        match self.path.take() {
            None => self.path = Some(squares),
            Some([origin, destination]) => {
                self.position.play_unchecked(Move { origin, destination, arrow: squares[1] })
            }
        }
    }
}

/// An option, with its evaluation for the side that chooses it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Edge {
    pub squares: [Square; 2],
    pub score: i16,
}

impl Edge {
    pub const SCALE: f32 = 32_000.0;

    pub fn value(self) -> f32 {
        f32::from(self.score) / Self::SCALE
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Status {
    Leaf,
    /// A thread is evaluating its options.
    Busy,
    Open,
    /// Proven, for the side that chose this node.
    Won,
    Lost,
}

/// The root is node 0 and no one's child, so 0 can end a list.
pub(super) type Id = u32;
pub(super) const ROOT: Id = 0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    pub squares: [Square; 2],
    pub status: Status,
    /// For the side that chose this node.
    pub value: f32,
    pub visits: u32,
    /// Its options are `edges[first_edge..][..options]`, and the first `tried` have nodes.
    first_edge: u32,
    options: u16,
    tried: u16,
    child: Id,
    sibling: Id,
}

impl Node {
    fn leaf(edge: Edge) -> Self {
        let Edge { squares, .. } = edge;
        Self {
            squares,
            status: Status::Leaf,
            value: edge.value(),
            visits: 0,
            first_edge: 0,
            options: 0,
            tried: 0,
            child: 0,
            sibling: 0,
        }
    }
}

/// What a thread found at a leaf, for the side to act there.
pub(super) enum Finding<'a> {
    /// Its options, the best first.
    Options(&'a [Edge]),
    Proven {
        wins: bool,
    },
}

#[derive(Debug)]
pub(super) struct Tree {
    pub position: Position,
    nodes: Vec<Node>,
    edges: Vec<Edge>,
}

impl Tree {
    pub fn new(position: Position) -> Self {
        Self { position, nodes: vec![Node::leaf(Edge::default())], edges: Vec::new() }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.nodes[..]) + size_of_val(&self.edges[..])
    }

    #[inline]
    pub fn node(&self, id: Id) -> &Node {
        &self.nodes[id as usize]
    }

    #[inline]
    pub fn children(&self, id: Id) -> impl Iterator<Item = Id> {
        let link = |id| (id != ROOT).then_some(id);
        std::iter::successors(link(self.node(id).child), move |&child| {
            link(self.node(child).sibling)
        })
    }

    #[inline]
    pub fn untried(&self, id: Id) -> &[Edge] {
        let node = self.node(id);
        &self.edges[node.first_edge as usize..][node.tried.into()..node.options.into()]
    }

    pub fn is_proven(&self) -> bool {
        matches!(self.node(ROOT).status, Status::Won | Status::Lost)
    }

    /// Walks down to a leaf and reserves it, noting the way in `trail`. Fails if the root is
    /// proven, or if other threads hold all the leaves that it could take.
    pub fn descend(&mut self, trail: &mut Vec<Id>) -> Option<Place> {
        let (mut id, mut place) = (ROOT, Place { position: self.position, path: None });
        trail.clear();
        trail.push(ROOT);
        while self.node(id).status == Status::Open {
            id = self.select(id, place.path.is_some())?;
            place.follow(self.node(id).squares);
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
        let parent = self.node(id);
        let share = if shooting { ARROW_SHARE } else { 1.0 };
        // Roots, unlike logarithms, are rounded alike on every machine.
        let bonus =
            EXPLORATION * share * doubt(parent.value) * (parent.visits as f32).sqrt().sqrt();
        let mut best = (f32::NEG_INFINITY, None);
        for child in self.children(id) {
            let node = self.node(child);
            let score = node.value + bonus / (node.visits as f32 + 1.0).sqrt();
            if score > best.0 && matches!(node.status, Status::Open | Status::Leaf) {
                best = (score, Some(child));
            }
        }
        match self.untried(id).first() {
            Some(&edge) if edge.value() + bonus * UNTRIED_SHARE > best.0 => {
                Some(self.adopt(id, Node::leaf(edge)))
            }
            _ => best.1,
        }
    }

    fn adopt(&mut self, parent: Id, node: Node) -> Id {
        let id = self.nodes.len() as Id;
        let parent = &mut self.nodes[parent as usize];
        parent.tried += 1;
        let sibling = std::mem::replace(&mut parent.child, id);
        self.nodes.push(Node { sibling, ..node });
        id
    }

    /// Records what was found at the end of a trail, and carries the news to the root.
    pub fn ascend(&mut self, trail: &[Id], finding: Finding) {
        let last = trail.len() - 1;
        let leaf = &mut self.nodes[trail[last] as usize];
        match finding {
            Finding::Options(edges) => {
                (leaf.status, leaf.first_edge, leaf.options) =
                    (Status::Open, self.edges.len() as u32, edges.len() as u16);
                self.edges.extend_from_slice(edges);
            }
            // Only places between turns are proven, and the other side chose those.
            Finding::Proven { wins: true } => (leaf.status, leaf.value) = (Status::Lost, -1.0),
            Finding::Proven { wins: false } => (leaf.status, leaf.value) = (Status::Won, 1.0),
        }
        for (depth, &id) in trail.iter().enumerate().rev() {
            if self.node(id).status == Status::Open {
                self.review(id, depth % 2 == 0);
            }
        }
    }

    /// Sets a node's value to a mean of its options that leans towards the best of them.
    fn review(&mut self, id: Id, between_turns: bool) {
        let untried = self.untried(id).first().map(|edge| (edge.value(), 1));
        let live = || {
            let nodes = self.children(id).map(|child| self.node(child));
            nodes
                .filter(|node| node.status != Status::Lost)
                .map(|node| (node.value, node.visits))
                .chain(untried)
        };
        let won = self.children(id).any(|child| self.node(child).status == Status::Won);
        let (proven, value) = match live().map(|(value, _)| value).reduce(f32::max) {
            None => (true, -1.0),
            Some(_) if won => (true, 1.0),
            Some(best) => {
                let tolerance = TOLERANCE * doubt(best);
                let (sum, total) = live().fold((0.0, 0.0), |(sum, total), (value, visits)| {
                    let gap = (best - value) / tolerance;
                    let weight = visits as f32 / (1.0 + gap * gap);
                    (sum + weight * value, total + weight)
                });
                (false, sum / total)
            }
        };
        let node = &mut self.nodes[id as usize];
        node.value = if between_turns { -value } else { value };
        if proven {
            node.status = if node.value > 0.0 { Status::Won } else { Status::Lost };
        }
    }

    /// The open node of a position up to two turns after the root's.
    pub fn find(&self, wanted: &Position) -> Option<Id> {
        let mut frontier = vec![(ROOT, Place { position: self.position, path: None })];
        while let Some((id, place)) = frontier.pop() {
            if place == (Place { position: *wanted, path: None }) {
                return (self.node(id).status == Status::Open).then_some(id);
            }
            let (arrows, more) = (place.position.arrows(), wanted.arrows());
            if !arrows.meets(!more) && (arrows.len() + 1..=arrows.len() + 2).contains(&more.len()) {
                frontier.extend(self.children(id).map(|child| {
                    let mut next = place;
                    next.follow(self.node(child).squares);
                    (child, next)
                }));
            }
        }
        None
    }

    /// A copy of the subtree at `root`, which stands for `position`. Nodes with fewer than
    /// `least_visits` keep their value but become leaves again.
    pub fn replant(&self, root: Id, position: Position, least_visits: u32) -> Self {
        let mut tree = Self { position, nodes: vec![*self.node(root)], edges: Vec::new() };
        let mut pending = vec![(root, ROOT)];
        while let Some((old, new)) = pending.pop() {
            let source = self.node(old);
            let node = &mut tree.nodes[new as usize];
            (node.first_edge, node.tried, node.child) = (tree.edges.len() as u32, 0, 0);
            if source.visits < least_visits && source.status == Status::Open && new != ROOT {
                (node.status, node.options) = (Status::Leaf, 0);
                continue;
            }
            tree.edges.extend_from_slice(
                &self.edges[source.first_edge as usize..][..source.options.into()],
            );
            pending.extend(
                self.children(old).map(|child| (child, tree.adopt(new, *self.node(child)))),
            );
        }
        tree
    }
}
