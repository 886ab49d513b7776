//! The engine's tree. The amazon's move and the arrow are separate plies.
//!
//! Expanding a node evaluates its likeliest actions, and the others once it has had a few visits.
//! They are tried in the order of their values, each when its value and the bonus for being untried
//! beat those before it. There are no playouts.
//!
//! Threads share it by reference. Each takes pieces of the two arenas for itself, and the arenas grow
//! only while no thread is at work.

use super::Parameters;
use super::node::{Edge, Id, Node, Slot, Status};
use crate::eval::SearchState;
use crate::rules::Position;
use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

pub(super) const ROOT: Id = 0;

/// A thread takes room for at least this many expansions at a time.
const EXPANSIONS_PER_PIECE: usize = 8;

#[derive(Debug, Default)]
struct Arena<T> {
    items: Vec<T>,
    taken: AtomicUsize,
}

impl<T: Default> Arena<T> {
    /// Makes sure that `own` has `count` items, if there is room.
    fn refill(&self, own: &mut Range<usize>, count: usize) -> bool {
        let piece = EXPANSIONS_PER_PIECE * count.max(8);
        let next = |taken| Some(taken + piece).filter(|&end| end <= self.items.len());
        let took = |first| *own = if first == own.end { own.start } else { first }..first + piece;
        self.taken.fetch_update(Relaxed, Relaxed, next).map(took).is_ok()
    }

    fn reserve(&mut self, count: usize) {
        let length = self.items.len().max(*self.taken.get_mut() + count);
        self.items.resize_with(length, T::default);
    }

    fn push(&mut self, count: usize) -> usize {
        self.reserve(count);
        self.taken.fetch_add(count, Relaxed)
    }
}

/// The nodes and slots that one thread may fill.
#[derive(Debug, Default)]
pub(super) struct Room {
    nodes: Range<usize>,
    slots: Range<usize>,
}

#[derive(Debug)]
pub(super) struct Tree {
    pub position: Position,
    parameters: Parameters,
    most_actions: usize,
    nodes: Arena<Node>,
    slots: Arena<Slot>,
}

impl Tree {
    pub fn new(position: Position, parameters: Parameters) -> Self {
        let (width, height) = (position.geometry().width(), position.geometry().height());
        let most_actions = position.most_amazons() * (width + height + 2 * width.min(height));
        let (nodes, slots) = Default::default();
        let mut tree = Self { position, parameters, most_actions, nodes, slots };
        tree.nodes.push(1);
        tree
    }

    pub fn bytes(&self) -> usize {
        self.nodes.taken.load(Relaxed) * size_of::<Node>()
            + self.slots.taken.load(Relaxed) * size_of::<Slot>()
    }

    /// [`Tree::bytes`], with the room to grow.
    pub fn allocated(&self) -> usize {
        self.nodes.items.capacity() * size_of::<Node>()
            + self.slots.items.capacity() * size_of::<Slot>()
    }

    /// Makes about enough room for so many more evaluations, by so many threads.
    pub fn reserve(&mut self, evaluations: usize, threads: usize) {
        let pieces = threads * EXPANSIONS_PER_PIECE;
        self.nodes.reserve(evaluations / 8 + pieces * 8);
        self.slots.reserve(3 * evaluations + pieces * self.most_actions.max(8));
    }

    /// Whether a thread has, or can get, the room for one more simulation.
    #[inline(always)]
    pub fn make_room(&self, room: &mut Room) -> bool {
        (!room.nodes.is_empty() || self.nodes.refill(&mut room.nodes, 1))
            && (room.slots.len() >= self.most_actions
                || self.slots.refill(&mut room.slots, self.most_actions))
    }

    #[inline(always)]
    pub fn node(&self, id: Id) -> &Node {
        &self.nodes.items[id as usize]
    }

    /// A node's slots: those that are tried, those that are only evaluated, and the others.
    #[inline(always)]
    fn slots(&self, node: &Node) -> [&[Slot]; 3] {
        let (tried, evaluated) = (node.tried.load(Acquire), node.evaluated.load(Acquire));
        let all = &self.slots.items[node.first.load(Relaxed) as usize..];
        let (known, others) = all[..node.actions.load(Relaxed).into()].split_at(evaluated.into());
        let (tried, untried) = known.split_at(tried.into());
        [tried, untried, others]
    }

