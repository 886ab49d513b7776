//! The solver.

use super::history::PyHistory;
use super::moves::PyMove;
use super::signals::{PyCounter, interruptible};
use crate::rules::Color;
use crate::solver::{self, Solver};
use crate::support::Budget;
use pyo3::prelude::*;

/// It keeps its tables from call to call.
#[pyclass(name = "Solver", module = "amazons._core")]
pub struct PySolver(Solver);

#[pymethods]
impl PySolver {
    #[new]
    fn new(threads: usize) -> Self {
        Self(Solver::new(threads))
    }

    fn solve(
        &mut self,
        py: Python,
        history: &PyHistory,
        budget: Budget,
        nodes: &PyCounter,
        poll: Py<PyAny>,
    ) -> PyResult<(Option<Color>, Option<PyMove>)> {
        let position = history.0.end();
        let solution =
            interruptible(py, &poll, |watch| self.0.solve(position, budget, &nodes.0, watch))?;
        let mv = solution.and_then(|solution| Some(PyMove::on(position, solution.mv?)));
        Ok((solution.map(|solution| solution.winner), mv))
    }

    /// After a `solve` of this position that ran out.
    fn costs(&self, history: &PyHistory) -> Vec<(PyMove, f32, f32)> {
        let position = history.0.end();
        let costs = self.0.costs(position).into_iter();
        costs.map(|(mv, [win, loss])| (PyMove::on(position, mv), win, loss)).collect()
    }
}

/// The turns that are left in the game, where counting shows that.
#[pyfunction]
pub fn turns_left(history: &PyHistory) -> Option<u32> {
    solver::turns_left(history.0.end())
}
