//! The native players, and the random numbers that they draw on.

use super::history::PyHistory;
use super::moves::PyMove;
use crate::frozen::{Classic, Greedy};
use crate::notation::NotationError;
use crate::players::{Player, Random};
use crate::support::Rng;
use pyo3::prelude::*;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// With fewer evaluations than this, a move is found sooner than the GIL could change hands.
const WORTH_RELEASING: u32 = 100;

#[pyclass(name = "Player", module = "amazons._core", frozen)]
pub struct PyPlayer(pub Box<dyn Player>);

#[pymethods]
impl PyPlayer {
    #[staticmethod]
    fn random() -> Self {
        Self(Box::new(Random))
    }

    #[staticmethod]
    fn greedy(moves: u32, epsilon: f32) -> Self {
        Self(Box::new(Greedy { classic: Classic::shared(), moves, epsilon }))
    }

    fn choose(&self, py: Python, history: &PyHistory, rng: &PyRng) -> Option<PyMove> {
        let choose = || {
            let mut rng = rng.lock();
            let mut games = [(*history.0.end(), rng.clone())];
            let choice = self.0.choose(&mut games)[0];
            *rng = games[0].1.clone();
            choice
        };
        let choice = if self.0.effort() < WORTH_RELEASING { choose() } else { py.detach(choose) };
        Some(PyMove::on(history.0.end(), choice?))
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
