//! The evaluators, the engine and the solver.

use super::history::PyHistory;
use super::moves::PyMove;
use super::signals::{Work, interruptible};
use crate::eval::{self, Evaluator, Learned, Rater, Shipped};
use crate::frozen::Classic;
use crate::rules::{Color, Position};
use crate::search::{self, Analysis, Background, Engine, Variation};
use crate::solver::Solver;
use crate::support::Budget;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// Nodes and seconds.
impl FromPyObject<'_, '_> for Budget {
    type Error = PyErr;

    fn extract(object: Borrowed<PyAny>) -> PyResult<Self> {
        object.extract().map(|(nodes, seconds)| Self::new(nodes, seconds))
    }
}

#[pyclass(name = "Evaluator", module = "amazons._core", frozen)]
pub struct PyEvaluator(pub Arc<dyn Evaluator>);

#[pymethods]
impl PyEvaluator {
    #[staticmethod]
    fn classic() -> Self {
        Self(Arc::new(Classic::load()))
    }

    #[staticmethod]
    fn shipped(files: Vec<PyBackedBytes>) -> PyResult<Self> {
        let standard = Learned::read(files.iter().map(|file| &**file))?;
        Ok(Self(Arc::new(Shipped { standard, others: Classic::load() })))
    }

    #[staticmethod]
    fn read(file: &[u8]) -> PyResult<Self> {
        Ok(Self(Arc::new(Learned::read([file])?)))
    }

    /// Raises unless it knows the position's variant.
    fn check(&self, history: &PyHistory) -> PyResult<()> {
        Ok(self.0.check(history.0.end())?)
    }

    /// The value after each legal move, for the side that makes it.
    fn rate_moves(&self, history: &PyHistory) -> Vec<f32> {
        Rater::new(&*self.0).moves(history.0.end()).into_iter().map(|(_, value)| value).collect()
    }
}

#[pyfunction]
pub fn is_evaluation(content: &[u8]) -> bool {
    eval::is_evaluation(content)
}

/// An engine that keeps its tree from move to move.
#[pyclass(name = "Engine", module = "amazons._core", frozen)]
pub struct PyEngine(Mutex<Engine>);

#[pymethods]
impl PyEngine {
    #[new]
    fn new(evaluator: &PyEvaluator, threads: usize, seed: u64) -> Self {
        Self(Engine::new(evaluator.0.clone(), threads, seed).into())
    }

    fn best(
        &self,
        py: Python,
        history: &PyHistory,
        budget: Budget,
        poll: Py<PyAny>,
    ) -> PyResult<Option<PyMove>> {
        let busy = "this agent is already searching: give each thread its own";
        let engine = &mut *self.0.try_lock().map_err(|_| PyRuntimeError::new_err(busy))?;
        let best = interruptible(py, &poll, |watch| engine.best(history.0.end(), budget, watch))?;
        Ok(best.map(|line| PyMove::on(history.0.end(), line.moves[0])))
    }
}

/// The moves, their value for the side to move, and whether it is proven.
type Line = (Vec<PyMove>, f32, bool);

#[pyclass(name = "Background", module = "amazons._core", frozen)]
pub struct PyBackground(Background, Position);

#[pymethods]
impl PyBackground {
    #[new]
    fn new(
        history: &PyHistory,
        evaluator: &PyEvaluator,
        budget: Budget,
        lines: usize,
        threads: usize,
        seed: u64,
    ) -> PyResult<Self> {
        let (engine, position) =
            (Engine::new(evaluator.0.clone(), threads, seed), *history.0.end());
        Ok(Self(Background::start(engine, position, budget, lines)?, position))
    }

    fn analysis(&self) -> (Vec<Line>, u64) {
        let Analysis { lines, nodes } = self.0.analysis();
        let named = |line: Variation| {
            (
                line.moves.iter().map(|&mv| PyMove::on(&self.1, mv)).collect(),
                line.score(),
                line.proven,
            )
        };
        (lines.into_iter().map(named).collect(), nodes)
    }

    fn wait(&self, py: Python, milliseconds: u64) -> bool {
        py.detach(|| self.0.wait(Duration::from_millis(milliseconds)))
    }

    fn stop(&self) {
        self.0.stop();
    }
}

#[pyfunction]
pub fn seconds_on_clock(history: &PyHistory, left: f64, increment: f64) -> f64 {
    search::seconds_on_clock(history.0.end(), left, increment)
}

/// What native work has done so far, for another thread or a poll to read.
#[pyclass(name = "Counter", module = "amazons._core", frozen)]
pub struct PyCounter(AtomicU64);

#[pymethods]
impl PyCounter {
    #[new]
    fn new() -> Self {
        Self(0.into())
    }

    fn read(&self) -> u64 {
        self.0.load(Relaxed)
    }
}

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
