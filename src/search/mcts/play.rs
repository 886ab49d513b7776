//! The search for one whole move.

use super::edge::sample;
use super::parameters::{
    C_PUCT_PLAY, COMMIT_AT, MOST_BYTES, SOLVER_NODES, SOLVER_SQUARES, SOLVER_TIME, VISITS_PER_LEAF,
};
use super::tree::{End, Path, ROOT, Tree};
use super::{Latency, Limits, NnCache, puct};
use crate::frozen::prove;
use crate::rules::{Move, Position, Square, State};
use crate::search::{Analysis, Variation};
use crate::solver::{Solver, is_within_reach};
use crate::support::{Budget, Cpu, Rng};
use std::time::Instant;

/// A batch gives up after so many simulations for each leaf that it wants.
const TRIES_PER_LEAF: usize = 3;
/// So that an edge can count the simulations that are in flight.
const MOST_LEAVES: usize = u16::MAX as usize / TRIES_PER_LEAF;

#[derive(Debug)]
pub struct MoveSearch {
    tree: Tree,
    limits: Limits,
    /// The squares to which it has committed. With three, it is over.
    committed: Vec<Square>,
    /// From the solver or from adjudication, once it has looked.
    solved: Option<Option<Variation>>,
    /// The simulations that wait for evaluations, with their leaves, and those that collided.
    in_flight: Vec<(Option<usize>, Path)>,
    simulations: u64,
    evaluations: u64,
    began: Instant,
    is_stopped: bool,
    rng: Rng,
    logits: Vec<f32>,
}

impl MoveSearch {
    /// Unless it must be deterministic, it starts from the subtree of the `last` search of its game.
    pub fn new(position: Position, limits: Limits, rng: Rng, last: Option<&Self>) -> Self {
        let mut tree = Tree::new(State::new(position));
        let may_reuse = !limits.is_deterministic() && limits.only.is_empty();
        if let Some(last) = last.filter(|last| may_reuse && last.limits.only.is_empty()) {
            last.tree.locate(&position).inspect(|&root| tree.copy_subtree(&last.tree, root));
        }
        let (committed, solved, in_flight, logits) = Default::default();
        let (simulations, evaluations, began, is_stopped) = (0, 0, Instant::now(), false);
        Self {
            tree,
            limits,
            committed,
            solved,
            in_flight,
            simulations,
            evaluations,
            began,
            is_stopped,
            rng,
            logits,
        }
    }

    pub fn position(&self) -> &Position {
        self.tree.node(ROOT).state.pieces()
    }

    pub fn stop(&mut self) {
        self.is_stopped = true;
    }

    /// Searches on until it needs evaluations that the cache lacks, or is over.
    pub fn advance(&mut self, cache: &mut NnCache, latency: &Latency) {
        if self.solved.is_none() {
            self.solved = Some(self.solve());
        }
        while self.finish_batch(cache) && self.committed.len() < 3 {
            let room = self.limits.batch_in_time(latency);
            let has_no_time = room == 0 || self.is_stopped;
            let progress = if has_no_time { 1.0 } else { self.progress() };
            if !self.commit(progress) {
                self.gather(cache, room);
            } else if self.committed.len() < 3 && has_no_time && self.limits.strict {
                self.committed =
                    self.limits.fallback(self.position(), &self.committed).squares().into();
            } else if self.committed.len() < 3 {
                self.simulate(&self.committed.clone(), false);
            }
        }
    }

    /// A proof that this position is won.
    fn solve(&self) -> Option<Variation> {
        let (position, limits) = (self.position(), &self.limits);
        let mv = if limits.is_deterministic() || !is_within_reach(position, SOLVER_SQUARES) {
            prove(position)?.keeping
        } else {
            let budget = Budget { nodes: SOLVER_NODES, ..limits.budget.share(SOLVER_TIME) };
            let found = Solver::new(1).solve(position, budget, &0.into(), &mut || Ok(()));
            found.ok()?.filter(|found| found.winner == position.turn())?.mv
        };
        let mv = mv.filter(|mv| limits.allows(&mv.squares()))?;
        Some(Variation { moves: vec![mv], value: 1.0, proven: true, visits: 0 })
    }

