//! A network's search for one move.
//!
//! Late in its budget it settles on an amazon, and then on a destination, so that the arrow gets a
//! search of its own.

use super::Evaluations;
use super::edge::best;
use super::gumbel;
use super::pace::Pace;
use super::tree::{End, ROOT, Trail, Tree};
use crate::eval::Evaluator;
use crate::frozen::{Classic, prove};
use crate::rules::{Move, Position, Square};
use crate::search::{Analysis, Variation};
use crate::solver::{Solver, is_within_reach};
use crate::support::{Budget, Rng};
use std::time::Instant;

/// The shares of the budget after which it settles on each square of its move.
const SETTLING: [f32; 3] = [0.9, 0.95, 1.0];
/// A search ends when its tree is this large.
const MOST_BYTES: usize = 256 << 20;
/// The solver gets a tenth of the time and at most this many nodes, where shared regions have at
/// most so many empty squares.
const SOLVER_NODES: u64 = 200_000;
const SOLVER_SQUARES: f32 = 14.0;

#[derive(Clone, Debug)]
pub struct Effort {
    /// Walks from the root. With 0 it follows the logits. A search that has no other limit does not
    /// use the solver, and finds the same move whatever evaluations are already known.
    pub simulations: Option<u64>,
    /// Its nodes are the rows that the network evaluates.
    pub budget: Budget,
    /// Whether the deadline holds even if the network has not chosen a whole move by then. The
    /// evaluation `classic` then chooses the rest.
    pub strict: bool,
    /// The most leaves that are out at once.
    pub leaves: usize,
    pub lines: usize,
    /// Legal moves. If there are any, no other is considered.
    pub only: Vec<Move>,
    /// Above 0, each square is drawn with its chance to the power of this one's inverse.
    pub temperature: f32,
}

impl Effort {
    pub fn repeats(&self) -> bool {
        self.simulations.is_some()
            && self.budget.deadline.is_none()
            && self.budget.nodes == u64::MAX
    }
}

#[derive(Debug)]
pub(super) struct Turn {
    pub tree: Tree,
    pub effort: Effort,
    /// The squares on which it has settled. With three, it is over.
    settled: Vec<Square>,
    /// From the solver or from adjudication, once it has looked.
    solved: Option<Option<Variation>>,
    /// The walks that wait for evaluations, with their leaves, and those that ran into them.
    out: Vec<(Option<usize>, Trail)>,
    simulations: u64,
    rows: u64,
    began: Instant,
    is_stopped: bool,
    rng: Rng,
    logits: Vec<f32>,
}

