//! What the engine thinks of each option of a turn, for a network to learn from.

use super::engine::NODES_PER_ROUND;
use super::hints::Hints;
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
        let mut hints = Hints::default();
        hints.age(position.geometry());
        let mut worker = Worker::new(evaluator, &mut hints, seed);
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
            tree.children(ROOT).find(|&child| tree.node(child).edge.squares == path)
        });
        let searched = |squares| {
            let mut tried = tree.children(node?).map(|id| tree.node(id));
            tried.find(|child| child.edge.squares == squares).map(|child| child.value)
        };
        let mut rater = Rater::new(self.1);
        let options = rater.options(&tree.position, path);
        options.map(|(squares, value)| (squares, searched(squares).unwrap_or(value))).collect()
    }
}
