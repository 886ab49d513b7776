//! Turning a batch's reports into what Gymnasium's `reset` and `step` return.

use super::buffers::{Blank, Buffer};
use crate::env::{Autoreset, Batch, Config, Report};
use crate::support::Cpu;
use numpy::{PyArray1, PyArrayDyn};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

type Object<'py> = Bound<'py, PyAny>;

/// The observations and masks that a call has just written.
pub struct Written<'py> {
    pub observation: Object<'py>,
    pub mask: Object<'py>,
}

fn winner(report: &Report) -> i8 {
    report.winner.map_or(-1, |winner| winner as i8)
}

/// Plain Python values, for a batch of one.
pub fn single<'py>(batch: &Batch, written: Written<'py>) -> PyResult<Bound<'py, PyTuple>> {
    let (py, config, report) = (written.mask.py(), batch.config(), &batch.reports()[0]);
    let info = PyDict::new(py);
    info.set_item(intern!(py, "action_mask"), written.mask)?;
    info.set_item(intern!(py, "player"), report.seat % 2)?;
    info.set_item(intern!(py, "phase"), report.phase)?;
    info.set_item(intern!(py, "discount"), f64::from(report.discount))?;
    info.set_item(intern!(py, "winner"), winner(report))?;
    if config.start.has_teams() {
        info.set_item(intern!(py, "seat"), report.seat)?;
    }
    if config.illegal_loses {
        info.set_item(intern!(py, "illegal"), report.illegal)?;
    }
    if config.clock.is_some() {
        let left = PyArray1::from_slice(py, &batch.tables()[0].clocks().0.0);
        info.set_item(intern!(py, "time_left"), left)?;
    }
    (written.observation, report.reward, report.winner.is_some(), false, info).into_pyobject(py)
}

/// The arrays with one entry for each board.
pub struct Columns {
    reward: Buffer<f32>,
    terminated: Buffer<bool>,
    truncated: Buffer<bool>,
    player: Buffer<i8>,
    phase: Buffer<i8>,
    discount: Buffer<f32>,
    winner: Buffer<i8>,
    seat: Buffer<i8>,
    illegal: Buffer<bool>,
    time_left: Buffer<f64>,
    finals: Finals,
    /// Every key of `info`, so that a step copies a dict and does not grow one. Gymnasium pairs
    /// each key with a `_key` that says which boards have it: here, always all.
    template: Py<PyDict>,
}

impl Columns {
    pub fn new(
        py: Python,
        config: &Config,
        count: usize,
        floats: bool,
        reuse: bool,
    ) -> PyResult<Self> {
        let all = Blank::<bool>::new(py, &[count])?.filled(py, |cells| cells.fill(true))?;
        all.call_method1("setflags", (false,))?;
        let template = PyDict::new(py);
        let optional = [
            ("seat", config.start.has_teams()),
            ("illegal", config.illegal_loses),
            ("time_left", config.clock.is_some()),
        ];
        let always = ["action_mask", "player", "phase", "discount", "winner"];
        for key in always.into_iter().chain(optional.into_iter().filter(|o| o.1).map(|o| o.0)) {
            template.set_item(key, py.None())?;
            template.set_item(format!("_{key}"), &all)?;
        }
        Ok(Self {
            reward: Buffer::new(py, &[count], reuse)?,
            terminated: Buffer::new(py, &[count], reuse)?,
            truncated: Buffer::new(py, &[count], reuse)?,
            player: Buffer::new(py, &[count], reuse)?,
            phase: Buffer::new(py, &[count], reuse)?,
            discount: Buffer::new(py, &[count], reuse)?,
            winner: Buffer::new(py, &[count], reuse)?,
            seat: Buffer::new(py, &[count], reuse)?,
            illegal: Buffer::new(py, &[count], reuse)?,
            time_left: Buffer::new(py, &[count, 2], reuse)?,
            finals: Finals::new(py, config, count, floats, reuse)?,
            template: template.unbind(),
        })
    }

