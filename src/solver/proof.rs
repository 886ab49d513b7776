//! One thread of a depth-first proof-number search, whose first guesses come from an evaluation.

use super::split::{Rounding, Split, Task};
use super::table::{Costs, Table};
use super::values::Valuer;
use crate::cgt::{Halt, Sum};
use crate::eval::Evaluator;
use crate::frozen::Placement;
use crate::rules::{Move, Position, Square};
use crate::support::{Meter, vectorised};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A child is left once it looks this many times as costly as another.
const PATIENCE: f32 = 1.25;
/// The first guess at a cost grows by e to this power for each empty square, and for each square
/// of lead that it has to overcome.
const GROWTH: f32 = 0.7;
const NODES_BETWEEN_REPORTS: u64 = 100_000;

/// A move on the board, or in the rest.
#[derive(Clone, Debug)]
pub(super) enum Step {
    Board(Move),
    Rest(Box<Sum>),
}

#[derive(Debug)]
pub(super) struct Child {
    pub step: Step,
    /// For the side to move after it.
    pub costs: Costs,
    /// Another thread was there, so this one goes elsewhere first.
    taken: bool,
}

impl Task {
    fn after(&self, step: &Step) -> Self {
        match step {
            Step::Board(mv) => Self { board: self.board.after(*mv), rest: self.rest.clone() },
            Step::Rest(rest) => Self { board: self.board.passed(), rest: Sum::clone(rest) },
        }
    }
}

pub(super) struct Prover<'a> {
    pub valuer: &'a mut Valuer,
    pub rounding: Rounding,
    table: &'a Table,
    evaluator: &'a dyn Evaluator,
    /// The count of all threads, and this one's part of it.
    nodes: (&'a AtomicU64, u64),
    /// The last moves that won at a glance, for each number of empty squares.
    killers: [[Option<Move>; 2]; Square::LIMIT],
    placements: Vec<Placement>,
    values: Vec<f32>,
}

impl<'a> Prover<'a> {
    pub fn new(
        valuer: &'a mut Valuer,
        rounding: Rounding,
        table: &'a Table,
        evaluator: &'a dyn Evaluator,
        nodes: &'a AtomicU64,
    ) -> Self {
        let (killers, placements, values) = ([[None; 2]; Square::LIMIT], Vec::new(), Vec::new());
        Self { valuer, rounding, table, evaluator, nodes: (nodes, 0), killers, placements, values }
    }

    pub fn report(&mut self, meter: &Meter) {
        let (all, reported) = &mut self.nodes;
        all.fetch_add(meter.nodes() - std::mem::replace(reported, meter.nodes()), Relaxed);
    }

    /// A winning step, if there is one.
    pub fn winning_step(&mut self, task: &Task, meter: &mut Meter) -> Result<Option<Step>, Halt> {
        let mut children = self.expand(task, true, meter)?;
        self.settle(task, &mut children, Costs::UNLIMITED, meter)?;
        Ok(children.into_iter().find(|child| child.costs.loss == 0.0).map(|child| child.step))
    }

    /// Searches until a cost passes its limit. If `polite`, it leaves to another thread what that
    /// has begun, and gives `None`.
    fn search(
        &mut self,
        task: Task,
        limits: Costs,
        polite: bool,
        meter: &mut Meter,
    ) -> Result<Option<Costs>, Halt> {
        meter.charge(1)?;
        if meter.nodes() >= self.nodes.1 + NODES_BETWEEN_REPORTS {
            self.report(meter);
        }
        let (task, key) = match self.valuer.split(task, &mut self.rounding, meter)? {
            Split::Settled(wins) => return Ok(Some(Costs::proven(wins))),
            Split::Open(task, key) => (task, key),
        };
        let entered = self.table.update(key, |entry| match entry.costs {
            Some(costs) if !costs.within(limits) => Err(Some(costs)),
            _ if polite && entry.visitors > 0 => Err(None),
            costs => {
                entry.visitors += 1;
                Ok(costs.is_some() || entry.visitors > 1)
            }
        });
        let (seen, before) = match entered {
            Ok(seen) => (seen, meter.nodes()),
            Err(answer) => return Ok(answer),
        };
        let found = self
            .expand(&task, seen, meter)
            .and_then(|mut children| self.settle(&task, &mut children, limits, meter));
        let work = u32::try_from(meter.nodes() - before).unwrap_or(u32::MAX);
        self.table.update(key, |entry| {
            (entry.visitors, entry.work) =
                (entry.visitors.saturating_sub(1), entry.work.saturating_add(work));
            // Work that was cut short is marked as cheap, so that the next call takes it up again.
            if !entry.costs.is_some_and(Costs::is_proven) {
                entry.costs = Some(*found.as_ref().unwrap_or(&Costs { win: 1.0, loss: 1.0 }));
            }
        });
        found.map(Some)
    }

