//! The books inside a Python `Clock`.

use crate::rules::{ByColor, Clocks, Color, TimeControl};
use pyo3::prelude::*;

#[pyclass(name = "Clocks", module = "amazons._core")]
pub struct PyClocks {
    pub control: TimeControl,
    clocks: Clocks,
}

#[pymethods]
impl PyClocks {
    #[new]
    #[pyo3(signature = (seconds, increment, left=None))]
    fn new(seconds: f64, increment: f64, left: Option<[f64; 2]>) -> PyResult<Self> {
        let control = TimeControl::new(seconds, increment)?;
        Ok(Self { control, clocks: left.map_or(control.start(), |left| Clocks(ByColor(left))) })
    }

    #[getter]
    fn seconds(&self) -> f64 {
        self.control.seconds()
    }

    #[getter]
    fn increment(&self) -> f64 {
        self.control.increment()
    }

    #[getter]
    fn left(&self) -> [f64; 2] {
        self.clocks.0.0
    }

    fn charge_turn(&mut self, color: Color, seconds: f64) -> bool {
        let in_time = self.clocks.charge(color, seconds);
        if in_time {
            self.clocks.end_turn(color, self.control);
        }
        in_time
    }
}
