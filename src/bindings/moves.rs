//! `Move`, and the stream from which random moves are drawn.

use super::history::PyHistory;
use crate::notation::{NotationError, parse_move, parse_name};
use crate::rules::{NamedMove, State};
use crate::search::greedy;
use crate::support::{Cpu, Stream};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyString, PyType};

/// One whole turn: an amazon, its destination, and where its arrow lands.
///
/// Moves are frozen and hashable, and belong to no board. ``str(move)`` gives ``d1-d7/g7``.
#[pyclass(name = "Move", module = "amazons", frozen, eq, hash)]
#[derive(PartialEq, Eq, Hash)]
pub struct PyMove(pub NamedMove);

#[pymethods]
impl PyMove {
    #[new]
    fn new(origin: &str, destination: &str, arrow: &str) -> PyResult<Self> {
        Ok(Self(NamedMove([parse_name(origin)?, parse_name(destination)?, parse_name(arrow)?])))
    }

    /// Read a move from text such as ``d1-d7/g7``.
    #[staticmethod]
    fn parse(text: &str) -> PyResult<Self> {
        Ok(Self(parse_move(text)?))
    }

    /// The square that the amazon leaves.
    #[getter]
    fn origin(&self) -> String {
        self.0.0[0].to_string()
    }

    /// The square on which the amazon lands.
    #[getter]
    fn destination(&self) -> String {
        self.0.0[1].to_string()
    }

    /// The square on which the arrow lands.
    #[getter]
    fn arrow(&self) -> String {
        self.0.0[2].to_string()
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    fn __repr__(&self) -> String {
        format!("Move.parse('{}')", self.0)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (String, String, String)) {
        (py.get_type::<Self>(), self.0.0.map(|name| name.to_string()).into())
    }
}

/// A move crosses as a `Move` or as its text.
impl FromPyObject<'_, '_> for NamedMove {
    type Error = PyErr;

    fn extract(object: Borrowed<PyAny>) -> PyResult<Self> {
        if let Ok(mv) = object.cast::<PyMove>() {
            Ok(mv.get().0)
        } else if let Ok(text) = object.cast::<PyString>() {
            Ok(parse_move(&text.to_string_lossy())?)
        } else {
            let found = object.get_type().name()?;
            Err(PyTypeError::new_err(format!("expected a Move or its text, not {found}")))
        }
    }
}

/// A random stream that is the same on every machine.
#[pyclass(name = "Stream", module = "amazons._core")]
pub struct PyStream(Stream);

#[pymethods]
impl PyStream {
    #[new]
    fn new(seed: u64, index: u64) -> Self {
        Self(Stream::new(seed, index))
    }

    fn seed(&mut self) -> u64 {
        self.0.seed()
    }

    fn random_move(&mut self, history: &PyHistory) -> Option<PyMove> {
        let position = history.0.end();
        let mv = State::new(*position).random_move(Cpu::current(), &mut self.0)?;
        Some(PyMove(mv.named(position.geometry())))
    }

    fn greedy_move(&mut self, py: Python, history: &PyHistory) -> Option<PyMove> {
        let position = history.0.end();
        Some(PyMove(py.detach(|| greedy(position, &mut self.0))?.named(position.geometry())))
    }

    fn save(&self) -> PyResult<String> {
        Ok(serde_json::to_string(&self.0).map_err(NotationError::new)?)
    }

    #[staticmethod]
    fn load(text: &str) -> PyResult<Self> {
        Ok(Self(serde_json::from_str(text).map_err(NotationError::new)?))
    }
}
