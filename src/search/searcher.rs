//! The engine's threads and tables, and the work that they can do on a tree.

use super::history::HistoryTables;
use super::tree::{ROOT, Tree};
use super::worker::{Round, Worker};
use super::{Parameters, Variation};
use crate::eval::Evaluator;
use crate::rules::{Move, Position};
use crate::solver::{Solver, is_within_reach};
use crate::support::{Budget, Interrupted, Rng, Watch, Workers};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

/// Nodes for each thread between two looks at the memory and at Ctrl-C: a few milliseconds.
pub(super) const NODES_PER_ROUND: u64 = 30_000;
/// The solver's first attempt in a long search. Each later one is twice as long.
const FIRST_ATTEMPT: u64 = 100_000;

#[derive(Clone, Debug)]
pub struct Settings {
    pub evaluator: Arc<dyn Evaluator>,
    pub threads: usize,
    /// Without it, nothing is proven before the end of the game.
    pub solver: bool,
    pub parameters: Parameters,
    /// Trees of this size in all drop their least visited branches, which briefly needs half as
    /// much again.
    pub most_tree_bytes: usize,
}

impl Settings {
    pub fn new(evaluator: Arc<dyn Evaluator>) -> Self {
        let (parameters, most_tree_bytes) = (Parameters::TUNED, 256 << 20);
        Self { evaluator, threads: 1, solver: true, parameters, most_tree_bytes }
    }
}

/// For the positions of one game.
#[derive(Debug)]
pub(super) struct Searcher {
    pub settings: Settings,
    /// Those of the present search.
    pub nodes: u64,
    workers: Workers,
    /// For each thread.
    tables: Vec<HistoryTables>,
    solver: Solver,
    rng: Rng,
}

impl Searcher {
    pub fn new(settings: Settings, like: &Position, rng: Rng) -> Self {
        let tables = |_| HistoryTables::new(like.geometry(), settings.parameters);
        let (workers, tables) =
            (Workers::new(settings.threads), (0..settings.threads).map(tables).collect());
        Self { solver: Solver::new(settings.threads), settings, nodes: 0, workers, tables, rng }
    }

    pub fn bytes(&self) -> usize {
        self.tables.iter().map(HistoryTables::bytes).sum::<usize>() + self.solver.bytes()
    }

    /// Before each search.
    pub fn begin(&mut self) {
        self.nodes = 0;
        self.tables.iter_mut().for_each(HistoryTables::age);
    }

    /// One round on one of so many `trees`, whose root may have `only` some moves.
    pub fn grow(&mut self, tree: &mut Tree, only: &[Move], budget: Budget, trees: usize) {
        let (most_bytes, mut least_visits) = (self.settings.most_tree_bytes / trees, 4);
        if tree.bytes() > most_bytes {
            while tree.bytes() > most_bytes / 2 && least_visits < 1 << 30 {
                *tree = tree.subtree(ROOT, tree.position, least_visits);
                least_visits *= 2;
            }
        }
        let pause = self.nodes + NODES_PER_ROUND * self.workers.size() as u64;
        let budget = Budget { nodes: budget.nodes.min(pause), ..budget };
        let Settings { evaluator, solver: adjudicates, .. } = &self.settings;
        loop {
            let left = budget.nodes.saturating_sub(self.nodes) as usize;
            // A search by time may be short, and then room for a whole round would cost much of it.
            let unsure = budget.deadline.map(|_| (self.nodes as usize / 2).max(2000));
            tree.reserve(left.min(unsure.unwrap_or(left)), self.workers.size());
            let nodes = AtomicU64::new(self.nodes);
            let round = Round { tree, budget, nodes: &nodes, adjudicates: *adjudicates, only };
            let jobs = self.tables.iter_mut().map(|tables| (tables, self.rng.seed()));
            self.workers.share(jobs, |(tables, seed)| {
                Worker::new(&round, evaluator.session(&round.tree.position), tables, seed).work();
            });
            self.nodes = nodes.into_inner();
            if tree.is_proven() || budget.is_spent(self.nodes) && tree.has_move() {
                return;
            }
        }
    }

    pub fn may_solve(&self, position: &Position, most_squares: f32) -> bool {
        self.settings.solver && is_within_reach(position, most_squares)
    }

    /// A proven line, if the budget suffices.
    pub fn solve(
        &mut self,
        position: &Position,
        budget: Budget,
        watch: Watch,
    ) -> Result<Option<Variation>, Interrupted> {
        let spent = AtomicU64::new(0);
        let found = self.solver.solve(position, budget, &spent, watch);
        let visits = spent.into_inner();
        self.nodes += visits;
        Ok(found?.map(|solution| {
            let value = position.turn().sign(solution.winner).into();
            Variation { moves: Vec::from_iter(solution.mv), value, proven: true, visits }
        }))
    }
}

/// The solver's attempts on the position of a search. They alternate with the tree's rounds, so a
/// search has lines at once however long its proof takes. The solver's table keeps its progress.
pub(super) struct Attempts {
    /// The search's nodes at which the next is due.
    due: u64,
    effort: u64,
}

impl Attempts {
    pub fn new(searcher: &Searcher, position: &Position, budget: Budget) -> Self {
        const MOST_DOUBLINGS: u32 = 9;
        let Parameters { solver_squares, solver_share, .. } = searcher.settings.parameters;
        let doublings = (budget.size() >> 14).max(1).ilog2().min(MOST_DOUBLINGS);
        let due = match searcher.may_solve(position, solver_squares + doublings as f32) {
            // A short search saves its tree if the solver succeeds.
            true => u64::from(budget.share(solver_share).size() > FIRST_ATTEMPT),
            false => u64::MAX,
        };
        Self { due, effort: FIRST_ATTEMPT }
    }

    /// A proven line, if an attempt is due and succeeds.
    pub fn next(
        &mut self,
        searcher: &mut Searcher,
        position: &Position,
        budget: Budget,
        watch: Watch,
    ) -> Result<Option<Variation>, Interrupted> {
        if searcher.nodes < self.due {
            return Ok(None);
        }
        let share = searcher.settings.parameters.solver_share;
        let left = Budget { nodes: budget.nodes.saturating_sub(searcher.nodes), ..budget };
        let left = left.share(share);
        let allowed = Budget { nodes: left.nodes.min(self.effort), ..left };
        let found = searcher.solve(position, allowed, watch)?;
        let pause = self.effort as f32 * (1.0 - share) / share;
        (self.due, self.effort) = (searcher.nodes + pause as u64, self.effort.saturating_mul(2));
        Ok(found)
    }
}
