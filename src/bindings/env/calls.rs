//! A call that writes observations and masks, whole or in two halves.

use super::buffer::{Buffer, Reuse, Target};
use super::opponent::{Kind, PyOpponent};
use super::results::Results;
use crate::bindings::cells::{Input, Layout, Misfit};
use crate::bindings::errors::env_error;
use crate::encoding::Cell;
use crate::env::{Batch, EnvError, Opponent, Outputs, Saved, Seeds, Setups};
use crate::support::Helper;
use bytemuck::Pod;
use numpy::{PyUntypedArray, PyUntypedArrayMethods, dtype};
use pyo3::exceptions::{PyRuntimeError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

/// So many boards are done sooner than the GIL could change hands.
const FEW_BOARDS: usize = 32;

/// The caller's two arrays, each with the object to return for it.
pub type Out<'py> = [(Bound<'py, PyUntypedArray>, Bound<'py, PyAny>); 2];

#[derive(Clone, Copy)]
pub enum Call<'a> {
    Load(&'a Saved),
    Reset { seeds: &'a Seeds, setups: &'a Setups, chosen: Option<&'a [bool]> },
    Step { actions: &'a [i64], costs: Option<&'a [f64]> },
    Advance { costs: Option<&'a [f64]> },
}

/// What a call needs besides the batch. It owns its arrays, so the caller may drop them meanwhile.
struct Errand {
    targets: [Target; 2],
    floats: bool,
    are_current: bool,
    /// Whether the arrays are the environment's own.
    is_own: bool,
    opponent: Option<PyOpponent>,
}

impl Errand {
    fn run(&mut self, batch: &mut Batch, call: Call) -> Result<(), EnvError> {
        if self.floats { self.run_as::<f32>(batch, call) } else { self.run_as::<u8>(batch, call) }
    }

    fn run_as<T: Cell + Pod>(&mut self, batch: &mut Batch, call: Call) -> Result<(), EnvError> {
        let [observations, masks] = self.targets.each_mut().map(|target| &mut target.cells);
        let (observations, masks) = (observations.as_mut::<T>(), masks.as_mut());
        let outputs = Outputs { observations, masks, are_current: self.are_current };
        let opponent = self.opponent.as_mut().map(|opponent| opponent as &mut dyn Opponent);
        match call {
            Call::Load(saved) => batch.load(saved, outputs),
            Call::Reset { seeds, setups, chosen } => {
                batch.reset(seeds, setups, chosen, opponent, outputs)
            }
            Call::Step { actions, costs } => batch.step(actions, costs, opponent, outputs),
            Call::Advance { costs } => batch.advance(costs, opponent, outputs),
        }
    }
}

/// The second half of a step.
struct Job {
    batch: Box<Batch>,
    errand: Errand,
    costs: Option<Vec<f64>>,
    done: Option<Result<(), EnvError>>,
}

impl Job {
    fn run(mut self) -> Self {
        let call = Call::Advance { costs: self.costs.as_deref() };
        self.done.get_or_insert_with(|| self.errand.run(&mut self.batch, call));
        self
    }
}

pub struct Caller {
    /// `None` from `send` to `recv`.
    batch: Option<Box<Batch>>,
    /// A step that was sent, unless the helper has it.
    sent: Option<Job>,
    helper: Helper<Job>,
    buffers: [Buffer; 2],
    /// The layout of the caller's masks, if they are `bool`.
    flags: Option<Layout>,
    pub results: Results,
    floats: bool,
    is_single: bool,
    is_readonly: bool,
    /// Whether the environment's own arrays show the boards as they are.
    pub is_shown: bool,
}

impl Caller {
    pub fn new(
        py: Python,
        batch: Batch,
        count: Option<usize>,
        floats: bool,
        reuse: Reuse,
    ) -> PyResult<Self> {
        let (config, axis) = (batch.config(), count.as_slice());
        let masks = Buffer::masks(py, config, axis, reuse);
        Ok(Self {
            flags: (!config.packed_mask)
                .then(|| Layout::new(&masks.layout.shape, dtype::<bool>(py))),
            buffers: [Buffer::observations(py, config, axis, floats, reuse), masks],
            results: Results::new(py, config, count, floats, reuse)?,
            batch: Some(Box::new(batch)),
            sent: None,
            helper: Helper::default(),
            floats,
            is_single: count.is_none(),
            is_readonly: reuse == Reuse::ReadOnly,
            is_shown: false,
        })
    }

    pub fn parts(&mut self) -> PyResult<(&mut Batch, &mut Results)> {
        let sent =
            || PyRuntimeError::new_err("a step has been sent: call recv() before anything else");
        Ok((self.batch.as_deref_mut().ok_or_else(sent)?, &mut self.results))
    }

    pub fn batch(&mut self) -> PyResult<&mut Batch> {
        Ok(self.parts()?.0)
    }

    pub fn call<'py>(
        &mut self,
        py: Python<'py>,
        call: Call,
        input: Option<&Input>,
        opponent: Option<Kind>,
        out: Option<Out>,
    ) -> PyResult<Bound<'py, PyTuple>> {
        let mut errand = self.errand(py, input, opponent, out)?;
        let batch = self.batch()?;
        let is_brief = batch.count() <= FEW_BOARDS && errand.opponent.is_none();
        let done =
            if is_brief { errand.run(batch, call) } else { py.detach(|| errand.run(batch, call)) };
        self.conclude(py, errand, done)
    }

    /// Checks the actions, and leaves the rest to the helper. An opponent that runs Python waits for
    /// `receive`, so that it runs on the caller's thread.
    pub fn send(
        &mut self,
        py: Python,
        actions: &Input,
        costs: Option<&[f64]>,
        opponent: Option<Kind>,
        out: Option<Out>,
    ) -> PyResult<()> {
        let mut errand = self.errand(py, Some(actions), opponent, out)?;
        let is_native = errand.opponent.as_mut().is_none_or(PyOpponent::detach);
        if is_native {
            self.helper.prepare()?;
        }
        let (batch, actions) = (self.batch()?, actions.as_slice());
        py.detach(|| batch.accept(actions, costs)).map_err(|error| env_error(error, false))?;
        let costs = costs.map(<[_]>::to_vec);
        self.sent = self.batch.take().map(|batch| Job { batch, errand, costs, done: None });
        if let Some(job) = self.sent.take_if(|_| is_native) {
            self.helper.start(|| job.run());
        }
        Ok(())
    }

    /// Waits for the helper, if it is at work.
    pub fn settle(&mut self, py: Python) {
        if self.batch.is_none() && self.sent.is_none() {
            self.sent = py.detach(|| self.helper.finish());
        }
    }

    pub fn receive<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        self.settle(py);
        let unsent = || PyRuntimeError::new_err("recv() needs a send() before it, in this process");
        let job = self.sent.take().ok_or_else(unsent)?;
        let job = if job.done.is_some() { job } else { py.detach(|| job.run()) };
        self.batch = Some(job.batch);
        self.conclude(py, job.errand, job.done.unwrap_or(Ok(())))
    }

    pub fn check_out(&mut self, py: Python, out: Out) -> PyResult<()> {
        self.errand(py, None, None, Some(out)).map(drop)
    }

    fn errand(
        &mut self,
        py: Python,
        actions: Option<&Input>,
        opponent: Option<Kind>,
        out: Option<Out>,
    ) -> PyResult<Errand> {
        let (config, is_own) = (self.batch()?.config(), out.is_none());
        let opponent = opponent.map(|kind| PyOpponent::new(kind, *config));
        let [observations, masks] = &mut self.buffers;
        let targets = match out {
            None => [observations.target(py)?, masks.target(py)?],
            Some([first, second]) => {
                let flags =
                    self.flags.as_ref().filter(|flags| flags.check(&second.0) != Err(Misfit::Type));
                let masks = flags.unwrap_or(&masks.layout);
                [lent("observations", &observations.layout, first)?, lent("masks", masks, second)?]
            }
        };
        let [first, second] = targets.each_ref().map(|target| &target.cells);
        if first.overlaps(second) {
            return Err(PyValueError::new_err("the two arrays of out= overlap"));
        }
        if actions.is_some_and(|actions| actions.overlaps(first) || actions.overlaps(second)) {
            return Err(PyValueError::new_err("the actions overlap an array that the step writes"));
        }
        let are_current = self.is_readonly && is_own && self.is_shown;
        Ok(Errand { targets, floats: self.floats, are_current, is_own, opponent })
    }

    fn conclude<'py>(
        &mut self,
        py: Python<'py>,
        errand: Errand,
        done: Result<(), EnvError>,
    ) -> PyResult<Bound<'py, PyTuple>> {
        self.is_shown = errand.is_own && done.is_ok();
        let raised = errand.opponent.and_then(|opponent| opponent.raised);
        done.map_err(|error| raised.unwrap_or_else(|| env_error(error, self.is_single)))?;
        let (batch, results) = self.parts()?;
        results.gather(batch, errand.targets.map(|target| target.shown(py)))
    }
}

/// One array of `out=`.
fn lent(
    name: &str,
    layout: &Layout,
    (array, view): (Bound<PyUntypedArray>, Bound<PyAny>),
) -> PyResult<Target> {
    let cells = layout.writable(&array).map_err(|misfit| {
        let must = |what: String| format!("the {name} of out= must {what}");
        match misfit {
            Misfit::Type => {
                PyTypeError::new_err(must(format!("be {}, not {}", layout.dtype, array.dtype())))
            }
            Misfit::Shape => PyValueError::new_err(must(format!(
                "have shape {:?}, not {:?}",
                layout.shape,
                array.shape()
            ))),
            Misfit::Strides => PyValueError::new_err(must("be C-contiguous and aligned".into())),
            Misfit::ReadOnly => PyValueError::new_err(must("be writable".into())),
        }
    })?;
    Ok(Target { cells, view: Some(view.unbind()) })
}
