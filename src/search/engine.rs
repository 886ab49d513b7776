//! The engine: threads that grow one tree, within a budget of nodes, time and memory.

use super::tree::{ROOT, Tree};
use super::worker::{Worker, lock};
use super::{Variation, solve};
use crate::rules::Position;
use crate::support::{Budget, Crew, Interrupted, Meter, Stream, Watch};
use crate::territory::{Owner, Weights, regions};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

/// With at most this many empty squares in shared regions, the solver gets a third of the budget.
const SOLVABLE_SQUARES: u32 = 12;

/// A tree of this size drops its least visited branches, which briefly needs half as much again.
const MOST_TREE_BYTES: usize = 256 << 20;

/// Nodes for each thread between two looks at the memory and at Ctrl-C: a few milliseconds.
const NODES_PER_ROUND: u64 = 30_000;

#[derive(Debug)]
pub struct Engine<'w> {
    weights: &'w Weights,
    crew: Crew,
    stream: Stream,
    tree: Option<Tree>,
    most_bytes: usize,
    nodes: u64,
}

impl<'w> Engine<'w> {
    pub fn new(weights: &'w Weights, threads: usize, seed: u64) -> Self {
        let (crew, stream) = (Crew::new(threads), Stream::new(seed, 0));
        Self { weights, crew, stream, tree: None, most_bytes: MOST_TREE_BYTES, nodes: 0 }
    }

    /// The positions that the last search evaluated.
    pub fn nodes(&self) -> u64 {
        self.nodes
    }

    /// Up to `count` variations, the best first. There are none only if the game is over.
    pub fn search(
        &mut self,
        position: &Position,
        budget: Budget,
        count: usize,
        watch: Watch,
    ) -> Result<Vec<Variation>, Interrupted> {
        self.nodes = 0;
        if position.winner().is_some() {
            return Ok(Vec::new());
        }
        let solved = self.try_solver(position, budget, watch)?;
        if count == 1 && solved.is_some() {
            return Ok(Vec::from_iter(solved));
        }
        let kept =
            self.tree.take().and_then(|old| Some(old.replant(old.find(position)?, *position, 0)));
        let tree = self.grow(kept.unwrap_or_else(|| Tree::new(*position)), budget, watch)?;
        let mut variations = tree.variations(count);
        self.tree = Some(tree);
        if let Some(solved) = solved {
            variations.retain(|other| other.moves[0] != solved.moves[0]);
            if solved.value < 0.0 {
                variations.iter_mut().for_each(|other| (other.value, other.proven) = (-1.0, true));
            }
            variations.insert(0, solved);
            variations.truncate(count);
        }
        Ok(variations)
    }

    fn try_solver(
        &mut self,
        position: &Position,
        budget: Budget,
        watch: Watch,
    ) -> Result<Option<Variation>, Interrupted> {
        let shared = regions(position).filter(|region| region.owner == Owner::Shared);
        if shared.map(|region| (region.squares & position.empty()).len()).sum::<u32>()
            > SOLVABLE_SQUARES
        {
            return Ok(None);
        }
        let mut meter = Meter::new(budget.share(3), watch);
        let solution = solve(position, &mut meter);
        self.nodes = meter.finish()?;
        Ok(solution.map(|solution| {
            let value = position.turn().sign(solution.winner).into();
            Variation { moves: Vec::from_iter(solution.mv), value, proven: true }
        }))
    }

    fn grow(&mut self, tree: Tree, budget: Budget, watch: Watch) -> Result<Tree, Interrupted> {
        let (shared, nodes) = (Mutex::new(tree), AtomicU64::new(self.nodes));
        loop {
            let pause = nodes.load(Relaxed) + NODES_PER_ROUND * self.crew.size() as u64;
            let round = Budget { nodes: budget.nodes.min(pause), ..budget };
            let seeds = (0..self.crew.size()).map(|_| self.stream.seed());
            self.crew
                .share(seeds, |seed| Worker::new(self.weights, seed).work(&shared, round, &nodes));
            let mut tree = lock(&shared);
            if tree.is_proven() || budget.is_spent(nodes.load(Relaxed)) {
                break;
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
        self.nodes = nodes.into_inner();
        Ok(shared.into_inner().unwrap_or_else(PoisonError::into_inner))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::notation::parse_position;

    #[test]
    fn a_full_tree_is_pruned_and_the_search_goes_on() {
        let position = parse_position("8x8").unwrap();
        let mut engine = Engine { most_bytes: 100_000, ..Engine::new(Weights::tuned(), 2, 0) };
        let found =
            engine.search(&position, Budget::new(Some(600_000), None), 1, &mut || Ok(())).unwrap();
        assert!(engine.nodes() >= 600_000 && engine.tree.unwrap().bytes() < 800_000);
        found[0]
            .moves
            .iter()
            .fold(position, |now, mv| now.after(now.check(mv.named(now.geometry())).unwrap()));
    }

    #[test]
    fn the_tree_is_kept_from_turn_to_turn() {
        let position = parse_position("6x6").unwrap();
        let mut engine = Engine::new(Weights::tuned(), 1, 0);
        let mut search = |position, nodes| {
            engine
                .search(&position, Budget::new(Some(nodes), None), 1, &mut || Ok(()))
                .unwrap()
                .remove(0)
                .moves
        };
        let line = search(position, 100_000);
        assert_eq!(search(position.after(line[0]).after(line[1]), 0), line[2..]);
    }
}