    /// Backs up the leaves in flight if the cache has them all, and otherwise asks for the others.
    fn finish_batch(&mut self, cache: &mut NnCache) -> bool {
        let leaves =
            self.in_flight.iter().filter_map(|(id, _)| Some(&self.tree.node((*id)?).state));
        let unknown: Vec<_> = leaves.filter(|state| !cache.knows(state)).collect();
        if !unknown.is_empty() {
            self.evaluations +=
                unknown.into_iter().filter(|state| cache.want(state)).count() as u64;
            return false;
        }
        for (id, path) in std::mem::take(&mut self.in_flight) {
            match id {
                Some(id) => self.expand(id, &path, cache),
                None => self.tree.cancel(&path),
            }
        }
        true
    }

    fn expand(&mut self, id: usize, path: &Path, cache: &NnCache) {
        let state = self.tree.node(id).state;
        let value = cache.get(&state, false, &mut self.logits).unwrap_or(0.0);
        let is_restricted = !self.limits.only.is_empty() && state.position() == *self.position();
        let is_allowed = |&(square, _): &(Square, f32)| {
            !is_restricted || self.limits.allows(&[state.phase().chosen(), vec![square]].concat())
        };
        let logits = state.legal().into_iter().zip(self.logits.iter().copied());
        self.tree.expand(id, logits.filter(is_allowed), value);
        self.tree.normalised(id);
        self.tree.back_up(path, state.turn(), value);
    }

    /// The fraction of the budget that is spent, or 1 if there is nothing more to find.
    fn progress(&self) -> f32 {
        let Limits { simulations, budget, lines, .. } = self.limits;
        let is_proven = match lines {
            1 => self.tree.node(ROOT).winner.is_some() || matches!(self.solved, Some(Some(_))),
            _ => self.tree.node(ROOT).winner.is_some() && self.unproven_lines().is_empty(),
        };
        if is_proven || self.tree.bytes() > MOST_BYTES {
            return 1.0;
        }
        let time = budget.deadline.map_or(0.0, |end| {
            self.began.elapsed().as_secs_f32() / (end - self.began).as_secs_f32()
        });
        let spent = |count: u64, most: u64| (count as f64 / most.max(1) as f64) as f32;
        let simulated = simulations.map_or(0.0, |most| spent(self.simulations, most));
        time.max(simulated).max(spent(self.evaluations, budget.nodes))
    }

    /// Commits to the squares that are due. Returns whether the search is over, or needs the node
    /// after those squares to be evaluated before it can commit to the next.
    fn commit(&mut self, progress: f32) -> bool {
        if let (Some(Some(line)), 1.0..) = (&self.solved, progress) {
            self.committed = line.moves[0].squares().into();
        }
        let is_refuted = |depth: usize| {
            let node = self.tree.find(&self.committed[..=depth]).map(|id| self.tree.node(id));
            let loser = Some(!self.position().turn());
            node.is_some_and(|node| node.winner == loser) && self.tree.node(ROOT).winner != loser
        };
        let count = self.committed.len();
        if let Some(depth) = (0..count).find(|&depth| count < 3 && is_refuted(depth)) {
            self.committed.truncate(depth);
        }
        while let Some(&due) = COMMIT_AT.get(self.committed.len()) {
            if progress < if self.limits.lines > 1 { 1.0 } else { due } {
                return false;
            }
            match self.expanded(&self.committed) {
                Some(id) => self.choose(id),
                None => break,
            }
        }
        true
    }

    fn expanded(&self, actions: &[Square]) -> Option<usize> {
        self.tree.find(actions).filter(|&id| self.tree.node(id).is_expanded())
    }

    /// Each action's fraction of a node's visits, or without any its prior.
    fn policy(&self, id: usize) -> impl Iterator<Item = (Square, f32)> {
        let visits = self.tree.visits(id);
        self.tree.edges(id).iter().map(move |edge| {
            (edge.square, if visits == 0 { edge.prior } else { edge.visits as f32 / visits as f32 })
        })
    }

    fn choose(&mut self, id: usize) {
        let is_drawn = self.limits.temperature > 0.0 && self.tree.node(id).winner.is_none();
        let square = self.tree.best_edge(id).filter(|_| !is_drawn).map(|edge| edge.square);
        let square = square.unwrap_or_else(|| {
            let policy: Vec<_> = self.policy(id).collect();
            let logits = policy.iter().map(|&(_, probability)| libm::logf(probability));
            policy[sample(logits, self.limits.temperature, &mut self.rng)].0
        });
        self.committed.push(square);
    }

    /// The moves that each get a part of the search to themselves.
    fn unproven_lines(&self) -> Vec<Move> {
        let mut moves = self.tree.candidates(self.limits.lines);
        moves.retain(|mv| {
            self.tree.find(&mv.squares()).is_none_or(|id| self.tree.node(id).winner.is_none())
        });
        moves
    }

