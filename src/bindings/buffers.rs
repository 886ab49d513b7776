//! New numpy arrays that the core fills.

use super::signals::{Work, interruptible};
use crate::support::{Interrupted, Watch};
use numpy::{Element, PyArrayDyn, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;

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
pub fn filled<'py, T: Element>(
    py: Python<'py>,
    shape: &[usize],
    fill: impl FnOnce(&mut [T]),
) -> PyResult<Bound<'py, PyAny>> {
    let array = empty(py, shape)?;
    fill(array.try_readwrite()?.as_slice_mut()?);
    Ok(array.into_any())
}

/// A new array that `fill` writes without the GIL.
pub fn computed<'py, T: Element>(
    py: Python<'py>,
    shape: &[usize],
    (threads, poll): Work,
    fill: impl FnOnce(&mut [T], usize, Watch) -> Result<(), Interrupted> + Send,
) -> PyResult<Bound<'py, PyAny>> {
    let mut array = empty(py, shape)?.try_into_readwrite()?;
    let cells = array.as_slice_mut()?;
    interruptible(py, &poll, |watch| fill(cells, threads, watch))?;
    Ok(array.as_any().clone())
}