impl Turn {
    pub fn new(tree: Tree, effort: Effort, rng: Rng) -> Self {
        let (settled, solved, out, logits) = Default::default();
        let (simulations, rows, began, is_stopped) = (0, 0, Instant::now(), false);
        Self {
            tree,
            effort,
            settled,
            solved,
            out,
            simulations,
            rows,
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

    /// Searches on until it needs evaluations that are not known, or is over.
    pub fn advance(&mut self, evaluations: &mut Evaluations, pace: &Pace) {
        if self.solved.is_none() {
            self.solved = Some(self.solve());
        }
        while self.take_in(evaluations) && self.settled.len() < 3 {
            let left =
                |end: Instant| pace.rows_within(end.saturating_duration_since(Instant::now()));
            let room = self.effort.budget.deadline.map_or(usize::MAX, left);
            let has_no_time = room == 0 || self.is_stopped;
            let progress = if has_no_time { 1.0 } else { self.progress() };
            if !self.settle(progress) {
                self.gather(evaluations, room);
            } else if self.settled.len() < 3 && has_no_time && self.effort.strict {
                self.settled = self.fallback().squares().into();
            } else if self.settled.len() < 3 {
                self.walk(&self.settled.clone(), false);
            }
        }
    }

    /// A proof that this position is won.
    fn solve(&self) -> Option<Variation> {
        let (position, effort) = (self.position(), &self.effort);
        let mv = if effort.simulations == Some(0) {
            None
        } else if effort.repeats() || !is_within_reach(position, SOLVER_SQUARES) {
            prove(position)?.keeping
        } else {
            let budget = Budget { nodes: SOLVER_NODES, ..effort.budget.share(0.1) };
            let found = Solver::new(1).solve(
                position,
                Classic::shared(),
                budget,
                &0.into(),
                &mut || Ok(()),
            );
            found.ok()?.filter(|found| found.winner == position.turn())?.mv
        };
        let mv = mv.filter(|mv| effort.only.is_empty() || effort.only.contains(mv))?;
        Some(Variation { moves: vec![mv], value: 1.0, proven: true, visits: 0 })
    }

    /// Backs up the leaves that are out, if all are known, and else asks for the others.
    fn take_in(&mut self, evaluations: &mut Evaluations) -> bool {
        let leaves = || self.out.iter().filter_map(|(id, _)| Some(&self.tree.node((*id)?).state));
        let unknown: Vec<_> = leaves().filter(|state| !evaluations.knows(state)).collect();
        if !unknown.is_empty() {
            self.rows += unknown.into_iter().filter(|state| evaluations.want(state)).count() as u64;
            return false;
        }
        for (id, trail) in std::mem::take(&mut self.out) {
            match id {
                Some(id) => self.back_up(id, &trail, evaluations),
                None => self.tree.cancel(&trail),
            }
        }
        true
    }

    fn back_up(&mut self, id: usize, trail: &Trail, evaluations: &Evaluations) {
        // With neither search nor chance, the move should be the one with the highest logit.
        let highest = self.effort.simulations == Some(0) && self.effort.temperature == 0.0;
        let value = evaluations.get(&self.tree.node(id).state, highest, &mut self.logits);
        self.tree.evaluate(id, trail, &self.logits, value.unwrap_or(0.0), &self.effort.only);
    }

    /// The share of the budget that is spent, or 1 if there is nothing more to find.
    fn progress(&self) -> f32 {
        let Effort { simulations, budget, lines, .. } = self.effort;
        let is_proven = match lines {
            1 => self.tree.node(ROOT).winner.is_some() || matches!(self.solved, Some(Some(_))),
            _ => self.tree.node(ROOT).winner.is_some() && self.open_lines().is_empty(),
        };
        if is_proven || simulations == Some(0) || self.tree.bytes() > MOST_BYTES {
            return 1.0;
        }
        let time = budget.deadline.map_or(0.0, |end| {
            self.began.elapsed().as_secs_f32() / (end - self.began).as_secs_f32()
        });
        let walks = simulations.map_or(0.0, |most| (self.simulations as f64 / most as f64) as f32);
        time.max(walks).max((self.rows as f64 / budget.nodes.max(1) as f64) as f32)
    }

    /// Settles on the squares that are due. Returns whether the search is over, or needs the node
    /// after those squares to be evaluated before it can settle on the next.
    fn settle(&mut self, progress: f32) -> bool {
        if let (Some(Some(line)), 1.0..) = (&self.solved, progress) {
            self.settled = line.moves[0].squares().into();
        }
        let is_refuted = |depth: usize| {
            let node = self.tree.find(&self.settled[..=depth]).map(|id| self.tree.node(id));
            let loser = Some(!self.position().turn());
            node.is_some_and(|node| node.winner == loser) && self.tree.node(ROOT).winner != loser
        };
        let has_other_moves = self.effort.simulations != Some(0) && self.settled.len() < 3;
        if let Some(depth) = (0..self.settled.len()).find(|&d| has_other_moves && is_refuted(d)) {
            self.settled.truncate(depth);
        }
        while let Some(&share) = SETTLING.get(self.settled.len()) {
            if progress < if self.effort.lines > 1 { 1.0 } else { share } {
                return false;
            }
            match self.tree.find(&self.settled).filter(|&id| self.tree.node(id).is_open()) {
                Some(id) => self.choose(id),
                None => break,
            }
        }
        true
    }

    /// The chance of each action of a node: its share of the visits, or without any its prior.
    fn policy(&self, id: usize) -> impl Iterator<Item = (Square, f32)> {
        let visits = if self.effort.simulations == Some(0) { 0 } else { self.tree.visits(id) };
        self.tree.edges(id).map(move |(edge, _)| {
            (edge.square, if visits == 0 { edge.prior } else { edge.visits as f32 / visits as f32 })
        })
    }

    fn choose(&mut self, id: usize) {
        let (policy, temperature): (Vec<_>, _) =
            (self.policy(id).collect(), self.effort.temperature);
        let is_open = self.tree.node(id).winner.is_none();
        let square = match self.tree.favourite(id) {
            Some(edge) if self.effort.simulations != Some(0) && !(is_open && temperature > 0.0) => {
                edge.square
            }
            _ => {
                let drawn = |&(_, chance): &(_, f32)| {
                    libm::logf(chance) + temperature * gumbel::noise(&mut self.rng)
                };
                policy[best(policy.iter().map(drawn))].0
            }
        };
        self.settled.push(square);
    }

    /// The best by `classic` of the moves that begin with the squares that are settled.
    fn fallback(&self) -> Move {
        let only = &self.effort.only;
        let rated = Classic::shared().session(self.position()).rate_moves(self.position());
        let open = rated.into_iter().filter(|(mv, _)| {
            mv.squares().starts_with(&self.settled) && (only.is_empty() || only.contains(mv))
        });
        open.max_by(|a, b| a.1.total_cmp(&b.1)).expect("a settled square begins a move").0
    }

    /// The moves that get a share of the search to themselves.
    fn open_lines(&self) -> Vec<Move> {
        let mut moves = self.tree.candidates(self.effort.lines);
        moves.retain(|mv| {
            self.tree.find(&mv.squares()).is_none_or(|id| self.tree.node(id).winner.is_none())
        });
        moves
    }

    /// Walks for one batch of at most `room` rows. The larger the tree, the more it can have out
    /// without going blind.
    fn gather(&mut self, evaluations: &Evaluations, room: usize) {
        let Effort { simulations, budget, leaves, lines, .. } = self.effort;
        let known = self.tree.find(&self.settled).map_or(0, |id| self.tree.visits(id)) as u64;
        let walks = simulations.unwrap_or(u64::MAX).saturating_sub(self.simulations);
        let size =
            (1 + known.max(self.simulations) / 8).min(budget.nodes.saturating_sub(self.rows));
        let size = (size.min(walks) as usize).min(leaves).min(room).max(1);
        let apart = if lines > 1 { self.open_lines() } else { Vec::new() };
        let (settled, mut gathered) = (self.settled.clone(), 0);
        for _ in 0..3 * size {
            let line = apart.get(self.rng.below(apart.len() as u32 + 1) as usize);
            let leaf = match line {
                Some(mv) => self.walk(&mv.squares(), true),
                None => self.walk(&settled, false),
            };
            // Unless it has to repeat, a leaf that is known takes no place in the batch.
            let is_known = |&id: &usize| evaluations.knows(&self.tree.node(id).state);
            if let Some(id) = leaf.filter(|id| !self.effort.repeats() && is_known(id)) {
                let (_, trail) = self.out.pop().expect("it has just been added");
                self.back_up(id, &trail, evaluations);
            } else {
                gathered += usize::from(leaf.is_some());
            }
            let is_over = lines == 1 && self.tree.node(ROOT).winner.is_some();
            if is_over || gathered == size || simulations.is_some_and(|n| self.simulations >= n) {
                break;
            }
        }
    }

    /// Returns the leaf, if it ends at a new one.
    fn walk(&mut self, forced: &[Square], apart: bool) -> Option<usize> {
        let (end, trail) = self.tree.walk(forced, apart);
        self.simulations += u64::from(!matches!(end, End::Collision));
        let leaf = if let End::Leaf(id) = end { Some(id) } else { None };
        self.out.extend((!matches!(end, End::Proven)).then_some((leaf, trail)));
        leaf
    }

    /// Its move comes first if it was asked for one line, and otherwise the best of `count`.
    pub fn analysis(&self, count: usize) -> Analysis {
        let solved = self.solved.clone().flatten();
        let own = match self.settled[..] {
            [origin, destination, arrow] => Some(Move { origin, destination, arrow }),
            _ => self
                .tree
                .find(&self.settled)
                .and_then(|id| Some(self.tree.best_move(id, &self.settled)?.0)),
        };
        let first = solved.as_ref().map(|line| line.moves[0]).or(own);
        let others = self.tree.candidates(count).into_iter().filter(|&mv| Some(mv) != first);
        let mut lines: Vec<_> =
            first.into_iter().chain(others).take(count).map(|mv| self.tree.variation(mv)).collect();
        if let (Some(solved), Some(first)) = (solved, lines.first_mut()) {
            *first = Variation { visits: first.visits, ..solved };
        }
        // A tree that was kept, and evaluations that were known, give visits that took no row.
        let visits =
            self.simulations.max(lines.iter().map(|line| line.visits).sum()).max(self.rows);
        lines.iter_mut().for_each(|line| line.visits = line.visits * self.rows / visits.max(1));
        if self.effort.lines > 1 {
            lines.sort_by(|a, b| b.merit().total_cmp(&a.merit()));
        }
        Analysis { lines, nodes: self.rows }
    }

    /// For each square of its move, the chance of each action there.
    pub fn policies(&self) -> Vec<Vec<(Square, f32)>> {
        let at = |depth| {
            let node =
                self.tree.find(&self.settled[..depth]).filter(|&id| self.tree.node(id).is_open());
            node.map_or(vec![(self.settled[depth], 1.0)], |id| self.policy(id).collect())
        };
        (0..self.settled.len()).map(at).collect()
    }
}
