//! The solver: its threads, its passes, and the move that it gives.

use super::guide::guide;
use super::proof::{Child, Prover, Step, guess};
use super::shape::shape_key;
use super::split::{Rounding, Task};
use super::table::{ProofNumbers, Table};
use super::values::Valuer;
use crate::cgt::{Dyadic, Halt, Sum};
use crate::eval::Evaluator;
use crate::frozen::{Proof, prove};
use crate::regions::{Owner, regions};
use crate::rules::{Color, Move, Position};
use crate::support::{Budget, Cpu, Interrupted, Meter, Watch, in_parallel};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

/// The nodes for each attempt at filling a region, in the first pass. Most need a few hundred.
const FIRST_EFFORT: u64 = 500;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Solution {
    pub winner: Color,
    /// A move that keeps the win, or the loser's best try. `None` if the game is over.
    pub mv: Option<Move>,
}

/// Whether shared regions have few enough empty squares for the solver to be worth a try.
pub fn is_within_reach(position: &Position, most_squares: f32) -> bool {
    let shared = regions(position).filter(|region| region.owner == Owner::Shared);
    let sizes = shared.map(|region| (region.squares & position.empty()).len());
    let (largest, all) = sizes.fold((0, 0), |(most, all), size| (size.max(most), all + size));
    // Regions that are apart cost far less than one as large, so all but the largest count a third.
    (2 * largest + all) as f32 <= 3.0 * most_squares
}

/// It keeps what it has proven from call to call, while the variant stays the same.
#[derive(Debug)]
pub struct Solver {
    threads: usize,
    memory: Option<Memory>,
}

#[derive(Debug)]
struct Memory {
    like: Position,
    table: Table,
    /// One for each thread.
    valuers: Vec<Valuer>,
    /// The root's, as a thread left them when the last pass ran out.
    children: Vec<Child>,
}

impl Solver {
    pub fn new(threads: usize) -> Self {
        Self { threads, memory: None }
    }

    /// About how much its tables take.
    pub fn bytes(&self) -> usize {
        let Some(Memory { table, valuers, .. }) = &self.memory else { return 0 };
        table.bytes() + valuers.iter().map(Valuer::bytes).sum::<usize>()
    }

    /// The result with best play, unless the budget or the memory runs out first. It adds the nodes
    /// that it spends to `nodes` as it goes.
    ///
    /// A count that is too costly to settle is taken at its worst for the side whose win is being
    /// proven. If neither side then wins, the counts get more effort.
    pub fn solve(
        &mut self,
        position: &Position,
        budget: Budget,
        nodes: &AtomicU64,
        watch: Watch,
    ) -> Result<Option<Solution>, Interrupted> {
        let (mover, evaluator) = (position.turn(), guide(position));
        if let Some(winner) = position.winner() {
            return Ok(Some(Solution { winner, mv: None }));
        } else if let Some(Proof { winner, keeping: mv @ Some(_) }) = prove(position) {
            return Ok(Some(Solution { winner, mv }));
        }
        self.memory.take_if(|memory| {
            !memory.like.is_like(position) || memory.valuers.iter().any(|v| v.store.is_crowded())
        });
        let memory = self.memory.get_or_insert_with(|| Memory {
            like: *position,
            table: Table::new(),
            valuers: (0..self.threads).map(|_| Valuer::new(position.is_misere())).collect(),
            children: Vec::new(),
        });
        let prover = if evaluator.session(position).value(position) > 0.0 { mover } else { !mover };
        let (mut rounding, before) =
            (Rounding { prover, effort: FIRST_EFFORT, used: false }, nodes.load(Relaxed));
        loop {
            let left = Budget {
                nodes: budget.nodes.saturating_sub(nodes.load(Relaxed) - before),
                ..budget
            };
            let found = memory.pass(position, evaluator, &mut rounding, left, nodes, watch);
            if rounding.used {
                memory.table = Table::new();
            }
            let Some(Solution { winner, mv }) = found? else { return Ok(None) };
            if winner == rounding.prover || !rounding.used {
                return Ok(Some(Solution {
                    winner,
                    mv: mv.or_else(|| best_try(position, evaluator)),
                }));
            }
            let effort = rounding.effort.saturating_mul(2);
            rounding = Rounding { prover: !rounding.prover, effort, used: false };
        }
    }

