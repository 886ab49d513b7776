//! Making and reusing the numpy arrays that the core writes into.

use numpy::{Element, PyArrayDyn, PyArrayMethods, PyReadwriteArrayDyn, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyTuple;
use std::marker::PhantomData;

/// The recipe for an array of one shape and type.
///
/// It calls `numpy.empty`, which raises `MemoryError` where the `numpy` crate would panic.
pub struct Blank<T> {
    arguments: Py<PyTuple>,
    shape: Vec<usize>,
    cell: PhantomData<fn() -> T>,
}

impl<T: Element> Blank<T> {
    pub fn new(py: Python, shape: &[usize]) -> PyResult<Self> {
        let arguments = (PyTuple::new(py, shape)?, T::get_dtype(py)).into_pyobject(py)?.unbind();
        Ok(Self { arguments, shape: shape.to_vec(), cell: PhantomData })
    }

    /// A new array, with whatever contents.
    pub fn make<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArrayDyn<T>>> {
        static EMPTY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        Ok(EMPTY.import(py, "numpy", "empty")?.call1(&self.arguments)?.cast_into()?)
    }

    /// A new array, with the contents that `fill` gives it.
    pub fn filled<'py>(
        &self,
        py: Python<'py>,
        fill: impl FnOnce(&mut [T]),
    ) -> PyResult<Bound<'py, PyAny>> {
        let array = self.make(py)?;
        fill(array.try_readwrite()?.as_slice_mut()?);
        Ok(array.into_any())
    }
}

/// One output of every step: a new array each time, or the same one again.
pub struct Buffer<T> {
    blank: Blank<T>,
    reuse: bool,
    kept: Option<Py<PyAny>>,
}

impl<T: Element> Buffer<T> {
    pub fn new(py: Python, shape: &[usize], reuse: bool) -> PyResult<Self> {
        Ok(Self { blank: Blank::new(py, shape)?, reuse, kept: None })
    }

    /// The array for this step. One that the caller has reshaped or locked is left to them.
    pub fn open<'py>(&mut self, py: Python<'py>) -> PyResult<PyReadwriteArrayDyn<'py, T>> {
        if let Some(kept) = &self.kept
            && let Ok(array) = kept.cast_bound::<PyArrayDyn<T>>(py)
            && array.shape() == self.blank.shape
            && array.is_c_contiguous()
            && let Ok(open) = array.try_readwrite()
        {
            return Ok(open);
        }
        let array = self.blank.make(py)?;
        self.kept = self.reuse.then(|| array.clone().into_any().unbind());
        Ok(array.try_into_readwrite()?)
    }

    /// The array for this step, with these values in it.
    pub fn of<'py>(
        &mut self,
        py: Python<'py>,
        values: impl Iterator<Item = T>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let mut array = self.open(py)?;
        array.as_slice_mut()?.iter_mut().zip(values).for_each(|(cell, value)| *cell = value);
        Ok(array.as_any().clone())
    }
}
