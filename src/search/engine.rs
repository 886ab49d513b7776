//! The engine: threads that grow one tree, within a budget of nodes, time and memory.

use super::Variation;
use super::tree::{ROOT, Tree};
use super::worker::{Worker, lock};
use crate::eval::Evaluator;
use crate::regions::{Owner, regions};
use crate::rules::{Position, Square};
use crate::solver::solve;
use crate::support::{Budget, Interrupted, Meter, Rng, Watch, Workers};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

/// With at most this many empty squares in shared regions, the solver gets a third of the budget.
const SOLVABLE_SQUARES: u32 = 12;

/// A tree of this size drops its least visited branches, which briefly needs half as much again.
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
    evaluator: Arc<dyn Evaluator>,
    workers: Workers,
    rng: Rng,
    tree: Option<Mutex<Tree>>,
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
        let mut meter = Meter::new(budget.share(3), watch);
        let solved = self.try_solver(position, &mut meter);
        let nodes = AtomicU64::new(meter.finish()?);
        if count == 1 && solved.is_some() {
            show(Analysis { lines: Vec::from_iter(solved), nodes: nodes.into_inner() });
            return Ok(());
        }
        let old = self.tree.as_ref().map(lock);
        let kept = old.and_then(|old| Some(old.replant(old.find(position)?, *position, 0)));
        let shared = self.tree.insert(Mutex::new(kept.unwrap_or_else(|| Tree::new(*position))));
        loop {
            let pause = nodes.load(Relaxed) + NODES_PER_ROUND * self.workers.size() as u64;
            let round = Budget { nodes: budget.nodes.min(pause), ..budget };
            let seeds = (0..self.workers.size()).map(|_| self.rng.seed());
            let work = |seed| Worker::new(&*self.evaluator, seed).work(shared, round, &nodes);
            self.workers.share(seeds, work);
            let (mut tree, nodes) = (lock(shared), nodes.load(Relaxed));
            show(Analysis { lines: with_solution(tree.variations(count), &solved, count), nodes });
            if tree.is_proven() || budget.is_spent(nodes) {
                return Ok(());
            }
            watch()?;
            if tree.bytes() > self.most_bytes {
                let mut least_visits = 4;
                while tree.bytes() > self.most_bytes / 2 && least_visits < 1 << 30 {
                    *tree = tree.replant(ROOT, tree.position, least_visits);
                    least_visits *= 2;
                }
            }
        }
    }

    /// Each origin and destination whose arrows the last tree search evaluated, with its value for
    /// the side to move.
    pub fn paths(&self) -> Vec<([Square; 2], f32)> {
        let Some(tree) = self.tree.as_ref().map(lock) else { return Vec::new() };
        tree.children(ROOT).map(|id| (tree.node(id).squares, tree.node(id).value)).collect()
    }

    fn try_solver(&self, position: &Position, meter: &mut Meter) -> Option<Variation> {
        let shared = regions(position).filter(|region| region.owner == Owner::Shared);
        let squares: u32 = shared.map(|region| (region.squares & position.empty()).len()).sum();
        let solution =
            (squares <= SOLVABLE_SQUARES).then(|| solve(position, &*self.evaluator, meter))??;
        let value = position.turn().sign(solution.winner).into();
        Some(Variation { moves: Vec::from_iter(solution.mv), value, proven: true })
    }
}

/// The solver's line comes first, and if it loses so do all the others.
fn with_solution(
    mut lines: Vec<Variation>,
    solved: &Option<Variation>,
    count: usize,
) -> Vec<Variation> {
    if let Some(solved) = solved {
        lines.retain(|other| other.moves[0] != solved.moves[0]);
        if solved.value < 0.0 {
            lines.iter_mut().for_each(|other| (other.value, other.proven) = (-1.0, true));
        }
        lines.insert(0, solved.clone());
        lines.truncate(count);
    }
    lines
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
        let tree = lock(engine.tree.as_ref().unwrap());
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
