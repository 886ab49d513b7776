//! One thread of a depth-first proof-number search, whose first guesses come from an evaluation.

use super::killers::Killers;
use super::split::{Rounding, Split, Task, regions_add};
use super::table::{ProofNumbers, Table};
use super::values::Valuer;
use crate::cgt::{Halt, Sum};
use crate::eval::Session;
use crate::rules::{Move, Position, Square};
use crate::support::{Cpu, Meter, vectorised};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A child is left once it looks this many times as costly as another.
const PATIENCE: f32 = 1.25;
/// The first guess at a cost grows by e to this power for each empty square, and for each square
/// of lead that it has to overcome.
const GROWTH: f32 = 0.7;
/// With at most this many empty squares, a position is searched in full.
const SMALL: u32 = 11;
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
    pub numbers: ProofNumbers,
    /// Another thread was there, so this one goes elsewhere first.
    taken: bool,
}

impl Task {
    pub fn after(&self, step: &Step) -> Self {
        match step {
            Step::Board(mv) => Self { board: self.board.after(*mv), rest: self.rest.clone() },
            Step::Rest(rest) => Self { board: self.board.passed(), rest: Sum::clone(rest) },
        }
    }
}

pub(super) struct Prover<'a> {
    pub valuer: &'a mut Valuer,
    pub rounding: Rounding,
    pub table: &'a Table,
    session: Box<dyn Session + 'a>,
    /// The count of all threads, and this one's part of it.
    nodes: (&'a AtomicU64, u64),
    /// For each number of empty squares.
    pub killers: [Killers; Square::LIMIT],
    positions: Vec<Position>,
    values: Vec<f32>,
}

impl<'a> Prover<'a> {
    pub fn new(
        valuer: &'a mut Valuer,
        rounding: Rounding,
        table: &'a Table,
        session: Box<dyn Session + 'a>,
        nodes: &'a AtomicU64,
    ) -> Self {
        let (killers, (positions, values)) = ([Killers::default(); _], Default::default());
        Self { valuer, rounding, table, session, nodes: (nodes, 0), killers, positions, values }
    }

    pub fn report(&mut self, meter: &Meter) {
        let (all, reported) = &mut self.nodes;
        all.fetch_add(meter.nodes() - std::mem::replace(reported, meter.nodes()), Relaxed);
    }

    /// A winning step, if there is one. If it is halted, `children` say how far it got.
    pub fn winning_step(
        &mut self,
        task: &Task,
        children: &mut Vec<Child>,
        meter: &mut Meter,
    ) -> Result<Option<Step>, Halt> {
        *children = self.expand(task, true, meter)?;
        self.settle(task, children, ProofNumbers::UNLIMITED, meter)?;
        Ok(children.iter().find(|child| child.numbers.loss == 0.0).map(|child| child.step.clone()))
    }

    /// Searches until a cost passes its limit. If `polite`, it leaves to another thread what that
    /// has begun, and gives `None`.
    fn search(
        &mut self,
        task: Task,
        limits: ProofNumbers,
        polite: bool,
        meter: &mut Meter,
    ) -> Result<Option<ProofNumbers>, Halt> {
        meter.charge(1)?;
        if meter.nodes() >= self.nodes.1 + NODES_BETWEEN_REPORTS {
            self.report(meter);
        }
        let (task, key) = match self.valuer.split(task, &mut self.rounding, meter)? {
            Split::Settled(wins) => return Ok(Some(ProofNumbers::proven(wins))),
            Split::Open(task, key) => (task, key),
        };
        let entered = self.table.update(key, |entry| match entry.numbers {
            Some(numbers) if !numbers.within(limits) => Err(Some(numbers)),
            _ if polite && entry.visitors > 0 => Err(None),
            numbers => {
                entry.visitors += 1;
                Ok(numbers.is_some() || entry.visitors > 1)
            }
        });
        let (seen, before) = match entered {
            Ok(seen) => (seen, meter.nodes()),
            Err(answer) => return Ok(answer),
        };
        // Without sound bounds, as in misère and with teams, a search is too deep to go unguided.
        let found = if task.board.empty().len() <= SMALL && regions_add(&task.board) {
            self.search_in_full(&task, meter).map(ProofNumbers::proven)
        } else {
            self.expand(&task, seen, meter)
                .and_then(|mut children| self.settle(&task, &mut children, limits, meter))
        };
        let work = u32::try_from(meter.nodes() - before).unwrap_or(u32::MAX);
        self.table.update(key, |entry| {
            (entry.visitors, entry.work) =
                (entry.visitors.saturating_sub(1), entry.work.saturating_add(work));
            // Work that was cut short is marked as cheap, so that the next call takes it up again.
            if !entry.numbers.is_some_and(ProofNumbers::is_proven) {
                entry.numbers =
                    Some(*found.as_ref().unwrap_or(&ProofNumbers { win: 1.0, loss: 1.0 }));
            }
        });
        found.map(Some)
    }

