//! The engine, the solver and the evaluation.

use super::history::PyHistory;
use super::moves::PyMove;
use super::signals::interruptible;
use crate::rules::Color;
use crate::search::{self, Engine, Rater};
use crate::support::{Budget, Meter};
use crate::territory::Weights;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use std::sync::Mutex;

/// The moves, their value for the side to move, and whether it is proven.
type Variation = (Vec<PyMove>, f32, bool);

#[pyclass(name = "Engine", module = "amazons._core", frozen)]
pub struct PyEngine(Mutex<Engine<'static>>);

#[pymethods]
impl PyEngine {
    #[new]
    fn new(threads: usize, seed: u64) -> Self {
        Self(Mutex::new(Engine::new(Weights::tuned(), threads, seed)))
    }

    fn search(
        &self,
        py: Python,
        history: &PyHistory,
        nodes: Option<u64>,
        seconds: Option<f64>,
        lines: usize,
        poll: Py<PyAny>,
    ) -> PyResult<(Vec<Variation>, u64)> {
        let busy = |_| {
            PyRuntimeError::new_err("this agent is already searching: give each thread its own")
        };
        let engine = &mut *self.0.try_lock().map_err(busy)?;
        let (position, budget) = (history.0.end(), Budget::new(nodes, seconds));
        let found =
            interruptible(py, &poll, |watch| engine.search(position, budget, lines, watch))?;
        let named = found.into_iter().map(|line| {
            let moves = line.moves.iter().map(|mv| PyMove(mv.named(position.geometry())));
            (moves.collect(), line.value, line.proven)
        });
        Ok((named.collect(), engine.nodes()))
    }
}

#[pyfunction]
pub fn seconds_on_clock(history: &PyHistory, left: f64, increment: f64) -> f64 {
    search::seconds_on_clock(history.0.end(), left, increment)
}

#[pyfunction]
pub fn solve(
    py: Python,
    history: &PyHistory,
    nodes: Option<u64>,
    seconds: Option<f64>,
    poll: Py<PyAny>,
) -> PyResult<(Option<Color>, Option<PyMove>)> {
    let position = history.0.end();
    let solution = interruptible(py, &poll, |watch| {
        let mut meter = Meter::new(Budget::new(nodes, seconds), watch);
        let solution = search::solve(position, &mut meter);
        meter.finish().map(|_| solution)
    })?;
    let mv =
        solution.and_then(|solution| solution.mv).map(|mv| PyMove(mv.named(position.geometry())));
    Ok((solution.map(|solution| solution.winner), mv))
}

/// The evaluation after each legal move, for the side that makes it.
#[pyfunction]
pub fn rate_moves(history: &PyHistory) -> Vec<f32> {
    Rater::new(Weights::tuned())
        .moves(history.0.end())
        .into_iter()
        .map(|(_, value)| value)
        .collect()
}
