//! Long work without the GIL that still stops on Ctrl-C.

use crate::support::{Budget, Interrupted, Watch};
use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::prelude::*;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// Taking the GIL can mean a wait of several milliseconds, so it is done seldom.
const LOOK_EVERY: Duration = Duration::from_millis(100);

/// The threads to use, and the function to poll.
pub type Work = (usize, Py<PyAny>);

/// Nodes and seconds.
impl FromPyObject<'_, '_> for Budget {
    type Error = PyErr;

    fn extract(object: Borrowed<PyAny>) -> PyResult<Self> {
        object.extract().map(|(nodes, seconds)| Self::new(nodes, seconds))
    }
}

/// Runs `work` with the GIL released. Now and then it runs the signal handlers and calls `poll`,
/// and it raises whatever they raise.
pub fn interruptible<R: Send>(
    py: Python,
    poll: &Py<PyAny>,
    work: impl FnOnce(Watch) -> Result<R, Interrupted> + Send,
) -> PyResult<R> {
    let mut raised = None;
    let result = py.detach(|| {
        let mut looked = Instant::now();
        work(&mut || {
            if raised.is_none() && looked.elapsed() >= LOOK_EVERY {
                raised =
                    Python::attach(|py| py.check_signals().and_then(|()| poll.call0(py).map(drop)))
                        .err();
                looked = Instant::now();
            }
            if raised.is_some() { Err(Interrupted) } else { Ok(()) }
        })
    });
    match raised {
        Some(error) => Err(error),
        None => result.map_err(|Interrupted| PyKeyboardInterrupt::new_err(())),
    }
}

/// What native work has done so far, for another thread or a poll to read.
#[pyclass(name = "Counter", module = "amazons._core", frozen)]
pub struct PyCounter(pub AtomicU64);

#[pymethods]
impl PyCounter {
    #[new]
    fn new() -> Self {
        Self(0.into())
    }

    fn read(&self) -> u64 {
        self.0.load(Relaxed)
    }
}
