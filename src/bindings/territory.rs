//! The parts of `Board.territory()`.

use super::history::PyHistory;
use super::signals::interruptible;
use crate::rules::{Bitboard, Color};
use crate::support::{Budget, Cpu, Meter};
use crate::territory::{self, Filler, Filling, Goal, Owner, Piece};
use ndarray::{Array2, Array3};
use numpy::{IntoPyArray, PyArray2, PyArray3};
use pyo3::prelude::*;

fn piece(king: bool) -> Piece {
    if king { Piece::King } else { Piece::Queen }
}

/// `[color, row, column]`, with −1 where a side cannot go.
#[pyfunction]
pub fn distances<'py>(
    py: Python<'py>,
    history: &PyHistory,
    king: bool,
) -> Bound<'py, PyArray3<i8>> {
    let (position, geometry) = (history.0.end(), history.0.end().geometry());
    let found = Color::BOTH.map(|color| territory::distances(position, color, piece(king)));
    let cell = |(color, row, column): (usize, usize, usize)| {
        found[color][row * geometry.width() + column].map_or(-1, |d| d as i8)
    };
    Array3::from_shape_fn((2, geometry.height(), geometry.width()), cell).into_pyarray(py)
}

/// +1 where White is nearer, −1 where Black is, and 0 elsewhere.
#[pyfunction]
pub fn nearer<'py>(py: Python<'py>, history: &PyHistory, king: bool) -> Bound<'py, PyArray2<i8>> {
    let (position, geometry) = (history.0.end(), history.0.end().geometry());
    let (mut cells, sign) =
        (Array2::zeros((geometry.height(), geometry.width())), Color::White.sign(position.turn()));
    for (squares, value) in territory::nearer(position, piece(king)).into_iter().zip([sign, -sign])
    {
        squares.into_iter().for_each(|square| cells[geometry.place(square)] = value);
    }
    cells.into_pyarray(py)
}

/// Each amazon, and the number of squares to which it can move.
#[pyfunction]
pub fn mobility(history: &PyHistory) -> Vec<(String, u32)> {
    let position = history.0.end();
    let amazons = Color::BOTH.into_iter().flat_map(|color| position.amazons(color));
    amazons
        .map(|s| {
            (
                position.geometry().name(s).to_string(),
                position.destinations(Cpu::current(), s).len(),
            )
        })
        .collect()
}

/// The owner, the empty squares, the amazons, and bounds on the owner's moves.
type Region = (&'static str, Vec<String>, Vec<String>, Option<(i32, i32)>);

#[pyfunction]
pub fn regions(
    py: Python,
    history: &PyHistory,
    effort: u64,
    poll: Py<PyAny>,
) -> PyResult<Vec<Region>> {
    let position = *history.0.end();
    interruptible(py, &poll, |watch| {
        let (mut filler, mut meter) =
            (Filler::new(Goal::MostMoves), Meter::new(Budget::new(None, None), watch));
        let described = territory::regions(&position).map(|region| {
            let (owner, bounds) = match region.owner {
                Owner::Side(side) => {
                    let theirs = if side == position.turn() { position } else { position.passed() };
                    let Filling { sure, hoped, .. } =
                        filler.fill(&theirs, region.squares, effort, &mut meter);
                    (["white", "black"][side as usize], Some((sure, hoped)))
                }
                Owner::Shared => ("shared", None),
                Owner::Dead => ("dead", None),
            };
            let names = |within: Bitboard| history.names(region.squares & within);
            (owner, names(position.empty()), names(!position.empty()), bounds)
        });
        let described = described.collect();
        meter.finish().map(|_| described)
    })
}