    fn settle(
        &mut self,
        task: &Task,
        children: &mut [Child],
        limits: ProofNumbers,
        meter: &mut Meter,
    ) -> Result<ProofNumbers, Halt> {
        loop {
            // One child's loss is a win, and a loss takes a win for every child.
            let win = children.iter().map(|child| child.numbers.loss).fold(f32::INFINITY, f32::min);
            let loss = children.iter().map(|child| child.numbers.win).sum::<f32>();
            let numbers = ProofNumbers { win, loss };
            if !numbers.within(limits) {
                return Ok(numbers);
            }
            let losing = loss < win;
            let (mut best, mut least, mut second) = (0, (true, f32::INFINITY), f32::INFINITY);
            for (index, child) in
                children.iter().enumerate().filter(|(_, c)| !c.numbers.is_proven())
            {
                let rank = (child.taken && losing, child.numbers.loss);
                if rank < least {
                    (best, second, least) = (index, second.min(least.1), rank);
                } else {
                    second = second.min(rank.1);
                }
            }
            let child = &mut children[best];
            // Where every child must be refuted, there is nothing to gain by leaving one.
            let rival = if losing { f32::INFINITY } else { second };
            let allowed = ProofNumbers {
                win: (limits.loss - loss + child.numbers.win).max(child.numbers.win * PATIENCE),
                loss: limits.win.min(rival * PATIENCE).max(child.numbers.loss * PATIENCE),
            };
            match self.search(task.after(&child.step), allowed, losing && !child.taken, meter)? {
                Some(numbers) => child.numbers = numbers,
                None => child.taken = true,
            }
        }
    }

    /// The steps that do not plainly lose, or just one that plainly wins. If the task was `seen`
    /// before, the table may know more of them.
    fn expand(&mut self, task: &Task, seen: bool, meter: &mut Meter) -> Result<Vec<Child>, Halt> {
        let Task { board, rest } = task;
        let child = |step, numbers| Child { step, numbers, taken: false };
        let mut moves = Vec::new();
        if let Some(mv) = self.immediate_win(task, &mut moves, meter)? {
            return Ok(vec![child(Step::Board(mv), ProofNumbers::proven(false))]);
        }
        let elsewhere = rest.options(board.turn(), &mut self.valuer.store)?;
        self.positions.clear();
        self.positions.extend(moves.iter().map(|&mv| board.after(mv)));
        self.positions.extend((!elsewhere.is_empty()).then(|| board.passed()));
        self.session.evaluate(&self.positions, &mut self.values);

        let mut children = Vec::with_capacity(moves.len() + elsewhere.len());
        vectorised!(|cpu| for (index, &mv) in moves.iter().enumerate() {
            let lead = self.session.lead(board, self.values[index]);
            children.push(child(Step::Board(mv), guess(cpu, &self.positions[index], lead, rest)));
        });
        for rest in elsewhere {
            let lead = self.session.lead(board, self.values[moves.len()]);
            let numbers = guess(Cpu::current(), &board.passed(), lead, &rest);
            children.push(child(Step::Rest(rest.into()), numbers));
        }
        for child in children.iter_mut().filter(|_| seen) {
            child.numbers =
                match self.valuer.split(task.after(&child.step), &mut self.rounding, meter)? {
                    Split::Settled(wins) => ProofNumbers::proven(wins),
                    Split::Open(_, key) => self.table.numbers(key).unwrap_or(child.numbers),
                };
            if child.numbers.loss == 0.0 {
                break;
            }
        }
        Ok(children)
    }

    /// A move that plainly wins. Failing that, `open` gets those that do not plainly lose.
    fn immediate_win(
        &mut self,
        task: &Task,
        open: &mut Vec<Move>,
        meter: &mut Meter,
    ) -> Result<Option<Move>, Halt> {
        let (Task { board, rest }, mut looked) = (task, 0);
        let killers = &mut self.killers[board.empty().len() as usize];
        let found = vectorised!(|cpu| 'found: {
            if let Some(mv) = killers.winning_at_once(cpu, task) {
                break 'found Some(mv);
            }
            for origin in board.movable() {
                for destination in board.destinations(cpu, origin) {
                    for arrow in board.targets(cpu, origin, destination) {
                        let mv = Move { origin, destination, arrow };
                        looked += 1;
                        match Task::plain_winner(&board.after(mv), rest) {
                            Some(winner) if winner == board.turn() => {
                                killers.won_at_once(mv);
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

/// The numbers of a position, given the lead in squares of its side to move.
#[inline(always)]
pub(super) fn guess(cpu: Cpu, board: &Position, lead: f32, rest: &Sum) -> ProofNumbers {
    let empty = board.empty().len() as f32 + 1.0;
    let lead = (lead + rest.mean().seen_by(board.turn()).approximate()).clamp(-9.0, 9.0);
    let cost = |squares: f32| libm::expf((GROWTH * squares).min(60.0));
    // A loss takes a win after each of the moves.
    let moves = (1 + board.count_moves(cpu)) as f32;
    ProofNumbers { win: cost(empty - lead), loss: 0.2 * moves * cost(empty + lead) }
}
