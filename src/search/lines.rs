//! A search for several lines, each with a fair share.
//!
//! One tree spends nearly all its nodes on its best move, so its other values are little more than
//! guesses. Here that tree only proposes moves. Each proposal gets the solver, and a tree of its own.

use super::Variation;
use super::engine::{Analysis, Engine, NODES_PER_ROUND, PROVABLE_SQUARES};
use super::tree::Tree;
use crate::rules::{Move, Position};
use crate::support::{Budget, Interrupted, Watch};
use rustc_hash::{FxHashMap, FxHashSet};

/// Each line gets at least this many turns at the budget, so that the proposals can settle.
const LEAST_ROUNDS: u64 = 4;

/// What is known of the position after one move.
struct Reply {
    /// It starts with that move, and its value is for the side that makes it.
    line: Variation,
    /// `None` once the line is proven, or no longer proposed.
    tree: Option<Tree>,
    nodes: u64,
    /// The solver tries again once the line has had this many nodes.
    next_proof: u64,
}

pub(super) struct Lines<'e> {
    engine: &'e mut Engine,
    count: usize,
    proposer: Tree,
    /// The solver's line for the position itself.
    solved: Option<Variation>,
    replies: FxHashMap<Move, Reply>,
}

impl<'e> Lines<'e> {
    pub fn new(
        engine: &'e mut Engine,
        position: &Position,
        solved: Option<Variation>,
        count: usize,
    ) -> Self {
        let count = count.min(position.moves().count());
        Self {
            engine,
            count,
            proposer: Tree::new(*position),
            solved,
            replies: FxHashMap::default(),
        }
    }

    pub fn search(
        mut self,
        budget: Budget,
        mut nodes: u64,
        watch: Watch,
        mut show: impl FnMut(Analysis),
    ) -> Result<(), Interrupted> {
        let shares = self.count as u64 + 1;
        let share = (budget.nodes / (LEAST_ROUNDS * shares)).clamp(1, NODES_PER_ROUND);
        loop {
            // A short search by time must also get round all the lines.
            let turn = |nodes: u64| Budget { nodes: nodes + share, ..budget.share(shares as u32) };
            self.engine.grow(&mut self.proposer, turn(nodes), &mut nodes, self.count + 1);
            let proposals = self.proposals();
            for (_, reply) in self.replies.iter_mut().filter(|(mv, _)| !proposals.contains(mv)) {
                reply.tree = None;
            }
            for &mv in &proposals {
                self.deepen(mv, turn(nodes), !budget.is_spent(nodes), &mut nodes, watch)?;
                watch()?;
            }
            let mut lines: Vec<_> =
                proposals.iter().map(|mv| self.replies[mv].line.clone()).collect();
            lines.sort_by(|a, b| b.value.total_cmp(&a.value));
            let settled = lines.iter().all(|line| line.proven) && self.proposals() == proposals;
            show(Analysis { lines, nodes });
            if settled || budget.is_spent(nodes) {
                return Ok(());
            }
        }
    }

    /// The moves that are proven to win, then the tree's favourites, and last those proven to lose.
    fn proposals(&self) -> Vec<Move> {
        let solved = self.solved.iter().map(|line| line.moves[0]);
        let all = solved.chain(self.proposer.favourites()).chain(self.proposer.position.moves());
        let mut seen = FxHashSet::default();
        let mut moves: Vec<_> = all.filter(|&mv| seen.insert(mv)).collect();
        if !self.is_lost() {
            let proven = |mv: &Move| self.replies.get(mv).filter(|reply| reply.line.proven);
            moves.sort_by_cached_key(|mv| proven(mv).map_or(0, |reply| -reply.line.value as i8));
        }
        moves.truncate(self.count);
        moves
    }

    fn is_lost(&self) -> bool {
        self.solved.as_ref().is_some_and(|line| line.value < 0.0)
    }

    /// Gives a move its first value, and if it `may_search`, one more `turn`.
    fn deepen(
        &mut self,
        mv: Move,
        turn: Budget,
        may_search: bool,
        nodes: &mut u64,
        watch: Watch,
    ) -> Result<(), Interrupted> {
        let (position, before) = (self.proposer.position.after(mv), *nodes);
        let settled = self.solved.as_ref().filter(|line| line.value < 0.0 || line.moves[0] == mv);
        let reply = self.replies.entry(mv).or_insert_with(|| {
            let value = settled
                .map_or_else(|| -self.engine.evaluator.evaluate(&position), |line| line.value);
            let proven = settled.is_some() || position.winner().is_some();
            Reply {
                line: Variation { moves: vec![mv], value, proven },
                tree: None,
                nodes: 0,
                next_proof: 0,
            }
        });
        if reply.line.proven || !may_search {
            return Ok(());
        }
        let mut answer = None;
        if reply.nodes >= reply.next_proof {
            let effort = Budget { nodes: reply.nodes.max(turn.nodes - before), ..turn };
            answer = self.engine.try_solver(&position, PROVABLE_SQUARES, effort, nodes, watch)?;
            reply.next_proof = 3 * effort.nodes;
        }
        if answer.is_none() {
            let tree = reply.tree.get_or_insert_with(|| Tree::new(position));
            let turn = Budget { nodes: turn.nodes + (*nodes - before), ..turn };
            self.engine.grow(tree, turn, nodes, self.count + 1);
            answer = tree.variations().next();
        }
        reply.nodes += *nodes - before;
        if let Some(Variation { moves, value, proven }) = answer {
            reply.line = Variation { moves: [vec![mv], moves].concat(), value: -value, proven };
            reply.tree.take_if(|_| proven);
        }
        Ok(())
    }
}
