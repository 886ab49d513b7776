//! The searches that a network guides: a network's engine, and a batch of training games.

use super::buffers::filled;
use super::engine::{Line, legal, lines};
use super::history::PyHistory;
use super::selfplay::{Game, Played, played, starts};
use crate::encoding::{Planes, Territory};
use crate::rules::NamedMove;
use crate::search::guided::{Effort, Evaluations, NetworkEngine, Style};
use crate::selfplay::{GameBatch, Settings};
use numpy::PyReadonlyArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

fn observe<'py>(py: Python<'py>, evaluations: &Evaluations) -> PyResult<Bound<'py, PyAny>> {
    let shape = [&[evaluations.rows()], &evaluations.planes().shape()[..]].concat();
    filled(py, &shape, |cells| evaluations.observe(cells))
}

/// Flat logits, and values. Nothing else may hold the arrays, since they are read without the GIL.
type Answer<'py> = [PyReadonlyArray1<'py, f32>; 2];

fn slices<'a>([logits, values]: &'a Answer, asked: &Evaluations) -> PyResult<[&'a [f32]; 2]> {
    let (logits, values) = (logits.as_slice()?, values.as_slice()?);
    if values.len() != asked.rows() || logits.len() != values.len() * asked.width() {
        return Err(PyValueError::new_err("there must be one evaluation for each row"));
    }
    Ok([logits, values])
}

/// `amazons.selfplay._plan.Settings`, already checked.
impl FromPyObject<'_, '_> for Settings {
    type Error = PyErr;

    fn extract(object: Borrowed<PyAny>) -> PyResult<Self> {
        Ok(Self {
            style: Style {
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

#[pyclass(name = "GameBatch", module = "amazons._core")]
pub struct PyGameBatch(GameBatch);

#[pymethods]
impl PyGameBatch {
    #[new]
    fn new(games: Vec<Game>, settings: Settings) -> PyResult<Self> {
        GameBatch::new(starts(&games), settings).map(Self).map_err(PyValueError::new_err)
    }

    #[getter]
    fn rows(&self) -> usize {
        self.0.evaluations().rows()
    }

    #[getter]
    fn width(&self) -> usize {
        self.0.evaluations().width()
    }

    fn take_turns(&mut self, width: usize) -> bool {
        self.0.take_turns(width)
    }

    fn observe<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        observe(py, self.0.evaluations())
    }

    fn answer(&mut self, py: Python, answer: Answer) -> PyResult<()> {
        let [logits, values] = slices(&answer, self.0.evaluations())?;
        py.detach(|| self.0.answer(logits, values));
        Ok(())
    }

    #[getter]
    fn finished(&self) -> usize {
        self.0.finished()
    }

    #[getter]
    fn simulations(&self) -> u64 {
        self.0.simulations()
    }

    fn take(&mut self) -> Vec<Played> {
        self.0.take_episodes().into_iter().map(played).collect()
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

    /// By how many turns a position could follow that of the last search.
    fn turns_since(&self, history: &PyHistory) -> Option<u32> {
        let (last, now) = (self.0.last()?, history.0.end());
        now.may_follow(last).then(|| now.arrows().len() - last.arrows().len())
    }

    /// `effort` is an `amazons._analysis.networks.Effort`, and the games are of this engine's kind.
    fn begin(&mut self, games: Vec<Game>, effort: &Bound<PyAny>, continues: bool) -> PyResult<()> {
        let (games, only) = (starts(&games), effort.getattr("only")?.extract::<Vec<NamedMove>>()?);
        let Some((first, _)) = games.first() else { return Err(PyValueError::new_err("no game")) };
        if !games.iter().all(|(position, _)| position.is_like(first)) {
            return Err(PyValueError::new_err("the boards must be of one kind"));
        }
        let effort = Effort {
            simulations: effort.getattr("simulations")?.extract()?,
            budget: effort.getattr("limits")?.extract()?,
            strict: effort.getattr("strict")?.extract()?,
            leaves: effort.getattr("leaves")?.extract()?,
            lines: effort.getattr("lines")?.extract()?,
            only: legal(first, only)?,
            temperature: effort.getattr("temperature")?.extract()?,
        };
        self.0.begin(games, &effort, continues);
        Ok(())
    }

    fn advance(&mut self, py: Python) {
        py.detach(|| self.0.advance());
    }

    #[getter]
    fn rows(&self) -> usize {
        self.0.evaluations().rows()
    }

    #[getter]
    fn width(&self) -> usize {
        self.0.evaluations().width()
    }

    fn take_turns(&mut self, width: usize) -> bool {
        self.0.take_turns(width)
    }

    fn observe<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        observe(py, self.0.evaluations())
    }

    fn answer(&mut self, py: Python, answer: Answer) -> PyResult<()> {
        let [logits, values] = slices(&answer, self.0.evaluations())?;
        py.detach(|| self.0.answer(logits, values));
        Ok(())
    }

    fn stop(&mut self) {
        self.0.stop();
    }

    /// The network's own, for the side to move in the first game.
    fn value(&self) -> f32 {
        self.0.value()
    }

    /// Up to `count` lines for each of the first `games`.
    fn found(&self, count: usize, games: usize) -> Vec<(Vec<Line>, u64)> {
        self.0
            .analyses(count)
            .take(games)
            .map(|(position, found)| lines(position, found, |value| value))
            .collect()
    }

    /// For each square of the first game's move, the id and chance of each action there.
    fn policies(&self) -> Vec<Vec<(usize, f32)>> {
        let ids = |policy: Vec<(crate::rules::Square, f32)>| {
            policy.into_iter().map(|(square, chance)| (square.index(), chance)).collect()
        };
        self.0.policies().into_iter().map(ids).collect()
    }
}