    /// Runs the simulations for one batch of at most `room` leaves.
    fn gather(&mut self, cache: &NnCache, room: usize) {
        let Limits { simulations, budget, leaves, lines, .. } = self.limits;
        let visits = self.tree.find(&self.committed).map_or(0, |id| self.tree.visits(id)) as u64;
        let size = (1 + visits.max(self.simulations) / VISITS_PER_LEAF)
            .min(budget.nodes.saturating_sub(self.evaluations))
            .min(simulations.unwrap_or(u64::MAX).saturating_sub(self.simulations));
        let size = (size as usize).min(leaves).min(room).clamp(1, MOST_LEAVES);
        let apart = if lines > 1 { self.unproven_lines() } else { Vec::new() };
        let (committed, mut gathered) = (self.committed.clone(), 0);
        for _ in 0..TRIES_PER_LEAF * size {
            let leaf = match apart.get(self.rng.below(apart.len() as u32 + 1) as usize) {
                Some(mv) => self.simulate(&mv.squares(), true),
                None => self.simulate(&committed, false),
            };
            // A cache hit takes no place in the batch, unless the move must not depend on the cache.
            let is_hit = |&id: &usize| cache.knows(&self.tree.node(id).state);
            if let Some(id) = leaf.filter(|id| !self.limits.is_deterministic() && is_hit(id)) {
                let (_, path) = self.in_flight.pop().expect("it has just been added");
                self.expand(id, &path, cache);
            } else {
                gathered += usize::from(leaf.is_some());
            }
            let is_over = lines == 1 && self.tree.node(ROOT).winner.is_some();
            if is_over || gathered == size || simulations.is_some_and(|n| self.simulations >= n) {
                break;
            }
        }
    }

    /// Returns the leaf, if it ends at a new one. If `forced` is a line `apart`, the nodes above its
    /// end are not told what is found.
    fn simulate(&mut self, forced: &[Square], apart: bool) -> Option<usize> {
        let mut path = Path::default();
        path.uncounted = if apart { forced.len() } else { 0 };
        let select = |edges: &[_], value| puct::select(edges, value, C_PUCT_PLAY);
        let end = self.tree.descend(Cpu::current(), forced, &mut path, select);
        self.simulations += u64::from(!matches!(end, End::Collision));
        let leaf = if let End::Leaf(id) = end { Some(id) } else { None };
        if let End::Proven(id) = end {
            self.tree.node(id).winner.inspect(|&winner| self.tree.back_up(&path, winner, 1.0));
            self.tree.back_up_proof(&path);
        } else {
            self.in_flight.push((leaf, path));
        }
        leaf
    }

    /// Its move comes first if it was asked for one line, and otherwise the best of `count`.
    pub fn analysis(&self, count: usize) -> Analysis {
        let solved = self.solved.clone().flatten();
        let own = match self.committed[..] {
            [origin, destination, arrow] => Some(Move { origin, destination, arrow }),
            _ => self
                .tree
                .find(&self.committed)
                .and_then(|id| Some(self.tree.best_move(id, &self.committed)?.0)),
        };
        let first = solved.as_ref().map(|line| line.moves[0]).or(own);
        let others =
            if count > 1 || first.is_none() { self.tree.candidates(count) } else { vec![] };
        let moves = first.into_iter().chain(others.into_iter().filter(|&mv| Some(mv) != first));
        let mut lines: Vec<_> = moves.take(count).map(|mv| self.tree.variation(mv)).collect();
        if let (Some(solved), Some(first)) = (solved, lines.first_mut()) {
            *first = Variation { visits: first.visits, ..solved };
        }
        // A reused subtree and cache hits give visits that took no evaluation.
        let visits = self.simulations.max(lines.iter().map(|line| line.visits).sum());
        let visits = visits.max(self.evaluations).max(1);
        lines.iter_mut().for_each(|line| line.visits = line.visits * self.evaluations / visits);
        if self.limits.lines > 1 {
            lines.sort_by(|a, b| b.merit().total_cmp(&a.merit()));
        }
        Analysis { lines, nodes: self.evaluations }
    }

    /// For each square of its move, the probability of each action there.
    pub fn policies(&self) -> Vec<Vec<(Square, f32)>> {
        let at = |depth| match self.expanded(&self.committed[..depth]) {
            Some(id) => self.policy(id).collect(),
            None => vec![(self.committed[depth], 1.0)],
        };
        (0..self.committed.len()).map(at).collect()
    }
}
