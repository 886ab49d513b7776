//! `Move`.

use crate::notation::{botzone_line, botzone_move, parse_move, parse_name};
use crate::rules::{Color, Move, NamedMove, Position};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyString, PyType};

/// One whole turn: an amazon, its destination, and where its arrow lands.
///
/// Moves are frozen and hashable, and belong to no board. ``str(move)`` gives ``d1-d7/g7``.
#[pyclass(name = "Move", module = "amazons", frozen, eq, hash)]
#[derive(PartialEq, Eq, Hash, Clone)]
pub struct PyMove(pub NamedMove);

impl PyMove {
    pub fn on(position: &Position, mv: Move) -> Self {
        Self(mv.named(position.geometry()))
    }
}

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

#[pyfunction]
pub fn from_botzone(numbers: [i64; 6], first: Color) -> Option<PyMove> {
    botzone_move(numbers, first).map(PyMove)
}

#[pyfunction]
pub fn to_botzone(mv: NamedMove, first: Color) -> Option<String> {
    botzone_line(mv, first)
}
