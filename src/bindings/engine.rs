//! The engine, and its searches.

use super::evaluators::PyEvaluator;
use super::history::PyHistory;
use super::moves::PyMove;
use super::signals::{Work, interruptible};
use crate::rules::{Move, NamedMove, Position};
use crate::search::{self, Analysis, Engine, EngineState, Parameters, Query, Settings, Variation};
use crate::support::{Budget, Interrupted, in_parallel};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The seed, the games so far, and each search of this game.
type State<H> = (u64, u64, Vec<(H, Option<u64>)>);

/// Nodes and seconds, whose time has not begun to run.
type Limits = (Option<u64>, Option<f64>);

#[pyclass(name = "Engine", module = "amazons._core", frozen)]
pub struct PyEngine(Mutex<Engine>);

impl PyEngine {
    fn lock(&self) -> PyResult<MutexGuard<'_, Engine>> {
        let busy = "this agent is already searching: give each thread its own";
        self.0.try_lock().map_err(|_| PyRuntimeError::new_err(busy))
    }
}

#[pymethods]
impl PyEngine {
    #[new]
    fn new(
        evaluator: &PyEvaluator,
        threads: usize,
        solver: bool,
        parameters: Vec<f32>,
        state: State<PyRef<PyHistory>>,
    ) -> Self {
        let (parameters, (seed, games, searches)) = (Parameters::from_values(&parameters), state);
        let settings =
            Settings { threads, solver, parameters, ..Settings::new(evaluator.0.clone()) };
        let searches = searches.iter().map(|(history, nodes)| (*history.0.end(), *nodes)).collect();
        Self(Engine::resume(settings, EngineState { seed, games, searches }).into())
    }

    fn state(&self) -> PyResult<State<PyHistory>> {
        let EngineState { seed, games, searches } = self.lock()?.state().clone();
        let searches = searches.into_iter().map(|(found, nodes)| (PyHistory::at(found), nodes));
        Ok((seed, games, searches.collect()))
    }
}

/// A move, and the play that a search expects after it.
#[pyclass(name = "Line", module = "amazons._core", frozen, get_all)]
#[derive(Clone)]
pub struct PyLine {
    moves: Vec<PyMove>,
    /// For the side to move.
    score: f32,
    proven: bool,
    visits: u64,
}

/// What a search has found so far.
#[pyclass(name = "Found", module = "amazons._core", frozen, get_all)]
pub struct PyFound {
    lines: Vec<PyLine>,
    nodes: u64,
}

impl PyFound {
    pub fn new(position: &Position, analysis: Analysis, calibrate: impl Fn(f32) -> f32) -> Self {
        let named = |line: &Variation| PyLine {
            moves: line.moves.iter().map(|&mv| PyMove::on(position, mv)).collect(),
            score: line.score(&calibrate),
            proven: line.proven,
            visits: line.visits,
        };
        Self { lines: analysis.lines.iter().map(named).collect(), nodes: analysis.nodes }
    }
}

#[pymethods]
impl PyFound {
    /// The first move of the first line.
    #[getter]
    fn best(&self) -> PyResult<PyMove> {
        let best = self.lines.first().and_then(|line| line.moves.first().cloned());
        best.ok_or_else(|| PyRuntimeError::new_err("the search has no move yet"))
    }
}

pub fn legal(position: &Position, moves: Vec<NamedMove>) -> PyResult<Vec<Move>> {
    Ok(moves.into_iter().map(|mv| position.check(mv)).collect::<Result<_, _>>()?)
}

/// One search, which any thread can watch and stop.
#[pyclass(name = "Search", module = "amazons._core", frozen)]
pub struct PySearch {
    engine: Py<PyEngine>,
    evaluator: PyEvaluator,
    position: Position,
    budget: Budget,
    lines: usize,
    only: Vec<Move>,
    stopped: AtomicBool,
    found: Mutex<Analysis>,
}

#[pymethods]
impl PySearch {
    #[new]
    fn new(
        engine: Py<PyEngine>,
        history: &PyHistory,
        budget: Budget,
        lines: usize,
        only: Vec<NamedMove>,
    ) -> PyResult<Self> {
        let evaluator = PyEvaluator(engine.get().lock()?.settings().evaluator.clone());
        let position = *history.0.end();
        evaluator.0.check(&position)?;
        let (only, (stopped, found)) = (legal(&position, only)?, Default::default());
        Ok(Self { engine, evaluator, position, budget, lines, only, stopped, found })
    }

    fn run(&self, py: Python, poll: Py<PyAny>) -> PyResult<()> {
        let engine = &mut *self.engine.get().lock()?;
        let query = Query { budget: self.budget, lines: self.lines, only: &self.only };
        let show = |found| *self.found.lock().unwrap_or_else(PoisonError::into_inner) = found;
        interruptible(py, &poll, |watch| {
            let watch = &mut || watch().and(Interrupted::if_set(&self.stopped));
            // A stop is no error, and `interruptible` raises what its own watch met.
            _ = engine.search(&self.position, query, watch, show);
            Ok(())
        })
    }

    /// The search ends within milliseconds, and has its lines.
    fn stop(&self) {
        self.stopped.store(true, Relaxed);
    }

    fn found(&self) -> PyFound {
        let found = self.found.lock().unwrap_or_else(PoisonError::into_inner).clone();
        PyFound::new(&self.position, found, |value| self.evaluator.0.calibrate(value))
    }
}

#[pyfunction]
pub fn seconds_on_clock(history: &PyHistory, left: f64, increment: f64) -> f64 {
    search::seconds_on_clock(history.0.end(), left, increment)
}

/// The move of each engine in its game, which must not be over.
#[pyfunction]
pub fn best_moves(
    py: Python,
    searches: Vec<(PyRef<PyEngine>, PyRef<PyHistory>, Limits)>,
    work: Work,
) -> PyResult<Vec<Option<PyMove>>> {
    let mut engines =
        searches.iter().map(|(engine, ..)| engine.lock()).collect::<PyResult<Vec<_>>>()?;
    let mut jobs = Vec::new();
    for (engine, (_, history, limits)) in engines.iter_mut().zip(&searches) {
        engine.settings().evaluator.check(history.0.end())?;
        jobs.push((&mut **engine, *history.0.end(), *limits, None));
    }
    interruptible(py, &work.1, |watch| {
        in_parallel(jobs.iter_mut(), work.0, watch, |(engine, position, limits, mv), watch| {
            let best = engine.best(position, Budget::new(limits.0, limits.1), watch)?;
            *mv = best.map(|line| PyMove::on(position, line.moves[0]));
            Ok(())
        })
    })?;
    Ok(jobs.into_iter().map(|(.., mv)| mv).collect())
}
