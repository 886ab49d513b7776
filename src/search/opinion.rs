//! What the engine thinks of each option of a turn, for a network to learn from.

use super::engine::NODES_PER_ROUND;
use super::tree::{ROOT, Tree};
use super::worker::Worker;
use crate::eval::{Evaluator, Rater};
use crate::rules::{Position, Square};
use crate::support::{Budget, Interrupted, Watch};
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;

/// A finished search of one position. Its values are for the side to move.
#[derive(Debug)]
pub struct Opinion<'e>(Tree, &'e dyn Evaluator);

impl<'e> Opinion<'e> {
    /// The game must not be over.
    pub fn new(
        evaluator: &'e dyn Evaluator,
        position: Position,
        nodes: u64,
        seed: u64,
        watch: Watch,
    ) -> Result<Self, Interrupted> {
        let (mut tree, spent) = (Tree::new(position), AtomicU64::new(0));
        let mut worker = Worker::new(evaluator, seed);
        for round in 1..=nodes.div_ceil(NODES_PER_ROUND) {
            worker.work(
                &Mutex::new(&mut tree),
                Budget::new(Some(nodes.min(round * NODES_PER_ROUND)), None),
                &spent,
            );
            watch()?;
        }
        Ok(Self(tree, evaluator))
    }

    /// As [`Rater::options`], with the search's value for each option that it looked into.
    pub fn options(&self, path: Option<[Square; 2]>) -> Vec<([Square; 2], f32)> {
        let tree = &self.0;
        let node = path.map_or(Some(ROOT), |path| {
            tree.children(ROOT).find(|&child| tree.node(child).squares == path)
        });
        let known = node.into_iter().flat_map(|id| {
            let tried = tree.children(id).map(|id| (tree.node(id).squares, tree.node(id).value));
            tried.chain(tree.untried(id).iter().map(|edge| (edge.squares, edge.value())))
        });
        let mut options: Vec<_> = known.collect();
        if options.is_empty() {
            options.extend(Rater::new(self.1).options(&tree.position, path));
        }
        options
    }
}