    fn settle(
        &mut self,
        task: &Task,
        children: &mut [Child],
        limits: Costs,
        meter: &mut Meter,
    ) -> Result<Costs, Halt> {
        loop {
            // One child's loss is a win, and a loss takes a win for every child.
            let win = children.iter().map(|child| child.costs.loss).fold(f32::INFINITY, f32::min);
            let loss = children.iter().map(|child| child.costs.win).sum::<f32>();
            let costs = Costs { win, loss };
            if !costs.within(limits) {
                return Ok(costs);
            }
            let losing = loss < win;
            let (mut best, mut least, mut second) = (0, (true, f32::INFINITY), f32::INFINITY);
            for (index, child) in children.iter().enumerate().filter(|(_, c)| !c.costs.is_proven())
            {
                let rank = (child.taken && losing, child.costs.loss);
                if rank < least {
                    (best, second, least) = (index, second.min(least.1), rank);
                } else {
                    second = second.min(rank.1);
                }
            }
            let child = &mut children[best];
            // Where every child must be refuted, there is nothing to gain by leaving one.
            let rival = if losing { f32::INFINITY } else { second };
            let allowed = Costs {
                win: (limits.loss - loss + child.costs.win).max(child.costs.win * PATIENCE),
                loss: limits.win.min(rival * PATIENCE).max(child.costs.loss * PATIENCE),
            };
            match self.search(task.after(&child.step), allowed, losing && !child.taken, meter)? {
                Some(costs) => child.costs = costs,
                None => child.taken = true,
            }
        }
    }

    /// The steps that do not plainly lose, or just one that plainly wins. If the task was `seen`
    /// before, the table may know more of them.
    fn expand(&mut self, task: &Task, seen: bool, meter: &mut Meter) -> Result<Vec<Child>, Halt> {
        let Task { board, rest } = task;
        let child = |step, costs| Child { step, costs, taken: false };
        let mut moves = Vec::new();
        if let Some(mv) = self.glance(task, &mut moves, meter)? {
            return Ok(vec![child(Step::Board(mv), Costs::proven(false))]);
        }
        let elsewhere = rest.options(board.turn(), &mut self.valuer.store)?;
        self.placements.clear();
        self.placements.extend(moves.iter().map(|&mv| Placement::of(&board.after(mv))));
        self.placements.extend((!elsewhere.is_empty()).then(|| Placement::of(&board.passed())));
        self.evaluator.rate(board, &self.placements, &mut self.values);

        let guess = |value, rest: &Sum| guess(board, value, rest);
        let on_board = moves.iter().zip(&self.values);
        let mut children: Vec<_> =
            on_board.map(|(&mv, &value)| child(Step::Board(mv), guess(value, rest))).collect();
        for rest in elsewhere {
            let costs = guess(self.values[moves.len()], &rest);
            children.push(child(Step::Rest(rest.into()), costs));
        }
        for child in children.iter_mut().filter(|_| seen) {
            child.costs =
                match self.valuer.split(task.after(&child.step), &mut self.rounding, meter)? {
                    Split::Settled(wins) => Costs::proven(wins),
                    Split::Open(_, key) => self.table.costs(key).unwrap_or(child.costs),
                };
            if child.costs.loss == 0.0 {
                break;
            }
        }
        Ok(children)
    }

    /// A move that plainly wins. Failing that, `open` gets those that do not plainly lose.
    fn glance(
        &mut self,
        task: &Task,
        open: &mut Vec<Move>,
        meter: &mut Meter,
    ) -> Result<Option<Move>, Halt> {
        let (Task { board, rest }, mut looked) = (task, 0);
        let killers = &mut self.killers[board.empty().len() as usize];
        let found = vectorised!(|cpu| 'found: {
            for mv in killers.iter().flatten().copied() {
                if board.movable().contains(mv.origin)
                    && board.destinations(cpu, mv.origin).contains(mv.destination)
                    && board.targets(cpu, mv.origin, mv.destination).contains(mv.arrow)
                    && Task::plain_winner(&board.after(mv), rest) == Some(board.turn())
                {
                    break 'found Some(mv);
                }
            }
            for origin in board.movable() {
                for destination in board.destinations(cpu, origin) {
                    for arrow in board.targets(cpu, origin, destination) {
                        let mv = Move { origin, destination, arrow };
                        looked += 1;
                        match Task::plain_winner(&board.after(mv), rest) {
                            Some(winner) if winner == board.turn() => {
                                *killers = [Some(mv), killers[0]];
                                break 'found Some(mv);
                            }
                            Some(_) => {}
                            None => open.push(mv),
                        }
                    }
                }
            }
            None
        });
        meter.charge(looked)?;
        Ok(found)
    }
}

/// The costs after a move from `board`, given the evaluation's value for the side that moves next.
fn guess(board: &Position, value: f32, rest: &Sum) -> Costs {
    let (empty, value) = (board.empty().len() as f32, value.clamp(-0.999, 0.999));
    // This undoes the curve by which an evaluation turns a lead in squares into a value.
    let lead = value * ((0.5 + 0.25 * empty) / (1.0 - value * value)).sqrt();
    let lead = lead + rest.mean().seen_by(!board.turn()).approximate();
    let cost = |squares: f32, lead: f32| {
        libm::expf((GROWTH * (squares - lead.clamp(-9.0, 9.0))).min(60.0))
    };
    // A loss takes a win for each of the moves.
    Costs { win: cost(empty, lead), loss: cost(empty + 2.0, -lead) }
}