    pub fn gather<'py>(
        &mut self,
        batch: &Batch,
        written: Written<'py>,
    ) -> PyResult<Bound<'py, PyTuple>> {
        let (py, config) = (written.mask.py(), batch.config());
        let reports = || batch.reports().iter();
        let reward = self.reward.of(py, reports().map(|r| r.reward))?;
        let terminated = self.terminated.of(py, reports().map(|r| r.winner.is_some()))?;
        let truncated = self.truncated.of(py, reports().map(|_| false))?;
        let discount = self.discount.of(py, reports().map(|r| r.discount.into()))?;
        let winner = self.winner.of(py, reports().map(winner))?;

        let info = self.template.bind(py).copy()?;
        info.set_item(intern!(py, "action_mask"), written.mask)?;
        info.set_item(
            intern!(py, "player"),
            self.player.of(py, reports().map(|r| r.seat as i8 & 1))?,
        )?;
        info.set_item(intern!(py, "phase"), self.phase.of(py, reports().map(|r| r.phase as i8))?)?;
        info.set_item(intern!(py, "discount"), &discount)?;
        info.set_item(intern!(py, "winner"), &winner)?;
        if config.start.has_teams() {
            info.set_item(intern!(py, "seat"), self.seat.of(py, reports().map(|r| r.seat as i8))?)?;
        }
        if config.illegal_loses {
            info.set_item(
                intern!(py, "illegal"),
                self.illegal.of(py, reports().map(|r| r.illegal))?,
            )?;
        }
        if config.clock.is_some() {
            let left = batch.tables().iter().flat_map(|table| table.clocks().0.0);
            info.set_item(intern!(py, "time_left"), self.time_left.of(py, left)?)?;
        }
        if config.autoreset == Autoreset::SameStep && batch.finals().next().is_some() {
            let final_info = PyDict::new(py);
            final_info.set_item(intern!(py, "discount"), discount)?;
            final_info.set_item(intern!(py, "_discount"), &terminated)?;
            final_info.set_item(intern!(py, "winner"), winner)?;
            final_info.set_item(intern!(py, "_winner"), &terminated)?;
            info.set_item(intern!(py, "final_obs"), self.finals.gather(py, batch)?)?;
            info.set_item(intern!(py, "_final_obs"), &terminated)?;
            info.set_item(intern!(py, "final_info"), final_info)?;
            info.set_item(intern!(py, "_final_info"), &terminated)?;
        }
        (written.observation, reward, terminated, truncated, info).into_pyobject(py)
    }
}

/// `final_obs`: an array of objects, with an observation for each finished board and `None` for
/// the rest.
struct Finals {
    holder: Blank<Py<PyAny>>,
    bytes: Blank<u8>,
    floats: Option<Blank<f32>>,
    reuse: bool,
    /// The last holder, and the entries that were set in it.
    kept: Option<Py<PyArrayDyn<Py<PyAny>>>>,
    set: Vec<usize>,
}

impl Finals {
    fn new(py: Python, config: &Config, count: usize, floats: bool, reuse: bool) -> PyResult<Self> {
        let shape = config.planes.shape();
        Ok(Self {
            holder: Blank::new(py, &[count])?,
            bytes: Blank::new(py, &shape)?,
            floats: floats.then(|| Blank::new(py, &shape)).transpose()?,
            reuse,
            kept: None,
            set: Vec::new(),
        })
    }

    fn gather<'py>(&mut self, py: Python<'py>, batch: &Batch) -> PyResult<Object<'py>> {
        let holder = match self.kept.take() {
            Some(kept) => {
                let kept = kept.into_bound(py);
                self.set.drain(..).try_for_each(|board| kept.set_item(board, py.None()))?;
                kept
            }
            None => self.holder.make(py)?,
        };
        let (cpu, planes) = (Cpu::current(), batch.config().planes);
        for (board, state) in batch.finals() {
            let observation = match &self.floats {
                Some(floats) => floats.filled(py, |cells| planes.write(cpu, state, cells))?,
                None => self.bytes.filled(py, |cells| planes.write(cpu, state, cells))?,
            };
            holder.set_item(board, observation)?;
            self.set.extend(self.reuse.then_some(board));
        }
        self.kept = self.reuse.then(|| holder.clone().unbind());
        Ok(holder.into_any())
    }
}
