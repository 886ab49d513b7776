//! Tables and bulk conversions for `amazons.arrays`.

use super::buffers::empty;
use super::game::PyGame;
use super::signals::interruptible;
use crate::encoding::{ActionSpace, Examples, Planes, TurnIds};
use crate::rules::{Geometry, Square, Symmetry};
use ndarray::{Array2, Array3, aview1, s};
use numpy::{IntoPyArray, PyArray2, PyArray3, PyArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

/// `[symmetry, square]` is the square's image.
#[pyfunction]
pub fn symmetry_squares(
    py: Python<'_>,
    width: usize,
    height: usize,
) -> PyResult<Bound<'_, PyArray2<i64>>> {
    let geometry = Geometry::of(width, height)?;
    let all: Vec<_> = Symmetry::all(geometry).collect();
    let image = |(index, square): (usize, _)| {
        all[index].square(geometry, Square::new(square)).index() as i64
    };
    Ok(Array2::from_shape_fn((all.len(), geometry.area()), image).into_pyarray(py))
}

/// `[symmetry, origin, id]` is the image of a whole-turn id, without the amazon's index.
#[pyfunction]
pub fn symmetry_turns(
    py: Python<'_>,
    width: usize,
    height: usize,
) -> PyResult<Bound<'_, PyArray3<i32>>> {
    let geometry = Geometry::of(width, height)?;
    let ids = TurnIds::new(geometry, 1);
    let mut table = Array3::zeros((Symmetry::all(geometry).len(), geometry.area(), ids.size()));
    for (index, symmetry) in Symmetry::all(geometry).enumerate() {
        for origin in geometry.all() {
            let images = ids.images(symmetry, origin);
            let mut row = table.slice_mut(s![index, origin.index(), ..]);
            row.zip_mut_with(&aview1(&images), |cell, &image| *cell = image as i32);
        }
    }
    Ok(table.into_pyarray(py))
}

/// Observations, masks, actions and outcomes.
#[pyfunction]
pub fn examples<'py>(
    py: Python<'py>,
    games: Vec<Bound<'py, PyGame>>,
    whole_turns: bool,
    territory: bool,
    poll: Py<PyAny>,
) -> PyResult<Bound<'py, PyTuple>> {
    let games: Vec<_> = games.iter().map(|game| &game.get().0).collect();
    let starts = || games.iter().map(|game| game.history.start());
    let largest = starts().max_by_key(|start| TurnIds::for_position(start).amazons());
    let start = largest.ok_or_else(|| PyValueError::new_err("there are no games"))?;
    let planes = Planes::new(start, territory);
    if starts().any(|other| {
        Planes::new(other, territory) != planes || other.is_misere() != start.is_misere()
    }) {
        return Err(PyValueError::new_err(
            "the games must all have the same board size and variant",
        ));
    }
    let (space, per_turn) = if whole_turns {
        (ActionSpace::Turns(TurnIds::for_position(start)), 1)
    } else {
        (ActionSpace::Phases(start.geometry()), 3)
    };
    let rows = per_turn * games.iter().map(|game| game.history.moves().len()).sum::<usize>();
    let arrays = (
        empty::<u8>(py, &[&[rows], &planes.shape()[..]].concat())?,
        empty::<i8>(py, &[rows, space.size()])?,
        empty::<i64>(py, &[rows])?,
        empty::<f32>(py, &[rows])?,
    );
    let mut open =
        (arrays.0.readwrite(), arrays.1.readwrite(), arrays.2.readwrite(), arrays.3.readwrite());
    let mut examples = Examples {
        observations: open.0.as_slice_mut()?,
        masks: bytemuck::cast_slice_mut(open.1.as_slice_mut()?),
        actions: open.2.as_slice_mut()?,
        outcomes: open.3.as_slice_mut()?,
    };
    interruptible(py, &poll, |watch| {
        games
            .iter()
            .try_fold(0, |row, game| watch().map(|()| examples.write(row, game, &planes, &space)))
    })?;
    arrays.into_pyobject(py)
}
