//! One output of every step: a new array each time, or the same one again.

use crate::bindings::cells::{Cells, Layout};
use crate::env::Config;
use bytemuck::Pod;
use numpy::{PyArrayDescr, PyUntypedArray, dtype};
use pyo3::prelude::*;
use pyo3::types::PyMemoryView;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reuse {
    Never,
    Writable,
    /// The caller is shown a view that cannot be made writable.
    ReadOnly,
}

/// Memory to write, and the object that the caller then gets.
pub struct Target {
    pub cells: Cells,
    /// If it is not the array itself.
    pub view: Option<Py<PyAny>>,
}

impl Target {
    pub fn shown(self, py: Python<'_>) -> Bound<'_, PyAny> {
        self.view.unwrap_or_else(|| self.cells.array.into_any()).into_bound(py)
    }
}

pub struct Buffer {
    pub layout: Layout,
    reuse: Reuse,
    kept: Option<Py<PyUntypedArray>>,
    view: Option<Py<PyUntypedArray>>,
}

impl Buffer {
    pub fn new(shape: &[usize], dtype: Bound<PyArrayDescr>, reuse: Reuse) -> Self {
        Self { layout: Layout::new(shape, dtype), reuse, kept: None, view: None }
    }

    pub fn observations(
        py: Python,
        config: &Config,
        axis: &[usize],
        floats: bool,
        reuse: Reuse,
    ) -> Self {
        let dtype = if floats { dtype::<f32>(py) } else { dtype::<u8>(py) };
        Self::new(&[axis, &config.planes.shape()].concat(), dtype, reuse)
    }

    /// They are `int8`, as Gymnasium's spaces want them, unless they are packed.
    pub fn masks(py: Python, config: &Config, axis: &[usize], reuse: Reuse) -> Self {
        let dtype = if config.packed_mask { dtype::<u8>(py) } else { dtype::<i8>(py) };
        Self::new(&[axis, &[config.masks().bytes()]].concat(), dtype, reuse)
    }

    /// An array that the caller has reshaped or locked is left to them, and replaced.
    pub fn target(&mut self, py: Python) -> PyResult<Target> {
        let cells = match self.kept.as_ref().map(|kept| self.layout.writable(kept.bind(py))) {
            Some(Ok(cells)) => cells,
            _ => {
                let cells = self.layout.empty(py)?;
                self.kept = (self.reuse != Reuse::Never).then(|| cells.array.clone_ref(py));
                self.view = None;
                cells
            }
        };
        self.view.take_if(|view| self.layout.check(view.bind(py)).is_err());
        if self.reuse == Reuse::ReadOnly && self.view.is_none() {
            let memory = PyMemoryView::from(cells.array.bind(py))?.call_method0("toreadonly")?;
            self.view =
                Some(py.import("numpy")?.call_method1("asarray", (memory,))?.cast_into()?.unbind());
        }
        Ok(Target { cells, view: self.view.as_ref().map(|view| view.clone_ref(py).into_any()) })
    }

    /// The array for this step, once `fill` has written it.
    pub fn write<'py, T: Pod>(
        &mut self,
        py: Python<'py>,
        fill: impl FnOnce(&mut [T]),
    ) -> PyResult<Bound<'py, PyAny>> {
        let mut target = self.target(py)?;
        fill(target.cells.as_mut());
        Ok(target.shown(py))
    }
}
