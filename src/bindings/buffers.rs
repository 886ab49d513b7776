//! Making and reusing the numpy arrays that the core writes into.

use crate::encoding::Masks;
use ndarray::{ArrayView, IntoDimension};
use numpy::{Element, PyArrayDyn, PyArrayMethods, PyUntypedArrayMethods, ToPyArray};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;

/// Up to this size, copying an array is quicker than borrowing one from numpy.
const SMALL_BYTES: usize = 4096;

/// A new array with whatever contents. `numpy.empty` raises `MemoryError` where the `numpy` crate
/// would panic.
pub fn empty<'py, T: Element>(
    py: Python<'py>,
    shape: &[usize],
) -> PyResult<Bound<'py, PyArrayDyn<T>>> {
    static EMPTY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    Ok(EMPTY.import(py, "numpy", "empty")?.call1((shape, T::get_dtype(py)))?.cast_into()?)
}

/// A new array with the contents that `fill` gives it.
pub fn filled<'py, T: Element + Copy + Default>(
    py: Python<'py>,
    shape: &[usize],
    fill: impl FnOnce(&mut [T]),
) -> PyResult<Bound<'py, PyAny>> {
    Ok(Buffer::new(shape, false).write(py, fill)?.0)
}

/// ndarray is much quicker with a number of axes that is known when it is compiled.
fn copy_of<'py, T: Element>(py: Python<'py>, shape: &[usize], cells: &[T]) -> Bound<'py, PyAny> {
    fn shaped<'py, T: Element>(
        py: Python<'py>,
        shape: impl IntoDimension,
        cells: &[T],
    ) -> Bound<'py, PyAny> {
        let view = ArrayView::from_shape(shape, cells).expect("there is a cell for each place");
        view.to_pyarray(py).into_any()
    }
    match *shape {
        [length] => shaped(py, length, cells),
        [planes, bytes] => shaped(py, (planes, bytes), cells),
        [planes, height, width] => shaped(py, (planes, height, width), cells),
        _ => shaped(py, shape, cells),
    }
}

/// One output of every step: a new array each time, or the same one again.
pub struct Buffer<T> {
    shape: Vec<usize>,
    source: Source<T>,
}

enum Source<T> {
    Copied(Vec<T>),
    Fresh,
    Reused(Option<Py<PyAny>>),
}

impl<T: Element + Copy + Default> Buffer<T> {
    pub fn new(shape: &[usize], reuse: bool) -> Self {
        let cells: usize = shape.iter().product();
        let source = if reuse {
            Source::Reused(None)
        } else if cells * size_of::<T>() <= SMALL_BYTES {
            Source::Copied(vec![T::default(); cells])
        } else {
            Source::Fresh
        };
        Self { shape: shape.to_vec(), source }
    }

    /// The array for this step, once `fill` has written it, and what `fill` returned.
    pub fn write<'py, R>(
        &mut self,
        py: Python<'py>,
        fill: impl FnOnce(&mut [T]) -> R,
    ) -> PyResult<(Bound<'py, PyAny>, R)> {
        let mut array = match &mut self.source {
            Source::Copied(cells) => {
                let result = fill(cells);
                return Ok((copy_of(py, &self.shape, cells), result));
            }
            Source::Fresh => empty(py, &self.shape)?.try_into_readwrite()?,
            Source::Reused(kept) => {
                // An array that the caller has reshaped or locked is left to them.
                let usable =
                    kept.as_ref().and_then(|kept| kept.cast_bound::<PyArrayDyn<T>>(py).ok());
                let usable = usable.filter(|a| a.shape() == self.shape && a.is_c_contiguous());
                match usable.and_then(|array| array.try_readwrite().ok()) {
                    Some(array) => array,
                    None => {
                        let array = empty(py, &self.shape)?;
                        *kept = Some(array.as_any().clone().unbind());
                        array.try_into_readwrite()?
                    }
                }
            }
        };
        let result = fill(array.as_slice_mut()?);
        Ok((array.as_any().clone(), result))
    }
}

/// Masks are `int8`, as Gymnasium's spaces want them, unless they are packed.
pub enum MaskBuffer {
    Cells(Buffer<i8>),
    Bits(Buffer<u8>),
}

impl MaskBuffer {
    pub fn new(masks: Masks, axis: &[usize], reuse: bool) -> Self {
        let shape = [axis, &[masks.bytes()]].concat();
        if masks.packed {
            Self::Bits(Buffer::new(&shape, reuse))
        } else {
            Self::Cells(Buffer::new(&shape, reuse))
        }
    }

    pub fn write<'py, R>(
        &mut self,
        py: Python<'py>,
        fill: impl FnOnce(&mut [u8]) -> R,
    ) -> PyResult<(Bound<'py, PyAny>, R)> {
        match self {
            Self::Cells(buffer) => buffer.write(py, |cells| fill(bytemuck::cast_slice_mut(cells))),
            Self::Bits(buffer) => buffer.write(py, fill),
        }
    }
}
