//! The value inside a Python `States`.

use super::buffers::{computed, empty, filled};
use super::errors::IllegalActionError;
use super::history::PyHistory;
use super::positions::PyPositions;
use super::signals::Work;
use crate::encoding::{Planes, Territory};
use crate::positions::{Positions, States, kind};
use crate::rules::{PackedState, State};
use numpy::{PyArrayMethods, PyReadonlyArray1};
use pyo3::exceptions::{PyIndexError, PyMemoryError, PyValueError};
use pyo3::prelude::*;

type Array<'py> = Bound<'py, PyAny>;

#[pyclass(name = "States", module = "amazons._core")]
pub struct PyStates(pub States);

impl PyStates {
    /// Negative indices count from the end.
    fn rows(&self, indices: PyReadonlyArray1<i64>) -> PyResult<Vec<usize>> {
        let count = self.0.count() as i64;
        let row = |&index: &i64| match (-count..count).contains(&index) {
            true => Ok((if index < 0 { index + count } else { index }) as usize),
            false => Err(PyIndexError::new_err(format!("there is no state {index} among {count}"))),
        };
        indices.as_slice()?.iter().map(row).collect()
    }

    fn column<'py>(&self, py: Python<'py>, of: fn(State) -> i8) -> PyResult<Array<'py>> {
        filled(py, &[self.0.count()], |cells| {
            cells.iter_mut().zip(self.0.iter()).for_each(|(cell, state)| *cell = of(state))
        })
    }

    fn shape(&self, each: &[usize]) -> Vec<usize> {
        [&[self.0.count()], each].concat()
    }
}

#[pymethods]
impl PyStates {
    #[new]
    fn new(positions: &PyPositions) -> Self {
        Self((&positions.0).into())
    }

    #[staticmethod]
    fn join(first: &Self, others: Vec<PyRef<Self>>) -> PyResult<Self> {
        let parts: Vec<_> = [&first.0].into_iter().chain(others.iter().map(|o| &o.0)).collect();
        Ok(Self(States::join(&parts)?))
    }

    fn __len__(&self) -> usize {
        self.0.count()
    }

    #[getter]
    fn like(&self) -> PyHistory {
        PyHistory::at(*self.0.like())
    }

    #[getter]
    fn kind(&self) -> String {
        kind(self.0.like())
    }

    fn gather(&self, indices: PyReadonlyArray1<i64>) -> PyResult<Self> {
        self.0.gather(&self.rows(indices)?).map(Self).ok_or_else(|| PyMemoryError::new_err(()))
    }

    fn scatter(&mut self, indices: PyReadonlyArray1<i64>, others: &Self) -> PyResult<()> {
        let (rows, count) = (self.rows(indices)?, others.0.count());
        if count != rows.len() && count != 1 {
            return Err(PyValueError::new_err(format!(
                "{count} states do not fit {} rows",
                rows.len()
            )));
        } else if count > 0 {
            self.0.check_like(&others.0, rows.first().copied().unwrap_or(0))?;
        }
        self.0.scatter(&rows, &others.0);
        Ok(())
    }

    /// There is an action for each state, in an array that nothing else holds.
    fn step<'py>(
        &self,
        py: Python<'py>,
        actions: PyReadonlyArray1<i64>,
    ) -> PyResult<(Self, Array<'py>, Array<'py>)> {
        let (shape, actions) = (self.shape(&[]), actions.as_slice()?);
        let (rewards, discounts) = (empty::<f32>(py, &shape)?, empty::<f32>(py, &shape)?);
        let mut open = (rewards.readwrite(), discounts.readwrite());
        let cells = (open.0.as_slice_mut()?, open.1.as_slice_mut()?);
        let next = py.detach(|| self.0.step(actions, cells.0, cells.1));
        let next =
            next.map_err(|(row, why)| IllegalActionError::new_err(format!("row {row}: {why}")))?;
        Ok((Self(next), rewards.into_any(), discounts.into_any()))
    }

    fn observations<'py>(
        &self,
        py: Python<'py>,
        territory: Territory,
        floats: bool,
        packed: bool,
        work: Work,
    ) -> PyResult<Array<'py>> {
        let planes = Planes::new(self.0.like(), territory).with_packing(packed);
        let shape = self.shape(&planes.shape());
        if floats {
            computed::<f32>(py, &shape, work, |cells, n, watch| {
                self.0.observe(planes, cells, n, watch)
            })
        } else {
            computed::<u8>(py, &shape, work, |cells, n, watch| {
                self.0.observe(planes, cells, n, watch)
            })
        }
    }

    fn masks<'py>(&self, py: Python<'py>, work: Work) -> PyResult<Array<'py>> {
        computed::<i8>(
            py,
            &self.shape(&[self.0.like().geometry().area()]),
            work,
            |cells, n, watch| self.0.masks(bytemuck::cast_slice_mut(cells), n, watch),
        )
    }

    fn player<'py>(&self, py: Python<'py>) -> PyResult<Array<'py>> {
        self.column(py, |state| state.turn() as i8)
    }

    fn phase<'py>(&self, py: Python<'py>) -> PyResult<Array<'py>> {
        self.column(py, |state| state.phase().index() as i8)
    }

    fn winner<'py>(&self, py: Python<'py>) -> PyResult<Array<'py>> {
        self.column(
            py,
            |s| if s.legal().is_empty() { s.pieces().winner_if_stuck() as i8 } else { -1 },
        )
    }

    fn keys<'py>(&self, py: Python<'py>, symmetric: bool, work: Work) -> PyResult<Array<'py>> {
        computed(py, &self.shape(&[]), work, |keys, n, watch| {
            self.0.keys(symmetric, keys, n, watch)
        })
    }

    fn distances<'py>(&self, py: Python<'py>, work: Work) -> PyResult<Array<'py>> {
        let geometry = self.0.like().geometry();
        let shape = self.shape(&[2, 2, geometry.height(), geometry.width()]);
        computed(py, &shape, work, |cells, n, watch| self.0.distances(cells, n, watch))
    }

    #[classattr]
    const WORDS: usize = PackedState::WORDS;

    fn to_words<'py>(&self, py: Python<'py>) -> PyResult<Array<'py>> {
        filled(py, &self.shape(&[Self::WORDS]), |words| self.0.write_words(words))
    }

    #[staticmethod]
    fn from_words(like: &PyHistory, words: PyReadonlyArray1<u32>) -> PyResult<Self> {
        let like = *like.0.end();
        let refusal =
            |row| PyValueError::new_err(format!("row {row} is no state of {}", kind(&like)));
        States::from_words(like, words.as_slice()?).map(Self).map_err(refusal)
    }

    /// Each state's position at the start of its turn, and the ids that it has chosen since.
    fn turns(&self) -> (PyPositions, Vec<Vec<usize>>) {
        let chosen = |state: State| state.phase().chosen().iter().map(|s| s.index()).collect();
        let starts = Positions::new(*self.0.like(), self.0.iter().map(|state| state.position()));
        (PyPositions(starts), self.0.iter().map(chosen).collect())
    }
}
