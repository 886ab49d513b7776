//! One thread of the engine.

use super::history::{HistoryTables, Ply};
use super::node::{Edge, Node, Status};
use super::tree::{ROOT, Room, Tree};
use crate::eval::{HalfMove, SearchState, Session};
use crate::frozen::prove;
use crate::rules::Move;
use crate::support::{Budget, Rng};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The actions that are evaluated at a time.
pub(super) const ACTIONS_AT_ONCE: usize = 8;
/// Added at random to each evaluation, out of [`Edge::SCALE`]. Enough for the seed to choose
/// among equal moves, and too little to cost strength.
const JITTER: u32 = 16;
/// A thread counts so many nodes before it tells the others, and looks at the clock.
const NODES_PER_REPORT: u64 = 128;

/// What the threads have in common for one round.
pub(super) struct Round<'a> {
    pub tree: &'a Tree,
    pub budget: Budget,
    pub nodes: &'a AtomicU64,
    /// Whether positions are adjudicated before the end of the game.
    pub adjudicates: bool,
    /// If there are any, the root has no other moves.
    pub only: &'a [Move],
}

pub(super) struct Worker<'a> {
    round: &'a Round<'a>,
    session: Box<dyn Session + 'a>,
    tables: &'a mut HistoryTables,
    rng: Rng,
    room: Room,
    /// Its nodes since its last report, and how many are to come before the next.
    nodes: u64,
    quota: u64,
    edges: Vec<Edge>,
    actions: Vec<HalfMove>,
    values: Vec<f32>,
}

impl<'a> Worker<'a> {
    pub fn new(
        round: &'a Round<'a>,
        session: Box<dyn Session + 'a>,
        tables: &'a mut HistoryTables,
        seed: u64,
    ) -> Self {
        let (rng, (room, nodes, quota, edges, actions, values)) =
            (Rng::new(seed, 0), Default::default());
        Self { round, session, tables, rng, room, nodes, quota, edges, actions, values }
    }

    /// Until the root is proven, or the budget or the tree's room is spent. Whatever the budget, it
    /// goes on until it knows a whole move that is not refuted.
    pub fn work(mut self) {
        let tree = self.round.tree;
        let root = SearchState::new(tree.position);
        while !tree.is_proven() && tree.make_room(&mut self.room) {
            if self.is_spent() && tree.has_move() {
                break;
            }
            if self.visit(tree.node(ROOT), &root, 0).is_none() {
                std::thread::yield_now();
            }
        }
        self.round.nodes.fetch_add(self.nodes, Relaxed);
    }

    #[inline(always)]
    fn is_spent(&mut self) -> bool {
        if self.nodes >= self.quota {
            let (Round { budget, nodes, .. }, own) = (self.round, std::mem::take(&mut self.nodes));
            let all = nodes.fetch_add(own, Relaxed) + own;
            self.quota = if budget.is_spent(all) { 0 } else { budget.nodes - all };
            self.quota = self.quota.min(NODES_PER_REPORT);
        }
        self.quota == 0
    }

    /// Searches below a node, and returns the leaves that it expanded. It fails if other threads hold
    /// all that it could do.
    fn visit(&mut self, node: &Node, state: &SearchState, depth: usize) -> Option<u32> {
        let (tree, before) = (self.round.tree, node.visits());
        let expanded = match node.status() {
            Status::Leaf if node.claim() => {
                node.add_visits(1);
                self.expand(node, state, depth);
                Some(1)
            }
            Status::Open if self.widen(node, state, depth) => Some(0),
            Status::Open => self.visit_child(node, state, depth),
            _ => return None,
        };
        if node.status() == Status::Open {
            tree.back_up(node, state.path.is_none());
        }
        if depth > 0 && node.status() == Status::Open {
            self.tables.update(Ply::before(state), node, before);
        }
        expanded
    }

