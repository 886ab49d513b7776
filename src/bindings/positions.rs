//! The immutable value inside a Python `Positions`.

use super::buffers::{computed, empty, filled};
use super::evaluators::PyEvaluator;
use super::history::PyHistory;
use super::signals::{PyCounter, Work};
use crate::encoding::{Planes, Territory};
use crate::frozen::Features;
use crate::notation::fen;
use crate::positions::{Children, Positions, Starts, kind};
use crate::rules::{Color, Position, Variant};
use crate::support::Budget;
use numpy::{PyArrayMethods, PyReadonlyArray1};
use pyo3::exceptions::{PyIndexError, PyValueError};
use pyo3::prelude::*;

type Array<'py> = Bound<'py, PyAny>;

#[pyclass(name = "Positions", module = "amazons._core", frozen)]
pub struct PyPositions(pub Positions);

#[derive(FromPyObject)]
pub enum Part<'py> {
    One(PyRef<'py, PyHistory>),
    Many(PyRef<'py, PyPositions>),
}

impl Part<'_> {
    pub fn positions(&self) -> Positions {
        match self {
            Self::One(history) => Positions::new(*history.0.end(), [*history.0.end()]),
            Self::Many(positions) => positions.0.clone(),
        }
    }

    /// The positions of all the parts, of whatever sizes.
    pub fn flatten(parts: &[Self]) -> Vec<Position> {
        let parts: Vec<_> = parts.iter().map(Self::positions).collect();
        parts.iter().flat_map(Positions::iter).collect()
    }
}

impl PyPositions {
    fn column<'py>(
        &self,
        py: Python<'py>,
        of: fn(Position) -> Option<Color>,
    ) -> PyResult<Array<'py>> {
        filled(py, &[self.0.len()], |cells: &mut [i8]| {
            let colors = self.0.iter().map(|position| of(position).map_or(-1, |color| color as i8));
            py.detach(|| cells.iter_mut().zip(colors).for_each(|(cell, color)| *cell = color));
        })
    }
}

