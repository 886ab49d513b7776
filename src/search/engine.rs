//! The engine: threads that grow a tree, within a budget of nodes, time and memory.

use super::Variation;
use super::hints::Hints;
use super::lines::Lines;
use super::tree::{ROOT, Tree};
use super::worker::Worker;
use crate::eval::Evaluator;
use crate::regions::{Owner, regions};
use crate::rules::{Position, Square};
use crate::solver::Solver;
use crate::support::{Budget, Interrupted, Rng, Watch, Workers};
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex};

/// The solver gets a third of the budget if shared regions have few enough empty squares: about
/// one more each time that the budget doubles, within these limits.
const SOLVABLE_SQUARES: [u32; 2] = [11, 20];
/// The same for several lines, where a proof is worth more than the depth that it costs.
pub(super) const PROVABLE_SQUARES: u32 = 24;

/// Trees of this size in all drop their least visited branches, which briefly needs half as much again.
const MOST_TREE_BYTES: usize = 256 << 20;

/// Nodes for each thread between two looks at the memory and at Ctrl-C: a few milliseconds.
pub(super) const NODES_PER_ROUND: u64 = 30_000;

/// What a search has found.
#[derive(Clone, Debug, Default)]
pub struct Analysis {
    /// The best first. A finished search has none only if the game is over.
    pub lines: Vec<Variation>,
    /// The positions that it evaluated.
    pub nodes: u64,
}

#[derive(Debug)]
pub struct Engine {
    pub(super) evaluator: Arc<dyn Evaluator>,
    workers: Workers,
    /// For each of them.
    hints: Vec<Hints>,
    solver: Solver,
    rng: Rng,
    /// Of the last search.
    tree: Option<Tree>,
    most_bytes: usize,
}

impl Engine {
    pub fn new(evaluator: Arc<dyn Evaluator>, threads: usize, seed: u64) -> Self {
        let (workers, rng) = (Workers::new(threads), Rng::new(seed, 0));
        let (hints, solver) = ((0..threads).map(|_| Hints::default()).collect(), Solver::new(1));
        Self { evaluator, workers, hints, solver, rng, tree: None, most_bytes: MOST_TREE_BYTES }
    }

    /// The best line, found on this thread. There is none only if the game is over.
    pub fn best(
        &mut self,
        position: &Position,
        budget: Budget,
        watch: Watch,
    ) -> Result<Option<Variation>, Interrupted> {
        let mut best = None;
        self.search(position, budget, 1, watch, |mut found| best = found.lines.pop())?;
        Ok(best)
    }

    /// Calls `show` with up to `count` lines every few milliseconds, and at the end.
    pub(super) fn search(
        &mut self,
        position: &Position,
        budget: Budget,
        count: usize,
        watch: Watch,
        mut show: impl FnMut(Analysis),
    ) -> Result<(), Interrupted> {
        if position.winner().is_some() {
            return Ok(());
        }
        let mut nodes = 0;
        let squares = budget.size().max(8).ilog2() - 3;
        let squares = squares.clamp(SOLVABLE_SQUARES[0], SOLVABLE_SQUARES[1]);
        let solved = self.try_solver(position, squares, budget.share(3), &mut nodes, watch)?;
        self.hints.iter_mut().for_each(|hints| hints.age(position.geometry()));
        if count > 1 {
            return Lines::new(self, position, solved, count).search(budget, nodes, watch, show);
        }
        if solved.is_some() {
            show(Analysis { lines: Vec::from_iter(solved), nodes });
            return Ok(());
        }
        let kept =
            self.tree.take().and_then(|old| Some(old.replant(old.find(position)?, *position, 0)));
        let mut tree = kept.unwrap_or_else(|| Tree::new(*position));
        loop {
            self.grow(&mut tree, budget, &mut nodes, 1);
            show(Analysis { lines: Vec::from_iter(tree.variations().next()), nodes });
            if tree.is_proven() || budget.is_spent(nodes) {
                self.tree = Some(tree);
                return Ok(());
            }
            watch()?;
        }
    }

