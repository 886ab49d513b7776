//! The evaluators.

use super::history::PyHistory;
use crate::eval::{self, Evaluator, Shipped};
use crate::frozen::Classic;
use pyo3::prelude::*;
use std::sync::Arc;

#[pyclass(name = "Evaluator", module = "amazons._core", frozen)]
pub struct PyEvaluator(pub Arc<dyn Evaluator>);

#[pymethods]
impl PyEvaluator {
    #[staticmethod]
    fn classic() -> Self {
        Self(Arc::new(Classic::load()))
    }

    #[staticmethod]
    fn shipped(normal: &[u8], misere: &[u8]) -> PyResult<Self> {
        Ok(Self(Arc::new(Shipped([eval::read(normal)?, eval::read(misere)?]))))
    }

    #[staticmethod]
    fn read(file: &[u8]) -> PyResult<Self> {
        Ok(Self(eval::read(file)?))
    }

    #[getter]
    fn sharpness(&self) -> f32 {
        self.0.sharpness()
    }

    #[getter]
    fn architecture(&self) -> &'static str {
        self.0.architecture()
    }

    #[getter]
    fn is_for_misere(&self) -> bool {
        !self.0.knows(false)
    }

    /// Raises unless it knows the position's variant.
    fn check(&self, history: &PyHistory) -> PyResult<()> {
        Ok(self.0.check(history.0.end())?)
    }

    /// The value after each legal move, for the side that makes it.
    fn evaluate_moves(&self, history: &PyHistory) -> Vec<f32> {
        let rated = self.0.session(history.0.end()).evaluate_moves(history.0.end());
        rated.into_iter().map(|(_, value)| value).collect()
    }
}

#[pyfunction]
pub fn is_evaluation(content: &[u8]) -> bool {
    eval::is_evaluation(content)
}
