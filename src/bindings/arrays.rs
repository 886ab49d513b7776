//! Tables and bulk conversions for `amazons.arrays`.

use crate::encoding::TurnIds;
use crate::rules::{Geometry, Square, Symmetry};
use ndarray::{Array2, Array3, aview1, s};
use numpy::{IntoPyArray, PyArray2, PyArray3};
use pyo3::prelude::*;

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
