//! Tables and bulk conversions for `amazons.arrays`.

use super::buffers::{empty, filled};
use super::game::PyGame;
use super::signals::interruptible;
use crate::encoding::{Examples, Planes, Territory, TurnImages};
use crate::rules::{Geometry, Square, Symmetry};
use ndarray::Array2;
use numpy::{IntoPyArray, PyArray2, PyArrayMethods, PyReadonlyArray2, PyReadonlyArray4};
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

#[pyclass(name = "TurnImages", module = "amazons._core", frozen)]
pub struct PyTurnImages(TurnImages);

#[pymethods]
impl PyTurnImages {
    #[new]
    fn new(width: usize, height: usize) -> PyResult<Self> {
        Ok(Self(TurnImages::new(Geometry::of(width, height)?)))
    }

    #[getter]
    fn block_size(&self) -> usize {
        self.0.block_size()
    }

    /// `[board, id]` is the id's image. `own[board, square]` marks the side's amazons.
    fn of<'py>(
        &self,
        own: PyReadonlyArray2<'py, bool>,
        symmetries: Vec<usize>,
        size: usize,
    ) -> PyResult<Bound<'py, PyAny>> {
        filled(own.py(), &[symmetries.len(), size], |images| {
            let boards = own.as_array().into_outer_iter().zip(&symmetries);
            for ((own, &symmetry), images) in boards.zip(images.chunks_mut(size)) {
                let amazons = (0..own.len()).filter(|&square| own[square]).map(Square::new);
                self.0.write(symmetry, amazons.collect(), images);
            }
        })
    }
}

/// The observations with the lookahead planes that begin as these do.
#[pyfunction]
pub fn with_lookahead<'py>(
    observations: PyReadonlyArray4<'py, u8>,
    teams: bool,
    misere: bool,
) -> PyResult<Bound<'py, PyAny>> {
    let (py, (rows, count, height, width)) = (observations.py(), observations.as_array().dim());
    let planes = Planes::of(Geometry::of(width, height)?, teams, Territory::Lookahead);
    let given = observations.as_slice()?;
    if count * planes.area() < planes.piece_cells() {
        return Err(PyValueError::new_err(format!("{count} planes are too few for this variant")));
    }
    filled(py, &[rows, planes.count(), height, width], |cells| {
        let pairs = given.chunks(count * planes.area()).zip(cells.chunks_mut(planes.cells()));
        py.detach(|| pairs.for_each(|(pieces, cells)| planes.complete(pieces, misere, cells)));
    })
}

/// Observations, masks, actions and outcomes.
#[pyfunction]
pub fn examples<'py>(
    py: Python<'py>,
    games: Vec<Bound<'py, PyGame>>,
    whole_turns: bool,
    territory: Territory,
    poll: Py<PyAny>,
) -> PyResult<Bound<'py, PyTuple>> {
    let games: Vec<_> = games.iter().map(|game| &game.get().0).collect();
    let (planes, space, rows) =
        Examples::layout(&games, whole_turns, territory).map_err(PyValueError::new_err)?;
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

/// `planes` is `(batch, planes, height, width)`, with at least the planes of the pieces.
#[pyfunction]
pub fn sight<'py>(
    py: Python<'py>,
    planes: numpy::PyReadonlyArray4<u8>,
    check: bool,
) -> PyResult<Bound<'py, PyAny>> {
    let ((batch, count, height, width), planes) = (planes.as_array().dim(), planes.as_slice()?);
    let (area, boards) = (height * width, planes.chunks((count * height * width).max(1)));
    if count < 5
        || area == 0
        || check && !boards.clone().all(|one| crate::encoding::marks_pieces(one, area))
    {
        return Err(PyValueError::new_err("these are not the planes of an observation"));
    }
    filled(py, &[batch, area, area], |cells: &mut [u8]| {
        let pairs = boards.zip(cells.chunks_mut(area * area));
        py.detach(|| {
            pairs.for_each(|(one, sight)| crate::encoding::write_sight(one, height, width, sight))
        })
    })
}