#[pymethods]
impl PyPositions {
    #[new]
    fn new(
        py: Python,
        parts: Vec<Part>,
        variant: (Option<bool>, Option<bool>, Option<Color>),
    ) -> PyResult<Self> {
        let (misere, teams, first) = variant;
        let parts: Vec<_> = parts.iter().map(Part::positions).collect();
        if parts.is_empty() {
            return Err(PyValueError::new_err("there must be a part"));
        }
        py.detach(|| {
            let vary = |part: &Positions| part.map(|p| p.vary(Variant { misere, teams, first }));
            Ok(Self(Positions::join(&parts.iter().map(vary).collect::<Result<Vec<_>, _>>()?)?))
        })
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    #[getter]
    fn like(&self) -> PyHistory {
        PyHistory::at(*self.0.like())
    }

    #[getter]
    fn kind(&self) -> String {
        kind(self.0.like())
    }

    fn board(&self, index: usize) -> PyResult<PyHistory> {
        let position = (index < self.0.len()).then(|| self.0.get(index));
        position.map(PyHistory::at).ok_or_else(|| PyIndexError::new_err(index))
    }

    fn select(&self, py: Python, rows: PyReadonlyArray1<i64>) -> PyResult<Self> {
        let rows = rows.to_vec()?;
        if let Some(&row) = rows.iter().find(|&&row| row as usize >= self.0.len()) {
            return Err(PyIndexError::new_err(row));
        }
        let chosen = rows.iter().map(|&row| self.0.get(row as usize));
        Ok(Self(py.detach(|| Positions::new(*self.0.like(), chosen))))
    }

    fn turn<'py>(&self, py: Python<'py>) -> PyResult<Array<'py>> {
        self.column(py, |position| Some(position.turn()))
    }

    fn winner<'py>(&self, py: Python<'py>) -> PyResult<Array<'py>> {
        self.column(py, |position| position.winner())
    }

    /// `moves` is flat, with three ids for each position.
    fn play(&self, py: Python, moves: PyReadonlyArray1<i64>) -> PyResult<Self> {
        let moves = moves.to_vec()?;
        Ok(Self(py.detach(|| self.0.play(moves.as_chunks().0))?))
    }

    fn children<'py>(
        &self,
        py: Python<'py>,
        limit: Option<u32>,
        seed: u64,
        work: Work,
    ) -> PyResult<(Self, Array<'py>, Array<'py>)> {
        let counted = py.detach(|| Children::count(&self.0, limit))?;
        let (total, mut children) = (counted.total(), self.0.clone());
        let mut parents = empty(py, &[total])?.try_into_readwrite()?;
        let cells = parents.as_slice_mut()?;
        let moves = computed(py, &[total, 3], work, |moves, threads, watch| {
            counted
                .make(seed, cells, moves.as_chunks_mut().0, threads, watch)
                .map(|made| children = made)
        })?;
        Ok((Self(children), parents.as_any().clone(), moves))
    }

    fn observations<'py>(
        &self,
        py: Python<'py>,
        territory: Territory,
        floats: bool,
        packed: bool,
        work: Work,
    ) -> PyResult<Array<'py>> {
        let planes = Planes::new(self.0.like(), territory);
        let planes = planes.with_packing(packed);
        let shape = [&[self.0.len()], &planes.shape()[..]].concat();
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

    fn features<'py>(&self, py: Python<'py>, work: Work) -> PyResult<Array<'py>> {
        let shape = [self.0.len(), Features::WHOLE];
        computed(py, &shape, work, |rows, threads, watch| self.0.features(rows, threads, watch))
    }

    fn patterns<'py>(&self, py: Python<'py>, work: Work) -> PyResult<Array<'py>> {
        let shape = [self.0.len(), self.0.pattern_length()];
        computed(py, &shape, work, |rows, threads, watch| self.0.patterns(rows, threads, watch))
    }

    fn evaluate<'py>(
        &self,
        py: Python<'py>,
        evaluator: &PyEvaluator,
        work: Work,
    ) -> PyResult<Array<'py>> {
        computed(py, &[self.0.len()], work, |values, threads, watch| {
            self.0.evaluate(&*evaluator.0, values, threads, watch)
        })
    }

    fn analyse<'py>(
        &self,
        py: Python<'py>,
        evaluator: &PyEvaluator,
        budget: Budget,
        seed: u64,
        done: &PyCounter,
        work: Work,
    ) -> PyResult<(Array<'py>, Array<'py>)> {
        let mut values = empty(py, &[self.0.len()])?.try_into_readwrite()?;
        let cells = values.as_slice_mut()?;
        let moves = computed(py, &[self.0.len(), 3], work, |moves, threads, watch| {
            self.0.analyse(
                &evaluator.0,
                (budget, seed),
                (moves.as_chunks_mut().0, cells),
                &done.0,
                threads,
                watch,
            )
        })?;
        Ok((moves, values.as_any().clone()))
    }

    fn solve<'py>(
        &self,
        py: Python<'py>,
        budget: Budget,
        done: &PyCounter,
        work: Work,
    ) -> PyResult<Array<'py>> {
        computed(py, &[self.0.len()], work, |winners, threads, watch| {
            self.0.solve(budget, winners, &done.0, threads, watch)
        })
    }

    fn keys<'py>(&self, py: Python<'py>, symmetric: bool, work: Work) -> PyResult<Array<'py>> {
        computed(py, &[self.0.len()], work, |keys, threads, watch| {
            self.0.keys(symmetric, keys, threads, watch)
        })
    }

    fn fens(&self, py: Python) -> Vec<String> {
        py.detach(|| self.0.iter().map(|position| fen(&position)).collect())
    }

    #[staticmethod]
    fn parse(py: Python, like: &PyHistory, fens: Vec<String>) -> PyResult<Self> {
        Ok(Self(py.detach(|| Positions::parse(*like.0.end(), &fens))?))
    }

    fn save(&self) -> Vec<u8> {
        self.0.to_bytes()
    }

    #[staticmethod]
    fn load(like: &PyHistory, bytes: &[u8]) -> PyResult<Self> {
        Ok(Self(Positions::from_bytes(*like.0.end(), bytes)?))
    }
}

#[pyfunction]
pub fn check_starts(like: &PyHistory, parts: Vec<Part>) -> PyResult<()> {
    Ok(Starts::check(like.0.end(), &Part::flatten(&parts), |_| Ok(()))?)
}
