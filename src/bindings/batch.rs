//! The native half of `Env` and `VectorEnv`.

use super::buffers::{Buffer, MaskBuffer};
use super::clock::PyClocks;
use super::errors::env_error;
use super::game::PyGame;
use super::history::PyHistory;
use super::moves::PyMove;
use super::opponent::{Kind, PyOpponent};
use super::positions::{Part, PyPositions};
use super::results::{self, Columns, Rows, Written};
use crate::encoding::{ActionSpace, Cell, Planes};
use crate::env::{
    Autoreset, Batch, Config, Opponent, OpponentKind, Outputs, Saved, Seeds, Setups, Shaping,
};
use crate::notation::picture;
use crate::positions::{Positions, Starts};
use crate::rules::{Color, NamedMove, State};
use numpy::{Element, PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::exceptions::{PyIndexError, PyRuntimeError};
use pyo3::types::{PyDict, PyTuple};
use pyo3::{intern, prelude::*};
use std::sync::{Mutex, MutexGuard, TryLockError};

/// `amazons._envs.native.Settings`, already checked.
#[derive(FromPyObject)]
pub struct Settings<'py> {
    start: PyRef<'py, PyHistory>,
    whole_turns: bool,
    floats: bool,
    packed: bool,
    packed_mask: bool,
    starts: Vec<Part<'py>>,
    opening_turns: u32,
    last_step: Option<u32>,
    illegal_loses: bool,
    autoreset: Autoreset,
    opponent: OpponentKind,
    side: Option<Color>,
    clock: Option<PyRef<'py, PyClocks>>,
    record: bool,
    territory: bool,
    adjudicate: bool,
    shaping: Option<(f32, f32)>,
    reuse: bool,
    threads: usize,
}

impl Settings<'_> {
    fn config(&self) -> Config {
        let start = *self.start.0.end();
        let planes = Planes::new(&start, self.territory);
        Config {
            start,
            actions: ActionSpace::new(&start, self.whole_turns),
            planes: if self.packed { planes.packed() } else { planes },
            packed_mask: self.packed_mask,
            last_step: self.last_step,
            illegal_loses: self.illegal_loses,
            autoreset: self.autoreset,
            opponent: self.opponent,
            side: self.side,
            clock: self.clock.as_ref().map(|clock| clock.control),
            record: self.record,
            adjudicate: self.adjudicate,
            shaping: self.shaping.map(|(weight, gamma)| Shaping { weight, gamma }),
        }
    }
}

#[derive(Clone, Copy)]
enum Call<'a> {
    Load(&'a Saved),
    Reset { seeds: &'a Seeds, setups: &'a Setups, chosen: Option<&'a [bool]> },
    Step { actions: &'a [i64], costs: Option<&'a [f64]> },
}

enum Observations {
    Bytes(Buffer<u8>),
    Floats(Buffer<f32>),
}

struct Inner {
    batch: Batch,
    observations: Observations,
    masks: MaskBuffer,
    /// `None` for an `Env`, whose results have no batch axis.
    columns: Option<Columns>,
    rows: Rows,
}

impl Inner {
    fn call<'py>(
        &mut self,
        py: Python<'py>,
        call: Call,
        opponent: Option<Kind>,
    ) -> PyResult<Bound<'py, PyTuple>> {
        let Self { batch, masks, columns, .. } = self;
        let single = columns.is_none();
        let written = match &mut self.observations {
            Observations::Bytes(cells) => run(py, batch, call, opponent, cells, masks, single)?,
            Observations::Floats(cells) => run(py, batch, call, opponent, cells, masks, single)?,
        };
        match columns {
            Some(columns) => columns.gather(batch, written),
            None => results::single(batch, written),
        }
    }
}

fn run<'py, T: Cell + Element>(
    py: Python<'py>,
    batch: &mut Batch,
    call: Call,
    opponent: Option<Kind>,
    observations: &mut Buffer<T>,
    masks: &mut MaskBuffer,
    single: bool,
) -> PyResult<Written<'py>> {
    let mut asked = opponent.map(|kind| PyOpponent::new(kind, *batch.config()));
    let opponent = asked.as_mut().map(|asked| asked as &mut dyn Opponent);
    // One board is done sooner than the GIL could change hands.
    let brief = single && opponent.is_none();
    let (observation, inner) = observations.write(py, |observations| {
        masks.write(py, |masks| {
            let outputs = Outputs { observations, masks };
            let work = || match call {
                Call::Load(saved) => batch.load(saved, outputs),
                Call::Reset { seeds, setups, chosen } => {
                    batch.reset(seeds, setups, chosen, opponent, outputs)
                }
                Call::Step { actions, costs } => batch.step(actions, costs, opponent, outputs),
            };
            if brief { work() } else { py.detach(work) }
        })
    })?;
    let (mask, done) = inner?;
    done.map_err(|error| asked.and_then(|o| o.raised).unwrap_or_else(|| env_error(error, single)))?;
    Ok(Written { observation, mask })
}

#[derive(FromPyObject)]
enum OneOrEach<A, B> {
    One(A),
    Each(Vec<B>),
}

#[pyclass(name = "Saved", module = "amazons._core", frozen)]
pub struct PySaved(Saved);

#[pymethods]
impl PySaved {
    fn snapshot(&self) -> String {
        self.0.snapshot()
    }

    fn last_member(&self) -> u32 {
        self.0.last_member()
    }
}

#[pyclass(name = "Batch", module = "amazons._core", frozen)]
pub struct PyBatch {
    inner: Mutex<Inner>,
    config: Config,
    /// The batch axis, or nothing for an `Env`.
    axis: Vec<usize>,
}

