//! The native players, and the random numbers that they draw on.

use super::history::PyHistory;
use super::moves::PyMove;
use super::search::PyEvaluator;
use crate::frozen::Classic;
use crate::notation::NotationError;
use crate::players::{Greedy, Player, Random, Search};
use crate::support::Rng;
use pyo3::prelude::*;
use std::sync::{Mutex, MutexGuard, PoisonError};

#[pyclass(name = "Player", module = "amazons._core", frozen)]
pub struct PyPlayer(pub Box<dyn Player>);

#[pymethods]
impl PyPlayer {
    #[staticmethod]
    fn random() -> Self {
        Self(Box::new(Random))
    }

    #[staticmethod]
    fn greedy() -> Self {
        Self(Box::new(Greedy(Classic::load())))
    }

    #[staticmethod]
    fn search(
        evaluator: &PyEvaluator,
        nodes: Option<u64>,
        seconds: Option<f64>,
        threads: usize,
    ) -> Self {
        Self(Box::new(Search { evaluator: evaluator.0.clone(), nodes, seconds, threads }))
    }

    /// For players that answer within milliseconds: it does not look for Ctrl-C.
    fn choose(&self, py: Python, history: &PyHistory, rng: &PyRng) -> Option<PyMove> {
        let choose = || self.0.choose(history.0.end(), &mut rng.lock(), &mut || Ok(()));
        let choice = if self.0.threads() == 0 { choose() } else { py.detach(choose) };
        Some(PyMove::on(history.0.end(), choice.ok()??))
    }
}

/// A random stream that is the same on every machine. Threads that share one take turns.
#[pyclass(name = "Rng", module = "amazons._core", frozen)]
pub struct PyRng(Mutex<Rng>);

impl PyRng {
    /// Whoever holds this never waits for the GIL, so waiting for it with the GIL is safe.
    fn lock(&self) -> MutexGuard<'_, Rng> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[pymethods]
impl PyRng {
    #[new]
    fn new(seed: u64, index: u64) -> Self {
        Self(Rng::new(seed, index).into())
    }

    fn seed(&self) -> u64 {
        self.lock().seed()
    }

    fn weighted(&self, weights: Vec<f64>) -> usize {
        self.lock().weighted(&weights)
    }

    fn save(&self) -> PyResult<String> {
        Ok(serde_json::to_string(&*self.lock()).map_err(NotationError::new)?)
    }

    #[staticmethod]
    fn load(text: &str) -> PyResult<Self> {
        Ok(Self(serde_json::from_str(text).map_err(NotationError::new)?))
    }
}
