//! The memory of a numpy array, for an environment to write without the GIL, or on another thread.
//!
//! The `numpy` crate's checked borrows cannot leave their thread, and the eight of a step take as long
//! as 100 boards do. They are the safe twin: `buffers::filled` uses them, and tests compare the
//! environment's arrays with those that `Board` makes through it.

#![allow(unsafe_code)]

use bytemuck::Pod;
use numpy::npyffi::{self, NPY_ARRAY_WRITEABLE, NpyTypes, PY_ARRAY_API};
use numpy::{PyArrayDescr, PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::prelude::*;
use std::ptr::{null_mut, slice_from_raw_parts_mut};

/// Why an array does not have a [`Layout`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Misfit {
    Shape,
    Type,
    Strides,
    ReadOnly,
}

/// What an array must be like. Its type is a plain number or `bool`.
pub struct Layout {
    pub shape: Vec<usize>,
    pub dtype: Py<PyArrayDescr>,
    bytes: usize,
}

/// It holds a reference, so numpy neither frees the memory nor resizes it. That does not bind other
/// owners of memory, so `_envs/outputs.py` lends theirs only while the caller runs no Python.
pub struct Cells {
    pub array: Py<PyUntypedArray>,
    memory: *mut [u8],
}

// SAFETY: the memory belongs to no thread.
unsafe impl Send for Cells {}

impl Layout {
    pub fn new(shape: &[usize], dtype: Bound<PyArrayDescr>) -> Self {
        assert!(!dtype.has_object());
        let bytes = shape.iter().product::<usize>() * dtype.itemsize();
        Self { shape: shape.to_vec(), dtype: dtype.unbind(), bytes }
    }

    /// A new array with whatever contents.
    pub fn empty(&self, py: Python) -> PyResult<Cells> {
        let (axes, shape) = (self.shape.len() as _, self.shape.as_ptr().cast_mut().cast());
        let dtype = self.dtype.bind(py).clone().into_dtype_ptr();
        // SAFETY: numpy only reads the shape, takes over the reference to the type, and returns a new
        // array, or null with an exception set.
        let array = unsafe {
            let class = npyffi::get_type_object(py, NpyTypes::PyArray_Type);
            let (strides, data, base) = (null_mut(), null_mut(), null_mut());
            let new = PY_ARRAY_API
                .PyArray_NewFromDescr(py, class, dtype, axes, shape, strides, data, 0, base);
            Bound::from_owned_ptr_or_err(py, new)?.cast_into_unchecked()
        };
        Ok(self.cells(array))
    }

    /// Whether an array can be read in this layout.
    pub fn check(&self, array: &Bound<PyUntypedArray>) -> Result<(), Misfit> {
        if !array.shape().iter().eq(&self.shape) {
            Err(Misfit::Shape)
        } else if !array.dtype().is_equiv_to(self.dtype.bind(array.py())) {
            Err(Misfit::Type)
        } else if !(array.is_c_contiguous() && array.is_aligned()) {
            Err(Misfit::Strides)
        } else {
            Ok(())
        }
    }

    pub fn readable(&self, array: &Bound<PyUntypedArray>) -> Result<Input, Misfit> {
        self.check(array).map(|()| Input(self.cells(array.clone())))
    }

    pub fn writable(&self, array: &Bound<PyUntypedArray>) -> Result<Cells, Misfit> {
        self.check(array)?;
        // SAFETY: the array is alive, and the GIL is held.
        let is_writable = unsafe { (*npyffi::_PyArray_GET_ITEM_DATA(array.as_array_ptr())).flags }
            & NPY_ARRAY_WRITEABLE
            != 0;
        is_writable.then(|| self.cells(array.clone())).ok_or(Misfit::ReadOnly)
    }

    fn cells(&self, array: Bound<PyUntypedArray>) -> Cells {
        // SAFETY: as above.
        let start = unsafe { (*npyffi::_PyArray_GET_ITEM_DATA(array.as_array_ptr())).data };
        Cells { memory: slice_from_raw_parts_mut(start.cast(), self.bytes), array: array.unbind() }
    }
}

impl Cells {
    /// Two that are in use at once must not.
    pub fn overlaps(&self, other: &Self) -> bool {
        let [ours, theirs] = [self, other].map(|cells| cells.memory.addr());
        ours < theirs + other.memory.len() && theirs < ours + self.memory.len()
    }

    pub fn as_mut<T: Pod>(&mut self) -> &mut [T] {
        // SAFETY: the array is contiguous, writable and of this length, and callers refuse arrays that
        // overlap. Python code could still touch it from another thread, as it can during numpy's own
        // functions. That garbles only the contents: every bit pattern is valid, and none is read.
        bytemuck::cast_slice_mut(unsafe { &mut *self.memory })
    }
}

/// An array that is only read.
pub struct Input(Cells);

impl Input {
    pub fn overlaps(&self, other: &Cells) -> bool {
        self.0.overlaps(other)
    }

    pub fn as_slice<T: Pod>(&self) -> &[T] {
        // SAFETY: as for `Cells::as_mut`. A step copies each action before it checks it.
        bytemuck::cast_slice(unsafe { &*self.0.memory })
    }
}
