//! Turning a batch's reports into what Gymnasium's `reset` and `step` return.

use super::buffers::{Buffer, filled};
use super::finals::{Finals, flags};
use crate::env::{Autoreset, Batch, Config, FinishedGame, OpponentKind, Report};
use crate::rules::Reason;
use crate::support::vectorised;
use numpy::{Element, PyArray1};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;

type Object<'py> = Bound<'py, PyAny>;

/// The observations and masks that a call has just written.
pub struct Written<'py> {
    pub observation: Object<'py>,
    pub mask: Object<'py>,
}

fn is_illegal(game: &FinishedGame) -> bool {
    game.outcome.is_some_and(|outcome| outcome.reason == Reason::IllegalMove)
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

/// Adds what a report says, as plain Python values.
fn describe(info: &Bound<PyDict>, config: &Config, report: &Report) -> PyResult<()> {
    let py = info.py();
    info.set_item(intern!(py, "player"), report.seat % 2)?;
    info.set_item(intern!(py, "phase"), report.phase)?;
    info.set_item(intern!(py, "discount"), f64::from(report.discount))?;
    info.set_item(intern!(py, "winner"), report.winner)?;
    if config.start.has_teams() {
        info.set_item(intern!(py, "seat"), report.seat)?;
    }
    if config.illegal_loses {
        info.set_item(intern!(py, "illegal"), false)?;
    }
    Ok(())
}

/// For a batch of one.
pub fn single<'py>(batch: &Batch, written: Written<'py>) -> PyResult<Bound<'py, PyTuple>> {
    let (py, config, report) = (written.mask.py(), batch.config(), &batch.reports()[0]);
    let info = PyDict::new(py);
    info.set_item(intern!(py, "action_mask"), written.mask)?;
    describe(&info, config, report)?;
    if batch.finals().any(|(_, game)| is_illegal(game)) {
        info.set_item(intern!(py, "illegal"), true)?;
    }
    if config.clock.is_some() {
        let left = PyArray1::from_slice(py, &batch.slots()[0].clocks().0.0);
        info.set_item(intern!(py, "time_left"), left)?;
    }
    if let Some(member) = batch.members().first() {
        info.set_item(intern!(py, "opponent"), member)?;
    }
    (written.observation, report.reward, report.winner >= 0, false, info).into_pyobject(py)
}

/// A dict for each board. Few reports differ, and a dict is copied far sooner than it is filled.
#[derive(Default)]
pub struct Rows(FxHashMap<[i8; 4], Py<PyDict>>);

impl Rows {
    pub fn of<'py>(&mut self, py: Python<'py>, batch: &Batch) -> PyResult<Vec<Bound<'py, PyDict>>> {
        let mut rows = Vec::with_capacity(batch.reports().len());
        for (board, report) in batch.reports().iter().enumerate() {
            let key = [report.discount, report.winner, report.seat, report.phase];
            if let Entry::Vacant(entry) = self.0.entry(key) {
                describe(entry.insert(PyDict::new(py).unbind()).bind(py), batch.config(), report)?;
            }
            let row = self.0[&key].bind(py).copy()?;
            if batch.config().clock.is_some() {
                row.set_item(intern!(py, "time_left"), batch.slots()[board].clocks().0.0)?;
            }
            if let Some(member) = batch.members().get(board) {
                row.set_item(intern!(py, "opponent"), member)?;
            }
            rows.push(row);
        }
        for (board, _) in batch.finals().filter(|(_, game)| is_illegal(game)) {
            rows[board].set_item(intern!(py, "illegal"), true)?;
        }
        Ok(rows)
    }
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
    opponent: Buffer<i64>,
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
            ("opponent", config.opponent == OpponentKind::Pool),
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
            opponent: Buffer::new(&[count], reuse),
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
        let reward = column(py, &mut self.reward, batch, |r| r.reward)?;
        let terminated = flags(py, &mut self.terminated, batch, |game| game.outcome.is_some())?;
        let truncated = flags(py, &mut self.truncated, batch, |game| game.truncated)?;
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
            let illegal = flags(py, &mut self.illegal, batch, is_illegal)?;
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
        if config.opponent == OpponentKind::Pool {
            let (members, ()) = self.opponent.write(py, |cells| {
                cells.iter_mut().zip(batch.members()).for_each(|(cell, &n)| *cell = n.into());
            })?;
            info.set_item(intern!(py, "opponent"), members)?;
        }
        if config.autoreset == Autoreset::SameStep && batch.finals().next().is_some() {
            self.finals.add_to(&info, batch)?;
        }
        (written.observation, reward, terminated, truncated, info).into_pyobject(py)
    }
}
