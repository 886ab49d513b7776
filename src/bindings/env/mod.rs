//! The native half of `Env` and `VectorEnv`.

mod buffer;
mod calls;
mod column;
mod finals;
mod keys;
mod opponent;
mod results;
mod settings;

use super::cells::{Input, Layout};
use super::errors::env_error;
use super::game::PyGame;
use super::history::PyHistory;
use super::moves::PyMove;
use super::positions::{Part, PyPositions};
use super::states::PyStates;
use crate::env::{Batch, Config, Saved, Seeds, Setups};
use crate::notation::picture;
use crate::positions::{Positions, States};
use crate::rules::{NamedMove, Position, State};
use calls::{Call, Caller, Out};
use numpy::{PyReadonlyArray1, PyUntypedArray, dtype};
use opponent::Kind;
use pyo3::exceptions::{PyIndexError, PyRuntimeError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use settings::Settings;
use std::sync::{Mutex, MutexGuard, TryLockError};

#[derive(FromPyObject)]
enum OneOrEach<A, B> {
    One(A),
    Each(Vec<B>),
}

#[pyclass(name = "Saved", module = "amazons._core", frozen)]
pub struct PySaved(Saved, Position);

#[pymethods]
impl PySaved {
    fn snapshot(&self) -> String {
        self.0.snapshot(&self.1)
    }

    fn last_member(&self) -> u32 {
        self.0.last_member()
    }
}

#[pyclass(name = "Batch", module = "amazons._core", frozen)]
pub struct PyBatch {
    caller: Mutex<Caller>,
    config: Config,
    /// Its shape is the batch axis, which an `Env` lacks.
    actions: Layout,
}

impl PyBatch {
    fn lock(&self) -> PyResult<MutexGuard<'_, Caller>> {
        match self.caller.try_lock() {
            Ok(caller) => Ok(caller),
            Err(TryLockError::Poisoned(caller)) => Ok(caller.into_inner()),
            Err(TryLockError::WouldBlock) => Err(PyRuntimeError::new_err(
                "this environment is in the middle of another call: give each thread its own",
            )),
        }
    }

    fn state(&self, board: isize) -> PyResult<State> {
        let mut caller = self.lock()?;
        let batch = caller.batch()?;
        let count = batch.count();
        let index = if board < 0 { count.checked_add_signed(board) } else { Some(board as usize) };
        let missing = || PyIndexError::new_err(format!("there is no board {board} among {count}"));
        index.and_then(|index| batch.state(index)).ok_or_else(missing)
    }

    /// `None` unless they are just what a step reads: contiguous `int64`, one for each board.
    fn input(&self, actions: &Bound<PyAny>) -> Option<Input> {
        self.actions.readable(actions.cast::<PyUntypedArray>().ok()?).ok()
    }
}

#[pymethods]
impl PyBatch {
    #[new]
    fn new(py: Python, settings: Settings, count: Option<usize>) -> PyResult<Self> {
        let config = settings.config();
        let batch = Batch::new(config, settings.starts(), count.unwrap_or(1), settings.threads);
        let batch = batch.map_err(|error| env_error(error, count.is_none()))?;
        let caller = Caller::new(py, batch, count, settings.floats, settings.reuse())?;
        let actions = Layout::new(count.as_slice(), dtype::<i64>(py));
        Ok(Self { caller: Mutex::new(caller), config, actions })
    }

    #[getter]
    fn shape(&self) -> Vec<usize> {
        self.config.planes.shape()
    }

    #[getter]
    fn action_count(&self) -> usize {
        self.config.actions.size()
    }

