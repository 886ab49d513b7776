//! The solver.

use super::evaluators::PyEvaluator;
use super::history::PyHistory;
use super::moves::PyMove;
use super::signals::{PyCounter, Work, interruptible};
use crate::rules::Color;
use crate::solver::{self, Solver};
use crate::support::Budget;
use pyo3::prelude::*;

#[pyfunction]
pub fn solve(
    py: Python,
    history: &PyHistory,
    evaluator: &PyEvaluator,
    budget: Budget,
    nodes: &PyCounter,
    work: Work,
) -> PyResult<(Option<Color>, Option<PyMove>)> {
    let (position, (threads, poll)) = (history.0.end(), work);
    let solution = interruptible(py, &poll, |watch| {
        Solver::new(threads).solve(position, &*evaluator.0, budget, &nodes.0, watch)
    })?;
    let mv = solution.and_then(|solution| Some(PyMove::on(position, solution.mv?)));
    Ok((solution.map(|solution| solution.winner), mv))
}

/// The turns that are left in the game, where counting shows that.
#[pyfunction]
pub fn turns_left(history: &PyHistory) -> Option<u32> {
    solver::turns_left(history.0.end())
}
