//! Enums, to and from Python.

use crate::encoding::Territory;
use crate::env::{Autoreset, OpponentKind};
use crate::notation::records::{Format, Layout, Notation};
use crate::regions::Metric;
use crate::rules::{Color, Reason};
use crate::search::mcts::Algorithm;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyInt, PyString};
use serde::{Deserialize, de::value};
use std::convert::Infallible;

/// These cross as the names that `serde` gives their variants.
macro_rules! by_name {
    ($($enum:ty),+) => {$(
        impl FromPyObject<'_, '_> for $enum {
            type Error = PyErr;

            fn extract(object: Borrowed<PyAny>) -> PyResult<Self> {
                Self::deserialize(value::StrDeserializer::<value::Error>::new(object.extract()?))
                    .map_err(|error| PyValueError::new_err(error.to_string()))
            }
        }
    )+};
}

by_name!(Algorithm, Autoreset, Format, Layout, Metric, Notation, OpponentKind);

/// `False`, `True` or `"lookahead"`.
impl FromPyObject<'_, '_> for Territory {
    type Error = PyErr;

    fn extract(object: Borrowed<PyAny>) -> PyResult<Self> {
        if object.extract::<&str>().is_ok_and(|word| word == "lookahead") {
            return Ok(Self::Lookahead);
        }
        Ok(if object.extract()? { Self::On } else { Self::Off })
    }
}

/// A colour crosses as 0 or 1.
impl FromPyObject<'_, '_> for Color {
    type Error = PyErr;

    fn extract(object: Borrowed<PyAny>) -> PyResult<Self> {
        let color = Self::BOTH.get(object.extract::<usize>()?).copied();
        color.ok_or_else(|| PyValueError::new_err("a colour is 0 or 1"))
    }
}

impl<'py> IntoPyObject<'py> for Color {
    type Target = PyInt;
    type Output = Bound<'py, PyInt>;
    type Error = Infallible;

    fn into_pyobject(self, py: Python<'py>) -> Result<Self::Output, Infallible> {
        (self as u8).into_pyobject(py)
    }
}

/// A reason crosses as its name.
impl FromPyObject<'_, '_> for Reason {
    type Error = PyErr;

    fn extract(object: Borrowed<PyAny>) -> PyResult<Self> {
        let name = object.extract::<&str>()?;
        Self::named(name).ok_or_else(|| {
            let names = Self::ALL.map(Self::name);
            PyValueError::new_err(format!("reason must be one of {names:?}, not {name:?}"))
        })
    }
}

impl<'py> IntoPyObject<'py> for Reason {
    type Target = PyString;
    type Output = Bound<'py, PyString>;
    type Error = Infallible;

    fn into_pyobject(self, py: Python<'py>) -> Result<Self::Output, Infallible> {
        self.name().into_pyobject(py)
    }
}