    /// A child with many visits gets several more in a row, since one would hardly change its value.
    /// So the top of the tree, which all threads share, is seldom read or written.
    #[inline(always)]
    fn visit_child(&mut self, node: &Node, state: &SearchState, depth: usize) -> Option<u32> {
        let tree = self.round.tree;
        let child = tree.select(node, state.path.is_some(), &mut self.room)?;
        let next = state.after(child.edge.edge().half);
        let wanted = (child.visits() as f32 * self.tables.parameters.burst) as u32;
        // This virtual visit steers other threads elsewhere.
        node.add_visits(1);
        let mut expanded = self.visit(child, &next, depth + 1);
        while let Some(done) = expanded.filter(|&done| done < wanted)
            && !self.is_spent()
            && tree.make_room(&mut self.room)
            && let Some(more) = self.visit(child, &next, depth + 1)
        {
            expanded = Some(done + more);
        }
        node.add_visits(expanded.unwrap_or(0) as i32 - 1);
        expanded
    }

    /// Evaluates more of a node's actions, if that is due.
    #[inline(always)]
    fn widen(&mut self, node: &Node, state: &SearchState, depth: usize) -> bool {
        let due = self.tables.parameters.actions_due(state.path.is_some(), node.visits());
        let (tree, due) = (self.round.tree, if depth == 0 { usize::MAX } else { due });
        let Some(best) = tree.next_actions(node, due, ACTIONS_AT_ONCE, &mut self.edges) else {
            return false;
        };
        self.evaluate(state, self.edges.len(), best);
        tree.widen(node, &mut self.edges);
        true
    }

    fn expand(&mut self, node: &Node, state: &SearchState, depth: usize) {
        let SearchState { position, path } = state;
        if path.is_none() && depth > 0 {
            let winner = match self.round.adjudicates {
                true => prove(position).map(|proof| proof.winner),
                false => position.winner(),
            };
            if let Some(winner) = winner {
                self.nodes += 1;
                let chooser_wins = winner != position.turn();
                return node.set_status(if chooser_wins { Status::Won } else { Status::Lost });
            }
        }
        self.list_actions(state, depth);
        let all = depth == 0 || path.is_none() && self.session.needs_every_path();
        let due = self.tables.parameters.actions_due(path.is_some(), 1);
        let most = if all { usize::MAX } else { due.next_multiple_of(ACTIONS_AT_ONCE) };
        let count = self.edges.len().min(most);
        if count < self.edges.len() {
            self.order_actions(state);
        }
        self.evaluate(state, count, -1.0);
        Edge::sort(&mut self.edges[..count]);
        self.round.tree.expand(node, &self.edges, count, &mut self.room);
    }

    fn list_actions(&mut self, state: &SearchState, depth: usize) {
        let only = self.round.only;
        self.actions.clear();
        state.each_action(|half| self.actions.push(half));
        if depth < 2 && !only.is_empty() {
            self.actions.retain(|&[from, to]| match state.path {
                Some([origin, _]) => only.contains(&[origin, from, to].into()),
                None => only.iter().any(|mv| [mv.origin, mv.destination] == [from, to]),
            });
        }
        self.edges.clear();
        self.edges.extend(self.actions.iter().map(|&half| Edge { half, raw: 0, score: 0 }));
    }

    /// The likeliest first: by their history, and by the evaluator's priors if it has any.
    fn order_actions(&mut self, state: &SearchState) {
        let (ply, guided) =
            (Ply::at(state), self.session.priors(state, &self.actions, &mut self.values));
        for (index, edge) in self.edges.iter_mut().enumerate() {
            let history = self.tables.history(ply, edge.half);
            let score = if guided { 0.5 * (history + self.values[index]) } else { history };
            edge.score = (score * Edge::SCALE) as i16;
        }
        Edge::sort(&mut self.edges);
    }

    /// The first `count` edges. If others were evaluated before, `best` is the best of those.
    fn evaluate(&mut self, state: &SearchState, count: usize, best: f32) {
        let (edges, ply) = (&mut self.edges[..count], Ply::at(state));
        self.nodes += count as u64;
        self.actions.clear();
        self.actions.extend(edges.iter().map(|edge| edge.half));
        self.session.evaluate_actions(state, &self.actions, &mut self.values);
        let best = self.values.iter().copied().fold(best, f32::max);
        for (edge, &value) in edges.iter_mut().zip(&self.values) {
            let corrected = self.tables.correct(ply, edge.half, value, best);
            edge.raw = (value * Edge::SCALE) as i16;
            edge.score = (corrected * Edge::SCALE) as i16 + self.rng.below(JITTER) as i16;
        }
    }
}