    #[inline(always)]
    pub fn children(&self, id: Id) -> impl Iterator<Item = Id> {
        self.slots(self.node(id))[0].iter().map(Slot::child)
    }

    pub fn untried(&self, id: Id) -> impl Iterator<Item = Edge> {
        self.slots(self.node(id))[1].iter().map(Slot::edge)
    }

    pub fn is_proven(&self) -> bool {
        matches!(self.node(ROOT).status(), Status::Won | Status::Lost)
    }

    /// Opens a claimed leaf with all its actions, of which the first `evaluated` have values.
    pub fn expand(&self, node: &Node, edges: &[Edge], evaluated: usize, room: &mut Room) {
        let slots = &self.slots.items[room.slots.clone()][..edges.len()];
        slots.iter().zip(edges).for_each(|(slot, &edge)| slot.set(edge, None));
        node.first.store(room.slots.start as u32, Relaxed);
        node.actions.store(edges.len() as u16, Relaxed);
        node.evaluated.store(evaluated as u16, Release);
        node.set_status(Status::Open);
        room.slots.start += edges.len();
    }

    /// If an open node is due to have more actions evaluated, puts up to `most` in `edges`, and returns
    /// the evaluation of the action that looked best. [`Tree::widen`] must follow.
    #[inline(always)]
    pub fn next_actions(
        &self,
        node: &Node,
        due: usize,
        most: usize,
        edges: &mut Vec<Edge>,
    ) -> Option<f32> {
        let [tried, untried, others] = self.slots(node);
        let is_due = untried.is_empty() || due > tried.len() + untried.len();
        if others.is_empty() || !is_due || node.widening.swap(true, Acquire) {
            return None;
        }
        edges.clear();
        edges.extend(self.slots(node)[2].iter().take(most).map(Slot::edge));
        Some(tried.first().or(untried.first()).map_or(-1.0, |slot| slot.edge().evaluation()))
    }

    /// Takes back those actions, evaluated.
    pub fn widen(&self, node: &Node, edges: &mut Vec<Edge>) {
        node.locked(|| {
            let [tried, untried, others] = self.slots(node);
            edges.extend(untried.iter().map(Slot::edge));
            Edge::sort(edges);
            untried
                .iter()
                .chain(others)
                .zip(&*edges)
                .for_each(|(slot, &edge)| slot.set(edge, None));
            node.evaluated.store((tried.len() + edges.len()) as u16, Release);
        });
        node.widening.store(false, Release);
    }

    /// The child of an open node to visit next. There is none if all are proven, or held by others.
    #[inline(always)]
    pub fn select(&self, parent: &Node, shooting: bool, room: &mut Room) -> Option<&Node> {
        let tuned = &self.parameters;
        let share = if shooting { tuned.arrow_exploration } else { 1.0 };
        // The usual bonus has a logarithm. Square roots are rounded alike on every machine.
        let bonus = tuned.exploration
            * share
            * tuned.spread_at(parent.estimate())
            * (parent.visits() as f32).sqrt().sqrt();
        let ([tried, untried, _], mut best) = (self.slots(parent), (f32::NEG_INFINITY, None));
        for node in tried.iter().map(|slot| self.node(slot.child())) {
            let score = node.estimate() + bonus / (node.visits() as f32 + 1.0).sqrt();
            if score > best.0 && matches!(node.status(), Status::Open | Status::Leaf) {
                best = (score, Some(node));
            }
        }
        let is_new = untried.first().is_some_and(|slot| slot.edge().value() + bonus > best.0);
        if is_new { parent.locked(|| self.adopt(parent, room)) } else { best.1 }
    }

    /// Gives the first untried action a child. The parent must be locked.
    fn adopt(&self, parent: &Node, room: &mut Room) -> Option<&Node> {
        let [tried, untried, _] = self.slots(parent);
        let (slot, id) = (untried.first()?, room.nodes.next()? as Id);
        let (edge, node) = (slot.edge(), self.node(id));
        node.edge.set(edge, None);
        node.set_estimate(edge.value());
        slot.set(edge, Some(id));
        parent.tried.store(tried.len() as u16 + 1, Release);
        Some(node)
    }

