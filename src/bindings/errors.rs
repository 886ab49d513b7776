//! The exception classes, and which error of the core becomes which.

use crate::cgt::Halt;
use crate::encoding::BadAction;
use crate::env::{EnvError, Failure};
use crate::eval::BadEvaluation;
use crate::notation;
use crate::positions::PositionsError;
use crate::rules::{IllegalMove, InvalidClock, InvalidPosition};
use pyo3::exceptions::{PyMemoryError, PyRuntimeError, PyValueError};
use pyo3::{PyErr, create_exception};

create_exception!(amazons, IllegalMoveError, PyValueError, "A move that the rules do not allow.");
create_exception!(amazons, IllegalActionError, PyValueError, "An action that cannot be played.");
create_exception!(
    amazons,
    InvalidPositionError,
    PyValueError,
    "A setup that gives no usable position."
);
create_exception!(amazons, NotationError, PyValueError, "Text that is not a move, square or game.");

macro_rules! raise_as {
    ($($error:ty => $class:ty),+ $(,)?) => {$(
        impl From<$error> for PyErr {
            fn from(error: $error) -> Self {
                <$class>::new_err(error.to_string())
            }
        }
    )+};
}

raise_as! {
    IllegalMove => IllegalMoveError,
    BadAction => IllegalActionError,
    InvalidPosition => InvalidPositionError,
    notation::NotationError => NotationError,
    InvalidClock => PyValueError,
    BadEvaluation => PyValueError,
}

impl From<Halt> for PyErr {
    fn from(error: Halt) -> Self {
        match error {
            Halt::Full => PyMemoryError::new_err(error.to_string()),
            _ => PyValueError::new_err(error.to_string()),
        }
    }
}

impl From<PositionsError> for PyErr {
    fn from(error: PositionsError) -> Self {
        let message = error.to_string();
        match error {
            PositionsError::Mixed { .. } => InvalidPositionError::new_err(message),
            PositionsError::TooMany(_) => PyValueError::new_err(message),
            _ => IllegalMoveError::new_err(message),
        }
    }
}

/// The exception for an environment's error. A lone board goes unnamed.
pub fn env_error(error: EnvError, single: bool) -> PyErr {
    let message = match &error {
        EnvError::Board { failure, .. } if single => failure.to_string(),
        _ => error.to_string(),
    };
    match error {
        EnvError::Board { failure: Failure::Action(_), .. } => IllegalActionError::new_err(message),
        EnvError::Start(_) => InvalidPositionError::new_err(message),
        EnvError::Memory(_) => PyMemoryError::new_err(message),
        EnvError::Board { failure: Failure::Finished, .. }
        | EnvError::NotStarted
        | EnvError::Opponent(_) => PyRuntimeError::new_err(message),
        EnvError::Board { failure: Failure::Cost(_), .. }
        | EnvError::Count { .. }
        | EnvError::Length { .. } => PyValueError::new_err(message),
    }
}
