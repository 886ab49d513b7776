//! The engine: threads that grow a tree, within a budget of nodes, time and memory.

use super::Variation;
use super::lines::Lines;
use super::tree::{ROOT, Tree};
use super::worker::Worker;
use crate::eval::Evaluator;
use crate::regions::{Owner, regions};
use crate::rules::{Position, Square};
use crate::solver::solve;
use crate::support::{Budget, Interrupted, Meter, Rng, Watch, Workers};
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex};

/// With at most this many empty squares in shared regions, the solver gets a third of the budget.
const SOLVABLE_SQUARES: u32 = 12;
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
    rng: Rng,
    /// Of the last search.
    tree: Option<Tree>,
    most_bytes: usize,
}

impl Engine {
    pub fn new(evaluator: Arc<dyn Evaluator>, threads: usize, seed: u64) -> Self {
        let (workers, rng) = (Workers::new(threads), Rng::new(seed, 0));
        Self { evaluator, workers, rng, tree: None, most_bytes: MOST_TREE_BYTES }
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
        let solved =
            self.try_solver(position, SOLVABLE_SQUARES, budget.share(3), &mut nodes, watch)?;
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
        let seeds = (0..self.workers.size()).map(|_| self.rng.seed());
        self.workers
            .share(seeds, |seed| Worker::new(&*self.evaluator, seed).work(&shared, round, &spent));
        *nodes = spent.into_inner();
    }

    /// Each origin and destination whose arrows the last tree search evaluated, with its value for
    /// the side to move.
    pub fn paths(&self) -> Vec<([Square; 2], f32)> {
        let Some(tree) = &self.tree else { return Vec::new() };
        tree.children(ROOT).map(|id| (tree.node(id).squares, tree.node(id).value)).collect()
    }

    /// A proven line, if shared regions have few enough empty squares, and the budget suffices.
    pub(super) fn try_solver(
        &self,
        position: &Position,
        most_squares: u32,
        budget: Budget,
        nodes: &mut u64,
        watch: Watch,
    ) -> Result<Option<Variation>, Interrupted> {
        let shared = regions(position).filter(|region| region.owner == Owner::Shared);
        let squares: u32 = shared.map(|region| (region.squares & position.empty()).len()).sum();
        let mut meter = Meter::new(budget, watch);
        let solution =
            (squares <= most_squares).then(|| solve(position, &*self.evaluator, &mut meter));
        *nodes += meter.finish()?;
        Ok(solution.flatten().map(|solution| {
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