impl PyBatch {
    fn lock(&self) -> PyResult<MutexGuard<'_, Inner>> {
        match self.inner.try_lock() {
            Ok(inner) => Ok(inner),
            Err(TryLockError::Poisoned(inner)) => Ok(inner.into_inner()),
            Err(TryLockError::WouldBlock) => Err(PyRuntimeError::new_err(
                "this environment is in the middle of another call: give each thread its own",
            )),
        }
    }

    fn state(&self, board: isize) -> PyResult<State> {
        let inner = self.lock()?;
        let slots = inner.batch.slots();
        let index =
            if board < 0 { slots.len().checked_add_signed(board) } else { Some(board as usize) };
        let slot = index.and_then(|index| slots.get(index));
        let missing =
            || PyIndexError::new_err(format!("there is no board {board} among {}", slots.len()));
        Ok(*slot.ok_or_else(missing)?.state())
    }
}

#[pymethods]
impl PyBatch {
    #[new]
    fn new(py: Python, settings: Settings, count: Option<usize>) -> PyResult<Self> {
        let (positions, opening_turns) = (Part::flatten(&settings.starts), settings.opening_turns);
        let (config, Settings { floats, reuse, threads, .. }) = (settings.config(), settings);
        let batch =
            Batch::new(config, Starts { positions, opening_turns }, count.unwrap_or(1), threads);
        let batch = batch.map_err(|error| env_error(error, count.is_none()))?;
        let axis = Vec::from_iter(count);
        let shape = [&axis, &config.planes.shape()[..]].concat();
        let inner = Inner {
            batch,
            observations: if floats {
                Observations::Floats(Buffer::new(&shape, reuse))
            } else {
                Observations::Bytes(Buffer::new(&shape, reuse))
            },
            masks: MaskBuffer::new(config.masks(), &axis, reuse),
            columns: count
                .map(|count| Columns::new(py, &config, count, floats, reuse))
                .transpose()?,
            rows: Rows::default(),
        };
        Ok(Self { inner: Mutex::new(inner), config, axis })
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
        self.lock()?.call(py, Call::Reset { seeds, setups, chosen: chosen.as_deref() }, opponent)
    }

    /// The last `info` as a dict for each board, less the masks.
    fn by_board<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyDict>>> {
        let Inner { batch, rows, .. } = &mut *self.lock()?;
        rows.of(py, batch)
    }

    fn save(&self) -> PyResult<PySaved> {
        self.lock()?.batch.save().map(PySaved).map_err(|error| env_error(error, false))
    }

    fn load<'py>(&self, py: Python<'py>, saved: &PySaved) -> PyResult<Bound<'py, PyTuple>> {
        self.lock()?.call(py, Call::Load(&saved.0), None)
    }

    fn read(&self, snapshot: &str) -> PyResult<PySaved> {
        Ok(PySaved(self.lock()?.batch.read(snapshot)?.0))
    }

    /// Does nothing unless `actions` are just what it reads: contiguous `int64`, one for each board.
    fn step<'py>(
        &self,
        py: Python<'py>,
        actions: &Bound<'py, PyAny>,
        costs: Option<PyReadonlyArray1<f64>>,
        opponent: Option<Kind>,
    ) -> PyResult<Option<Bound<'py, PyTuple>>> {
        let array = actions.cast::<PyArray1<i64>>().ok().and_then(|a| a.try_readonly().ok());
        let actions = array.as_ref().and_then(|array| array.as_slice().ok());
        let Some(actions) = actions.filter(|actions| self.axis == [actions.len()]) else {
            return Ok(None);
        };
        let costs = costs.as_ref().map(|costs| costs.as_slice()).transpose()?;
        self.lock()?.call(py, Call::Step { actions, costs }, opponent).map(Some)
    }

    fn step_one<'py>(
        &self,
        py: Python<'py>,
        action: i64,
        cost: Option<f64>,
        opponent: Option<Kind>,
    ) -> PyResult<Bound<'py, PyTuple>> {
        let costs = cost.as_ref().map(std::slice::from_ref);
        self.lock()?.call(py, Call::Step { actions: &[action], costs }, opponent)
    }

    fn sample<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let batch = &mut self.lock()?.batch;
        let (actions, done) =
            Buffer::new(&self.axis, false).write(py, |cells| batch.sample(cells))?;
        done.map(|()| actions).map_err(|error| env_error(error, false))
    }

    fn masks<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let batch = &self.lock()?.batch;
        let mut buffer = Buffer::new(&[&self.axis, &[self.action_count()][..]].concat(), false);
        let (masks, done) = buffer.write(py, |cells| batch.write_masks(cells))?;
        done.map_err(|error| env_error(error, false))?;
        masks.call_method1(intern!(py, "view"), (numpy::dtype::<bool>(py),))
    }

    fn board(&self, board: isize) -> PyResult<PyHistory> {
        Ok(PyHistory::at(self.state(board)?.position()))
    }

    fn positions(&self) -> PyResult<PyPositions> {
        let inner = self.lock()?;
        let now = inner.batch.slots().iter().map(|slot| slot.state().position());
        Ok(PyPositions(Positions::new(self.config.start, now)))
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
        Ok(self.lock()?.batch.take_games().into_iter().map(PyGame).collect())
    }

    fn snapshot(&self) -> PyResult<String> {
        Ok(self.lock()?.batch.snapshot())
    }

    fn restore(&self, snapshot: &str) -> PyResult<()> {
        Ok(self.lock()?.batch.restore(snapshot)?)
    }
}