    /// After [`Solver::solve`] ran out on this position: its moves, of mirror images only one, with
    /// guesses at the work of proving a win and a loss for the side that moves next.
    pub fn costs(&self, position: &Position) -> Vec<(Move, [f32; 2])> {
        let children = self.memory.iter().flat_map(|memory| &memory.children);
        let searched: FxHashMap<_, _> = children
            .filter_map(|child| match child.step {
                Step::Board(mv) => Some((mv, child.numbers)),
                Step::Rest(_) => None,
            })
            .collect();
        let (mut session, mut shapes) = (guide(position).session(position), FxHashSet::default());
        let mut moves = session.evaluate_moves(position);
        moves.retain(|&(mv, _)| shapes.insert(shape_key(&position.after(mv))));
        let costs = |(mv, value): (Move, f32)| {
            let lead = session.lead(position, -value);
            let first = guess(Cpu::current(), &position.after(mv), lead, &Sum::default());
            let ProofNumbers { win, loss } = searched.get(&mv).copied().unwrap_or(first);
            (mv, [win, loss].map(|cost| cost.clamp(1.0, 1e30)))
        };
        moves.into_iter().map(costs).collect()
    }
}

impl Memory {
    /// Every thread searches from the root, and they share the work through the table.
    fn pass(
        &mut self,
        position: &Position,
        evaluator: &dyn Evaluator,
        rounding: &mut Rounding,
        budget: Budget,
        nodes: &AtomicU64,
        watch: Watch,
    ) -> Result<Option<Solution>, Interrupted> {
        let (found, left, rounded) = (OnceLock::new(), OnceLock::new(), AtomicBool::new(false));
        let threads = self.valuers.len();
        let budget = Budget { nodes: budget.nodes.div_ceil(threads as u64), ..budget };
        let done = in_parallel(self.valuers.iter_mut(), threads, watch, |valuer, watch| {
            let mut watch = || watch().and(found.get().map_or(Ok(()), |_| Err(Interrupted)));
            let mut meter = Meter::new(budget, &mut watch);
            let session = evaluator.session(position);
            let mut prover = Prover::new(valuer, *rounding, &self.table, session, nodes);
            let mut children = Vec::new();
            match from_root(&mut prover, position, &mut children, &mut meter) {
                Ok(solution) => _ = found.set(solution),
                Err(_) => _ = left.set(children),
            }
            prover.report(&meter);
            rounded.fetch_or(prover.rounding.used, Relaxed);
            meter.finish().map(drop).or_else(|stop| found.get().map(drop).ok_or(stop))
        });
        (rounding.used, self.children) =
            (rounded.into_inner(), left.into_inner().unwrap_or_default());
        done.map(|()| found.into_inner())
    }
}

/// Shared regions stay on the board here, so that a winning step is a move that can be played.
fn from_root(
    prover: &mut Prover,
    position: &Position,
    children: &mut Vec<Child>,
    meter: &mut Meter,
) -> Result<Solution, Halt> {
    meter.charge(1)?;
    let (mover, mut task) = (position.turn(), Task { board: *position, rest: Sum::default() });
    let filling_move = prover.valuer.count_owned(&mut task, &mut prover.rounding, meter);
    if task.board.empty().is_empty() {
        // The loser too should fill its squares well.
        let spare = task.rest.mean().seen_by(mover);
        let wins = spare > Dyadic::ZERO || spare == Dyadic::ZERO && position.is_misere();
        return Ok(Solution { winner: if wins { mover } else { !mover }, mv: filling_move });
    }
    Ok(match prover.winning_step(&task, children, meter)? {
        Some(Step::Board(mv)) => Solution { winner: mover, mv: Some(mv) },
        Some(Step::Rest(_)) => Solution { winner: mover, mv: filling_move },
        None => Solution { winner: !mover, mv: None },
    })
}

fn best_try(position: &Position, evaluator: &dyn Evaluator) -> Option<Move> {
    let moves = evaluator.session(position).evaluate_moves(position);
    moves.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map(|(mv, _)| mv)
}
