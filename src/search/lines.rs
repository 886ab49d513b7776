//! A search for several lines, each with a fair share.
//!
//! One tree spends nearly all its nodes on its best move, so its other values are little more than
//! guesses. Here that tree only proposes moves. Each proposal gets the solver, and a tree of its own.

use super::searcher::{Attempts, NODES_PER_ROUND, Searcher};
use super::tree::Tree;
use super::{Analysis, Query, Variation};
use crate::rules::Move;
use crate::support::{Budget, Interrupted, Watch};
use rustc_hash::{FxHashMap, FxHashSet};

/// Each line gets at least this many turns at the budget, so that the proposals can settle.
const LEAST_ROUNDS: u64 = 4;
/// The solver is tried on a line up to this many empty squares in shared regions. A proof is worth
/// more here than the depth that it costs.
const PROVABLE_SQUARES: f32 = 24.0;

/// What is known of the position after one move.
struct Reply {
    /// It starts with that move, and its value is for the side that makes it.
    line: Variation,
    /// `None` once the line is proven, or no longer proposed.
    tree: Option<Tree>,
    /// The solver tries again once the line has had this many nodes.
    next_proof: u64,
}

pub(super) struct Lines<'a> {
    searcher: &'a mut Searcher,
    proposer: &'a mut Tree,
    query: Query<'a>,
    /// A proof for the position itself: a move that wins, or any if all lose.
    solved: Option<Variation>,
    replies: FxHashMap<Move, Reply>,
}

impl<'a> Lines<'a> {
    pub fn new(searcher: &'a mut Searcher, proposer: &'a mut Tree, query: Query<'a>) -> Self {
        let moves = proposer.position.moves().filter(|&mv| query.allows(mv));
        let query = Query { lines: moves.take(query.lines).count(), ..query };
        Self { searcher, proposer, query, solved: None, replies: FxHashMap::default() }
    }

    pub fn search(
        mut self,
        watch: Watch,
        mut show: impl FnMut(Analysis),
    ) -> Result<(), Interrupted> {
        let (Query { budget, only, lines }, position) = (self.query, self.proposer.position);
        let (trees, mut attempts) = (lines + 1, Attempts::new(self.searcher, &position, budget));
        let share = (budget.nodes / (LEAST_ROUNDS * trees as u64)).clamp(1, NODES_PER_ROUND);
        // A short search by time must also get round all the lines.
        let turn = |nodes: u64| Budget { nodes: nodes + share, ..budget.share(1.0 / trees as f32) };
        loop {
            self.searcher.grow(self.proposer, only, turn(self.searcher.nodes), trees);
            self.adopt(self.proposer.best_line(0).filter(|line| line.proven));
            show(self.analysis());
            if self.solved.is_none() {
                let found = attempts.next(self.searcher, &position, budget, watch)?;
                self.adopt(found);
            }
            let proposals = self.proposals();
            for (_, reply) in self.replies.iter_mut().filter(|(mv, _)| !proposals.contains(mv)) {
                reply.tree = None;
            }
            for mv in proposals {
                if !budget.is_spent(self.searcher.nodes) {
                    self.deepen(mv, turn(self.searcher.nodes), watch)?;
                }
                watch()?;
            }
            let analysis = self.analysis();
            let settled = analysis.lines.iter().all(|line| line.proven);
            show(analysis);
            if settled || budget.is_spent(self.searcher.nodes) {
                return Ok(());
            }
        }
    }

    /// Takes in a proof for the position itself.
    fn adopt(&mut self, proof: Option<Variation>) {
        let usable = |line: &Variation| line.value < 0.0 || self.query.allows(line.moves[0]);
        self.solved = self.solved.take().or(proof.filter(usable));
    }

    fn analysis(&mut self) -> Analysis {
        let proposals = self.proposals();
        let mut lines: Vec<_> = proposals.iter().map(|mv| self.replies[mv].line.clone()).collect();
        lines.sort_by(|a, b| b.merit().total_cmp(&a.merit()));
        Analysis { lines, nodes: self.searcher.nodes }
    }

    /// The moves that are proven to win, then the tree's favourites, and only for want of others
    /// those that are proven to lose. Each has a reply.
    fn proposals(&mut self) -> Vec<Move> {
        let solved = self.solved.iter().map(|line| line.moves[0]);
        let all = solved.chain(self.proposer.favourites()).chain(self.proposer.position.moves());
        let mut seen = FxHashSet::default();
        let mut moves: Vec<_> =
            all.filter(|&mv| self.query.allows(mv) && seen.insert(mv)).collect();
        let wins = |mv: &Move| self.replies.get(mv).is_some_and(|reply| reply.line.merit() > 1.0);
        moves.sort_by_cached_key(|mv| !wins(mv));
        let is_lost = self.solved.as_ref().is_some_and(|line| line.value < 0.0);
        let (mut chosen, mut refuted) = (Vec::new(), Vec::new());
        for mv in moves {
            if chosen.len() == self.query.lines {
                break;
            }
            let loses = self.reply(mv).line.merit() < -1.0;
            if loses && !is_lost { refuted.push(mv) } else { chosen.push(mv) }
        }
        chosen.into_iter().chain(refuted).take(self.query.lines).collect()
    }

    /// With at least a first value, and with what the proof for the position says of it.
    fn reply(&mut self, mv: Move) -> &mut Reply {
        let reply = self.replies.entry(mv).or_insert_with(|| {
            let position = self.proposer.position.after(mv);
            let value = -self.searcher.settings.evaluator.session(&position).value(&position);
            let proven = position.winner().is_some();
            let line = Variation { moves: vec![mv], value, proven, visits: 0 };
            Reply { line, tree: None, next_proof: 0 }
        });
        let settles = |line: &&Variation| line.value < 0.0 || line.moves[0] == mv;
        if let Some(proof) = self.solved.as_ref().filter(settles).filter(|_| !reply.line.proven) {
            let moves = if proof.moves[0] == mv { proof.moves.clone() } else { vec![mv] };
            (reply.line, reply.tree) =
                (Variation { moves, visits: reply.line.visits, ..*proof }, None);
        }
        reply
    }

    /// Gives a proposal one more `turn`.
    fn deepen(&mut self, mv: Move, turn: Budget, watch: Watch) -> Result<(), Interrupted> {
        let Self { searcher, replies, .. } = self;
        let Some(reply) = replies.get_mut(&mv).filter(|reply| !reply.line.proven) else {
            return Ok(());
        };
        let (position, before) = (self.proposer.position.after(mv), searcher.nodes);
        let mut answer = None;
        if reply.line.visits >= reply.next_proof && searcher.may_solve(&position, PROVABLE_SQUARES)
        {
            let effort = Budget { nodes: reply.line.visits.max(turn.nodes - before), ..turn };
            answer = searcher.solve(&position, effort, watch)?;
            reply.next_proof = 3 * effort.nodes;
        }
        if answer.is_none() {
            let parameters = searcher.settings.parameters;
            let tree = reply.tree.get_or_insert_with(|| Tree::new(position, parameters));
            let turn = Budget { nodes: turn.nodes + (searcher.nodes - before), ..turn };
            searcher.grow(tree, &[], turn, self.query.lines + 1);
            answer = tree.best_line(0);
        }
        let visits = reply.line.visits + (searcher.nodes - before);
        if let Some(Variation { moves, value, proven, .. }) = answer {
            let moves = [vec![mv], moves].concat();
            reply.line = Variation { moves, value: -value, proven, visits };
            reply.tree.take_if(|_| proven);
        }
        Ok(())
    }
}