    fn reset<'py>(
        &self,
        py: Python<'py>,
        seeds: OneOrEach<Option<u64>, Option<u64>>,
        setups: OneOrEach<Option<PyRef<'py, PyHistory>>, Part<'py>>,
        chosen: Option<PyReadonlyArray1<bool>>,
        opponent: Option<Kind>,
        out: Option<Out>,
    ) -> PyResult<Bound<'py, PyTuple>> {
        let seeds = &match seeds {
            OneOrEach::One(seed) => Seeds::Shared(seed),
            OneOrEach::Each(seeds) => Seeds::Each(seeds),
        };
        let setups = &match setups {
            OneOrEach::One(None) => Setups::Drawn,
            OneOrEach::One(Some(start)) => Setups::Shared(*start.0.end()),
            OneOrEach::Each(parts) => Setups::Each(Part::flatten(&parts)),
        };
        let chosen = chosen.map(|chosen| chosen.as_array().to_vec());
        let call = Call::Reset { seeds, setups, chosen: chosen.as_deref() };
        self.lock()?.call(py, call, None, opponent, out)
    }

    fn by_board<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyDict>>> {
        self.lock()?.parts().and_then(|(batch, results)| results.by_board(py, batch))
    }

    /// Raises if a step could not write to these arrays.
    fn check_out(&self, py: Python, out: Out) -> PyResult<()> {
        self.lock()?.check_out(py, out)
    }

    /// Raises if a step has been sent and not received.
    fn check_idle(&self) -> PyResult<()> {
        self.lock()?.batch().map(drop)
    }

    fn save(&self) -> PyResult<PySaved> {
        let saved = self.lock()?.batch()?.save().map_err(|error| env_error(error, false))?;
        Ok(PySaved(saved, self.config.start))
    }

    fn load<'py>(&self, py: Python<'py>, saved: &PySaved) -> PyResult<Bound<'py, PyTuple>> {
        self.lock()?.call(py, Call::Load(&saved.0), None, None, None)
    }

    fn read(&self, snapshot: &str) -> PyResult<PySaved> {
        Ok(PySaved(self.lock()?.batch()?.read(snapshot)?.0, self.config.start))
    }

    /// Does nothing if the actions have to be converted first.
    fn step<'py>(
        &self,
        py: Python<'py>,
        actions: &Bound<'py, PyAny>,
        costs: Option<PyReadonlyArray1<f64>>,
        opponent: Option<Kind>,
        out: Option<Out>,
    ) -> PyResult<Option<Bound<'py, PyTuple>>> {
        let Some(input) = self.input(actions) else { return Ok(None) };
        let costs = costs.as_ref().map(|costs| costs.as_slice()).transpose()?;
        let call = Call::Step { actions: input.as_slice(), costs };
        self.lock()?.call(py, call, Some(&input), opponent, out).map(Some)
    }

    /// Returns false if the actions have to be converted first.
    fn send(
        &self,
        actions: &Bound<PyAny>,
        costs: Option<PyReadonlyArray1<f64>>,
        opponent: Option<Kind>,
        out: Option<Out>,
    ) -> PyResult<bool> {
        let Some(input) = self.input(actions) else { return Ok(false) };
        let costs = costs.as_ref().map(|costs| costs.as_slice()).transpose()?;
        self.lock()?.send(actions.py(), &input, costs, opponent, out).map(|()| true)
    }

    fn recv<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        self.lock()?.receive(py)
    }

    /// Waits until no other thread works on a step that was sent.
    fn settle(&self, py: Python) {
        self.lock().into_iter().for_each(|mut caller| caller.settle(py));
    }

    fn step_one<'py>(
        &self,
        py: Python<'py>,
        action: i64,
        cost: Option<f64>,
        opponent: Option<Kind>,
        out: Option<Out>,
    ) -> PyResult<Bound<'py, PyTuple>> {
        let call =
            Call::Step { actions: &[action], costs: cost.as_ref().map(std::slice::from_ref) };
        self.lock()?.call(py, call, None, opponent, out)
    }

    fn sample(&self, py: Python) -> PyResult<Py<PyUntypedArray>> {
        let mut actions = self.actions.empty(py)?;
        self.lock()?.batch()?.sample(actions.as_mut()).map_err(|error| env_error(error, false))?;
        Ok(actions.array)
    }

    fn masks(&self, py: Python) -> PyResult<Py<PyUntypedArray>> {
        let shape = [&self.actions.shape, &[self.action_count()][..]].concat();
        let mut masks = Layout::new(&shape, dtype::<bool>(py)).empty(py)?;
        self.lock()?
            .batch()?
            .write_masks(masks.as_mut())
            .map_err(|error| env_error(error, false))?;
        Ok(masks.array)
    }

    fn board(&self, board: isize) -> PyResult<PyHistory> {
        Ok(PyHistory::at(self.state(board)?.position()))
    }

    fn positions(&self) -> PyResult<PyPositions> {
        let mut caller = self.lock()?;
        let now = caller.batch()?.states().map(|state| state.position());
        Ok(PyPositions(Positions::new(self.config.start, now)))
    }

    fn states(&self) -> PyResult<PyStates> {
        Ok(PyStates(States::new(self.config.start, self.lock()?.batch()?.states())))
    }

    fn encode(&self, board: isize, mv: NamedMove) -> PyResult<Vec<usize>> {
        let position = self.state(board)?.position();
        Ok(self.config.actions.encode(&position, position.check(mv)?))
    }

    fn decode(&self, board: isize, actions: Vec<i64>) -> PyResult<PyMove> {
        let position = self.state(board)?.position();
        Ok(PyMove::on(&position, self.config.actions.decode(&position, &actions)?))
    }

    fn picture(&self, board: isize) -> PyResult<String> {
        Ok(picture(&self.state(board)?))
    }

    /// The squares chosen so far in this turn.
    fn chosen(&self, board: isize) -> PyResult<Vec<String>> {
        let (squares, geometry) =
            (self.state(board)?.phase().chosen(), self.config.start.geometry());
        Ok(squares.into_iter().map(|square| geometry.name(square).to_string()).collect())
    }

    fn take_games(&self) -> PyResult<Vec<PyGame>> {
        Ok(self.lock()?.batch()?.take_games().into_iter().map(PyGame).collect())
    }

    fn snapshot(&self) -> PyResult<String> {
        Ok(self.lock()?.batch()?.snapshot())
    }

    fn restore(&self, snapshot: &str) -> PyResult<()> {
        let mut caller = self.lock()?;
        caller.is_shown = false;
        Ok(caller.batch()?.restore(snapshot)?)
    }
}
