//! Turning a batch's reports into what Gymnasium's `reset` and `step` return.

use super::buffers::{Buffer, empty, filled};
use crate::env::{Autoreset, Batch, Config, FinishedGame, Report};
use crate::rules::Reason;
use crate::support::vectorised;
use numpy::{Element, PyArray1};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

type Object<'py> = Bound<'py, PyAny>;

/// The observations and masks that a call has just written.
pub struct Written<'py> {
    pub observation: Object<'py>,
    pub mask: Object<'py>,
}

/// The boards that the last step ended by an illegal action.
fn offenders(batch: &Batch) -> impl Iterator<Item = usize> {
    batch
        .finals()
        .filter(|(_, end)| end.outcome.reason == Reason::IllegalMove)
        .map(|(board, _)| board)
}

fn column<'py, T: Element + Copy + Default>(
    py: Python<'py>,
    buffer: &mut Buffer<T>,
    batch: &Batch,
    field: impl Fn(Report) -> T,
) -> PyResult<Object<'py>> {
    let fill = |cells: &mut [T]| {
        vectorised!(|_| {
            for (cell, &report) in cells.iter_mut().zip(batch.reports()) {
                *cell = field(report);
            }
        },);
    };
    Ok(buffer.write(py, fill)?.0)
}

/// Plain Python values, for a batch of one.
pub fn single<'py>(batch: &Batch, written: Written<'py>) -> PyResult<Bound<'py, PyTuple>> {
    let (py, config, report) = (written.mask.py(), batch.config(), &batch.reports()[0]);
    let info = PyDict::new(py);
    info.set_item(intern!(py, "action_mask"), written.mask)?;
    info.set_item(intern!(py, "player"), report.seat % 2)?;
    info.set_item(intern!(py, "phase"), report.phase)?;
    info.set_item(intern!(py, "discount"), f64::from(report.discount))?;
    info.set_item(intern!(py, "winner"), report.winner)?;
    if config.start.has_teams() {
        info.set_item(intern!(py, "seat"), report.seat)?;
    }
    if config.illegal_loses {
        info.set_item(intern!(py, "illegal"), offenders(batch).next().is_some())?;
    }
    if config.clock.is_some() {
        let left = PyArray1::from_slice(py, &batch.slots()[0].clocks().0.0);
        info.set_item(intern!(py, "time_left"), left)?;
    }
    (written.observation, report.reward, report.winner >= 0, false, info).into_pyobject(py)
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
        let all = filled(py, &[count], |cells| cells.fill(true))?;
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
            reward: Buffer::new(&[count], reuse),
            terminated: Buffer::new(&[count], reuse),
            truncated: Buffer::new(&[count], reuse),
            player: Buffer::new(&[count], reuse),
            phase: Buffer::new(&[count], reuse),
            discount: Buffer::new(&[count], reuse),
            winner: Buffer::new(&[count], reuse),
            seat: Buffer::new(&[count], reuse),
            illegal: Buffer::new(&[count], reuse),
            time_left: Buffer::new(&[count, 2], reuse),
            finals: Finals::new(config, floats, reuse),
            template: template.unbind(),
        })
    }

    pub fn gather<'py>(
        &mut self,
        batch: &Batch,
        written: Written<'py>,
    ) -> PyResult<Bound<'py, PyTuple>> {
        let (py, config) = (written.mask.py(), batch.config());
        let reward = column(py, &mut self.reward, batch, |r| r.reward)?;
        let terminated = column(py, &mut self.terminated, batch, |r| r.winner >= 0)?;
        let truncated = column(py, &mut self.truncated, batch, |_| false)?;
        let discount = column(py, &mut self.discount, batch, |r| r.discount.into())?;
        let winner = column(py, &mut self.winner, batch, |r| r.winner)?;

        let info = self.template.bind(py).copy()?;
        info.set_item(intern!(py, "action_mask"), written.mask)?;
        info.set_item(intern!(py, "player"), column(py, &mut self.player, batch, |r| r.seat & 1)?)?;
        info.set_item(intern!(py, "phase"), column(py, &mut self.phase, batch, |r| r.phase)?)?;
        info.set_item(intern!(py, "discount"), &discount)?;
        info.set_item(intern!(py, "winner"), &winner)?;
        if config.start.has_teams() {
            info.set_item(intern!(py, "seat"), column(py, &mut self.seat, batch, |r| r.seat)?)?;
        }
        if config.illegal_loses {
            let (illegal, ()) = self.illegal.write(py, |cells| {
                cells.fill(false);
                offenders(batch).for_each(|board| cells[board] = true);
            })?;
            info.set_item(intern!(py, "illegal"), illegal)?;
        }
        if config.clock.is_some() {
            let (left, ()) = self.time_left.write(py, |cells| {
                for (pair, slot) in cells.chunks_exact_mut(2).zip(batch.slots()) {
                    pair.copy_from_slice(&slot.clocks().0.0);
                }
            })?;
            info.set_item(intern!(py, "time_left"), left)?;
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
    bytes: Buffer<u8>,
    floats: Option<Buffer<f32>>,
    reuse: bool,
    /// The last holder, and the entries that were set in it.
    kept: Option<Py<PyAny>>,
    set: Vec<usize>,
}

impl Finals {
    fn new(config: &Config, floats: bool, reuse: bool) -> Self {
        let shape = config.planes.shape();
        let floats = floats.then(|| Buffer::new(&shape, false));
        Self { bytes: Buffer::new(&shape, false), floats, reuse, kept: None, set: Vec::new() }
    }

    fn gather<'py>(&mut self, py: Python<'py>, batch: &Batch) -> PyResult<Object<'py>> {
        let holder = match self.kept.take() {
            Some(kept) => {
                let kept = kept.into_bound(py);
                self.set.drain(..).try_for_each(|board| kept.set_item(board, py.None()))?;
                kept
            }
            None => empty::<Py<PyAny>>(py, &[batch.slots().len()])?.into_any(),
        };
        let planes = batch.config().planes;
        for (board, FinishedGame { state, .. }) in batch.finals() {
            let (observation, ()) = match &mut self.floats {
                Some(floats) => floats.write(py, |cells| planes.write_one(state, cells))?,
                None => self.bytes.write(py, |cells| planes.write_one(state, cells))?,
            };
            holder.set_item(board, observation)?;
            self.set.extend(self.reuse.then_some(board));
        }
        self.kept = self.reuse.then(|| holder.clone().unbind());
        Ok(holder)
    }
}
