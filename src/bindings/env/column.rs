//! One key of what a step returns.

use super::buffer::{Buffer, Reuse};
use super::keys::Key;
use crate::env::Batch;
use pyo3::prelude::*;
use pyo3::types::PyString;

type Object<'py> = Bound<'py, PyAny>;

/// A key, and where its entries go.
pub struct Column {
    pub key: &'static Key,
    pub name: Py<PyString>,
    pub buffer: Buffer,
}

impl Column {
    pub fn new(py: Python, key: &'static Key, count: usize, reuse: Reuse) -> Self {
        let (shape, dtype) = key.kind.array(py, count);
        let name = PyString::intern(py, key.name).unbind();
        Self { key, name, buffer: Buffer::new(&shape, dtype, reuse) }
    }

    pub fn array<'py>(&mut self, py: Python<'py>, batch: &Batch) -> PyResult<Object<'py>> {
        self.buffer.write(py, |entries| (self.key.fill)(batch, entries))
    }

    /// For a batch of one.
    pub fn value<'py>(&mut self, py: Python<'py>, batch: &Batch) -> PyResult<Object<'py>> {
        let mut room = [0_u64; 2];
        let entry = &mut bytemuck::bytes_of_mut(&mut room)[..self.key.kind.bytes()];
        (self.key.fill)(batch, entry);
        self.key.kind.value(py, entry)
    }
}
