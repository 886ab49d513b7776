//! The parts of `Board.territory()`.

use super::history::PyHistory;
use super::signals::interruptible;
use crate::regions::{self, Metric};
use crate::rules::{Bitboard, Color};
use crate::solver::count_regions;
use crate::support::{Budget, Cpu, Meter};
use ndarray::{Array2, Array3};
use numpy::{IntoPyArray, PyArray2, PyArray3};
use pyo3::prelude::*;

/// `[color, row, column]`, with −1 where a side cannot go.
#[pyfunction]
pub fn distances<'py>(
    py: Python<'py>,
    history: &PyHistory,
    metric: Metric,
) -> Bound<'py, PyArray3<i8>> {
    let (position, geometry) = (history.0.end(), history.0.end().geometry());
    let found = Color::BOTH.map(|color| regions::distances(position, color, metric));
    let cell = |(color, row, column): (usize, usize, usize)| {
        found[color][row * geometry.width() + column].map_or(-1, |d| d as i8)
    };
    Array3::from_shape_fn((2, geometry.height(), geometry.width()), cell).into_pyarray(py)
}

/// +1 where White is nearer, −1 where Black is, and 0 elsewhere.
#[pyfunction]
pub fn nearer<'py>(
    py: Python<'py>,
    history: &PyHistory,
    metric: Metric,
) -> Bound<'py, PyArray2<i8>> {
    let (position, geometry) = (history.0.end(), history.0.end().geometry());
    let (mut cells, sign) =
        (Array2::zeros((geometry.height(), geometry.width())), Color::White.sign(position.turn()));
    for (squares, value) in regions::Nearer::of(position).by(metric).into_iter().zip([sign, -sign])
    {
        squares.into_iter().for_each(|square| cells[geometry.place(square)] = value);
    }
    cells.into_pyarray(py)
}

/// Each amazon, and the number of squares to which it can move.
#[pyfunction]
pub fn mobility(history: &PyHistory) -> Vec<(String, u32)> {
    let position = history.0.end();
    let name = |amazon| position.geometry().name(amazon).to_string();
    let amazons = Color::BOTH.into_iter().flat_map(|color| position.amazons(color));
    amazons.map(|s| (name(s), position.destinations(Cpu::current(), s).len())).collect()
}

/// The owner, the empty squares, the amazons, and bounds on the owner's moves.
type Region = (&'static str, Vec<String>, Vec<String>, Option<(i32, i32)>);

#[pyfunction]
pub fn counted_regions(
    py: Python,
    history: &PyHistory,
    effort: u64,
    poll: Py<PyAny>,
) -> PyResult<Vec<Region>> {
    let position = history.0.end();
    let counted = interruptible(py, &poll, |watch| {
        let mut meter = Meter::new(Budget::new(None, None), watch);
        let counted = count_regions(position, effort, &mut meter);
        meter.finish().map(|_| counted)
    })?;
    let described = counted.into_iter().map(|(region, bounds)| {
        let names = |within: Bitboard| history.names(region.squares & within);
        (region.owner.name(), names(position.empty()), names(!position.empty()), bounds)
    });
    Ok(described.collect())
}