    /// One round on one of so many `trees`. `nodes` counts those of the whole search.
    pub(super) fn grow(&mut self, tree: &mut Tree, budget: Budget, nodes: &mut u64, trees: usize) {
        let (most_bytes, mut least_visits) = (self.most_bytes / trees, 4);
        if tree.bytes() > most_bytes {
            while tree.bytes() > most_bytes / 2 && least_visits < 1 << 30 {
                *tree = tree.replant(ROOT, tree.position, least_visits);
                least_visits *= 2;
            }
        }
        let pause = *nodes + NODES_PER_ROUND * self.workers.size() as u64;
        let (round, spent) =
            (Budget { nodes: budget.nodes.min(pause), ..budget }, AtomicU64::new(*nodes));
        let shared = Mutex::new(tree);
        let jobs = self.hints.iter_mut().map(|hints| (hints, self.rng.seed()));
        self.workers.share(jobs, |(hints, seed)| {
            Worker::new(&*self.evaluator, hints, seed).work(&shared, round, &spent)
        });
        *nodes = spent.into_inner();
    }

    /// Each origin and destination whose arrows the last tree search evaluated, with its value for
    /// the side to move.
    pub fn paths(&self) -> Vec<([Square; 2], f32)> {
        let Some(tree) = &self.tree else { return Vec::new() };
        tree.children(ROOT).map(|id| (tree.node(id).edge.squares, tree.node(id).value)).collect()
    }

    /// A proven line, if shared regions have few enough empty squares, and the budget suffices.
    pub(super) fn try_solver(
        &mut self,
        position: &Position,
        most_squares: u32,
        budget: Budget,
        nodes: &mut u64,
        watch: Watch,
    ) -> Result<Option<Variation>, Interrupted> {
        let shared = regions(position).filter(|region| region.owner == Owner::Shared);
        let sizes: Vec<_> =
            shared.map(|region| (region.squares & position.empty()).len()).collect();
        // Regions that are apart cost far less than one as large, so all but the largest count a third.
        if 2 * sizes.iter().max().unwrap_or(&0) + sizes.iter().sum::<u32>() > 3 * most_squares {
            return Ok(None);
        }
        let spent = AtomicU64::new(*nodes);
        let solution = self.solver.solve(position, &*self.evaluator, budget, &spent, watch)?;
        *nodes = spent.into_inner();
        Ok(solution.map(|solution| {
            let value = position.turn().sign(solution.winner).into();
            Variation { moves: Vec::from_iter(solution.mv), value, proven: true }
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::frozen::Classic;
    use crate::notation::parse_position;
    use crate::rules::{History, Move};

    fn line(engine: &mut Engine, position: Position, nodes: u64) -> Vec<Move> {
        let budget = Budget::new(Some(nodes), None);
        engine.best(&position, budget, &mut || Ok(())).unwrap().unwrap().moves
    }

    #[test]
    fn a_full_tree_is_pruned_and_the_search_goes_on() {
        let mut game = History::new(parse_position("8x8").unwrap());
        let mut engine =
            Engine { most_bytes: 100_000, ..Engine::new(Arc::new(Classic::load()), 2, 0) };
        for mv in line(&mut engine, *game.start(), 600_000) {
            game.push(mv.named(game.start().geometry())).unwrap();
        }
        let tree = engine.tree.unwrap();
        assert!(tree.node(ROOT).visits > 10_000 && tree.bytes() < 800_000);
    }

    #[test]
    fn the_tree_is_kept_from_turn_to_turn() {
        let position = parse_position("6x6").unwrap();
        let mut engine = Engine::new(Arc::new(Classic::load()), 1, 0);
        let first = line(&mut engine, position, 100_000);
        assert_eq!(line(&mut engine, position.after(first[0]).after(first[1]), 0), first[2..]);
    }
}