    /// Sets an open node's value to a mean of its actions' that leans towards the best of them.
    #[inline(always)]
    pub fn back_up(&self, parent: &Node, between_turns: bool) {
        let [tried, untried, others] = self.slots(parent);
        let children = || tried.iter().map(|slot| self.node(slot.child()));
        let untried = untried.first().map(|slot| slot.edge().value());
        let (mut best, mut won) = (untried.unwrap_or(f32::NEG_INFINITY), false);
        for node in children() {
            let (status, value) = (node.status(), node.estimate());
            won |= status == Status::Won;
            best = if status != Status::Lost && value > best { value } else { best };
        }
        if won || best == f32::NEG_INFINITY {
            if won || others.is_empty() {
                parent.set_status(if won == between_turns { Status::Lost } else { Status::Won });
            }
            return;
        }
        let sharpness = 1.0 / (self.parameters.tolerance * self.parameters.spread_at(best));
        let gap = |value: f32| (best - value) * sharpness;
        let weight = |value: f32| 1.0 / (1.0 + gap(value) * gap(value));
        let (mut sum, mut total) =
            untried.map_or((0.0, 0.0), |value| (weight(value) * value, weight(value)));
        for node in children() {
            let visits = if node.status() == Status::Lost { 0.0 } else { node.visits() as f32 };
            let (value, weight) = (node.estimate(), visits * weight(node.estimate()));
            (sum, total) = (sum + weight * value, total + weight);
        }
        let mut value = if total > 0.0 { sum / total } else { best };
        if between_turns {
            let own = self.parameters.evaluation_visits;
            let is_root = std::ptr::eq(parent, self.node(ROOT));
            let share = if is_root { 0.0 } else { own / (own + parent.visits() as f32) };
            value = share * (parent.edge.edge().value() + value) - value;
        }
        parent.set_estimate(value);
    }

    /// The expanded node of a position up to two turns after the root's.
    pub fn find(&self, wanted: &Position) -> Option<Id> {
        let mut frontier = vec![(ROOT, SearchState::new(self.position))];
        while let Some((id, state)) = frontier.pop() {
            if state == SearchState::new(*wanted) {
                return (self.node(id).actions.load(Relaxed) > 0).then_some(id);
            }
            let (arrows, more) = (state.position.arrows(), wanted.arrows());
            if !arrows.meets(!more) && (arrows.len() + 1..=arrows.len() + 2).contains(&more.len()) {
                let after = |child| (child, state.after(self.node(child).edge.edge().half));
                frontier.extend(self.children(id).map(after));
            }
        }
        None
    }

    /// A copy of the subtree at `root`, which stands for `position`. Nodes with fewer than
    /// `least_visits` keep their value but become leaves again.
    pub fn subtree(&self, root: Id, position: Position, least_visits: u32) -> Self {
        let (mut tree, mut pending) = (Self::new(position, self.parameters), vec![(root, ROOT)]);
        while let Some((old, new)) = pending.pop() {
            let source = self.node(old);
            let is_cut = source.visits() < least_visits && source.status() == Status::Open;
            let is_cut = is_cut && new != ROOT;
            let [tried, untried, others] = if is_cut { [&[][..]; 3] } else { self.slots(source) };
            let count = tried.len() + untried.len() + others.len();
            let (first, first_child) = (tree.slots.push(count), tree.nodes.push(tried.len()) as Id);
            let (node, copies) = (tree.node(new), &tree.slots.items[first..]);
            node.edge.set(source.edge.edge(), None);
            node.set_estimate(source.estimate());
            node.add_visits(source.visits() as i32);
            node.set_status(if is_cut { Status::Leaf } else { source.status() });
            node.first.store(first as u32, Relaxed);
            node.actions.store(count as u16, Relaxed);
            node.evaluated.store((tried.len() + untried.len()) as u16, Relaxed);
            node.tried.store(tried.len() as u16, Relaxed);
            for ((slot, copy), child) in tried.iter().zip(copies).zip(first_child..) {
                copy.set(slot.edge(), Some(child));
                pending.push((slot.child(), child));
            }
            let rest = untried.iter().chain(others).zip(&copies[tried.len()..]);
            rest.for_each(|(slot, copy)| copy.set(slot.edge(), None));
        }
        tree
    }
}
