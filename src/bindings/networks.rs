//! What a network drives: its engine, and self-play. Both ask for evaluations in the same way.

use super::buffers::filled;
use super::engine::{PyFound, legal};
use super::history::PyHistory;
use super::selfplay::{Game, PyEpisodes, starts};
use crate::encoding::{Planes, Territory};
use crate::rules::{NamedMove, Square};
use crate::search::mcts::{Limits, PolicyHead, SearchConfig};
use crate::search::network::{Choice, NetworkEngine};
use crate::selfplay::{SelfPlay, Settings};
use numpy::PyReadonlyArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use std::sync::{Mutex, PoisonError};

fn batch_shape(rows: usize, planes: &Planes) -> Vec<usize> {
    [&[rows], &planes.shape()[..]].concat()
}

/// Flat logits, and values. Nothing else may hold the arrays, since they are read without the GIL.
type Answer<'py> = [PyReadonlyArray1<'py, f32>; 2];

fn slices<'a>(answer: &'a Answer, rows: usize, head: PolicyHead) -> PyResult<[&'a [f32]; 2]> {
    let (logits, values) = (answer[0].as_slice()?, answer[1].as_slice()?);
    if values.len() != rows || logits.len() != rows * head.width() {
        return Err(PyValueError::new_err("there must be one evaluation for each observation"));
    }
    Ok([logits, values])
}

/// `amazons.selfplay._job.Settings`, already checked.
impl FromPyObject<'_, '_> for Settings {
    type Error = PyErr;

    fn extract(object: Borrowed<PyAny>) -> PyResult<Self> {
        Ok(Self {
            search: SearchConfig {
                simulations: object.getattr("simulations")?.extract()?,
                algorithm: object.getattr("algorithm")?.extract()?,
            },
            territory: object.getattr("territory")?.extract()?,
            endings: object.getattr("endings")?.extract()?,
            batch_size: object.getattr("batch_size")?.extract()?,
            threads: object.getattr("threads")?.extract()?,
        })
    }
}

/// The lock is never taken: it only makes the helper's channels `Sync`.
#[pyclass(name = "SelfPlay", module = "amazons._core")]
pub struct PySelfPlay(Mutex<SelfPlay>);

impl PySelfPlay {
    fn get(&mut self) -> &mut SelfPlay {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

#[pymethods]
impl PySelfPlay {
    #[new]
    fn new(like: &PyHistory, settings: Settings) -> Self {
        Self(SelfPlay::new(*like.0.end(), settings).into())
    }

    fn add(&mut self, py: Python, games: Vec<Game>) -> PyResult<()> {
        let numbered = games.iter().zip(starts(&games));
        let games = numbered.map(|(game, (start, rng))| (game.2, start, rng)).collect();
        let play = self.get();
        py.detach(|| play.add(games)).map_err(PyValueError::new_err)
    }

    #[getter]
    fn queued(&mut self) -> usize {
        self.get().queued()
    }

    #[getter]
    fn finished(&mut self) -> usize {
        self.get().finished()
    }

    fn take(&mut self, first: u64, end: u64) -> Option<PyEpisodes> {
        self.get().take(first..end).map(PyEpisodes)
    }

    fn observe<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let play = self.get();
        let shape = batch_shape(play.observations().len() / play.planes().cells(), play.planes());
        filled(py, &shape, |cells| cells.copy_from_slice(play.observations()))
    }

    #[getter]
    fn width(&mut self) -> usize {
        self.get().head().width()
    }

    fn use_turn_logits(&mut self, width: usize) -> bool {
        self.get().use_turn_logits(width)
    }

    fn answer(&mut self, py: Python, answer: Answer) -> PyResult<()> {
        let play = self.get();
        let rows = play.observations().len() / play.planes().cells();
        let [logits, values] = slices(&answer, rows, play.head())?;
        py.detach(|| play.answer(logits, values));
        Ok(())
    }
}

#[pyclass(name = "NetworkEngine", module = "amazons._core")]
pub struct PyNetworkEngine(NetworkEngine);

#[pymethods]
impl PyNetworkEngine {
    #[new]
    fn new(like: &PyHistory, territory: Territory, leaves: usize) -> Self {
        Self(NetworkEngine::new(Planes::new(like.0.end(), territory), leaves))
    }

    /// `query` is an `amazons._models.searching.Query`, and the games are of this engine's kind.
    fn begin(&mut self, games: Vec<Game>, query: &Bound<PyAny>, least_turns: u32) -> PyResult<()> {
        let (games, only) = (starts(&games), query.getattr("only")?.extract::<Vec<NamedMove>>()?);
        let Some((first, _)) = games.first() else { return Err(PyValueError::new_err("no game")) };
        if !games.iter().all(|(position, _)| position.is_like(first)) {
            return Err(PyValueError::new_err("the boards must be of one kind"));
        }
        let limits = Limits {
            simulations: query.getattr("simulations")?.extract()?,
            budget: query.getattr("limits")?.extract()?,
            strict: query.getattr("strict")?.extract()?,
            leaves: query.getattr("leaves")?.extract()?,
            lines: query.getattr("lines")?.extract()?,
            only: legal(first, only)?,
            temperature: query.getattr("temperature")?.extract()?,
        };
        self.0.begin(games, &limits, least_turns);
        Ok(())
    }

    fn advance(&mut self, py: Python) {
        py.detach(|| self.0.advance());
    }

    fn observe<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let (batch, planes) = (self.0.cache().batch(), self.0.cache().planes());
        filled::<u8>(py, &batch_shape(batch.len(), planes), |cells| {
            py.detach(|| planes.write_all(batch.iter().copied(), cells))
        })
    }

    #[getter]
    fn width(&self) -> usize {
        self.0.cache().head().width()
    }

    fn use_turn_logits(&mut self, width: usize) -> bool {
        self.0.use_turn_logits(width)
    }

    fn answer(&mut self, py: Python, answer: Answer) -> PyResult<()> {
        let cache = self.0.cache();
        let [logits, values] = slices(&answer, cache.batch().len(), cache.head())?;
        py.detach(|| self.0.answer(logits, values));
        Ok(())
    }

    fn stop(&mut self) {
        self.0.stop();
    }

    /// Up to so many `lines` for each of the first `games`.
    fn found(&self, lines: usize, games: usize) -> Vec<PyFound> {
        let found = |one: &Choice| PyFound::new(one.position(), one.analysis(lines), |value| value);
        self.0.choices().iter().take(games).map(found).collect()
    }

    /// For each square of the first game's move, the id and probability of each action there.
    fn policies(&self) -> Vec<Vec<(usize, f32)>> {
        let ids = |policy: Vec<(Square, f32)>| {
            policy.into_iter().map(|(square, probability)| (square.index(), probability)).collect()
        };
        self.0.choices().first().into_iter().flat_map(Choice::policies).map(ids).collect()
    }
}
