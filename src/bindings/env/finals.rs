//! `final_obs` and `final_info`: what a step says of the games that it ended and replaced.

use super::buffer::{Buffer, Reuse};
use super::column::Column;
use super::keys::{INFO, flags};
use crate::bindings::buffers::empty;
use crate::env::{Batch, Config, FinishedGame};
use crate::support::Cpu;
use numpy::dtype;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyDict;

type Object<'py> = Bound<'py, PyAny>;

pub struct Finals {
    observation: Buffer,
    floats: bool,
    reuse: Reuse,
    /// The last array of observations, and the entries that were set in it.
    kept: Option<Py<PyAny>>,
    set: Vec<usize>,
    ended: Buffer,
    columns: Vec<Column>,
    masks: Buffer,
    /// The masks of games that are over: read-only zeros, which take no memory.
    no_actions: Py<PyAny>,
}

impl Finals {
    pub fn new(
        py: Python,
        config: &Config,
        count: usize,
        floats: bool,
        reuse: Reuse,
    ) -> PyResult<Self> {
        let row =
            Buffer::masks(py, config, &[], Reuse::Never).write(py, |cells| cells.fill(0_u8))?;
        let shape = (count, config.masks().bytes());
        let keys = INFO.iter().filter(|key| (key.applies)(config) && key.fill_final.is_some());
        Ok(Self {
            observation: Buffer::observations(py, config, &[], floats, Reuse::Never),
            floats,
            reuse,
            kept: None,
            set: Vec::new(),
            ended: Buffer::new(&[count], dtype::<bool>(py), reuse),
            columns: keys.map(|key| Column::new(py, key, count, reuse)).collect(),
            masks: Buffer::masks(py, config, &[count], reuse),
            no_actions: py.import("numpy")?.call_method1("broadcast_to", (row, shape))?.unbind(),
        })
    }

    pub fn add_to(&mut self, info: &Bound<PyDict>, batch: &Batch) -> PyResult<()> {
        let py = info.py();
        let ended = self.ended.write(py, |cells| flags(batch, cells, |_| true))?;
        // Keys that describe the step are the same in both. Each has a `_key` after it.
        let last = info.copy()?;
        for key in info.keys().iter().skip(1).step_by(2) {
            last.set_item(key, &ended)?;
        }
        last.set_item(intern!(py, "action_mask"), self.masks(py, batch)?)?;
        for Column { key, name, buffer } in &mut self.columns {
            let fill = key.fill_final.unwrap_or(key.fill);
            last.set_item(&*name, buffer.write(py, |entries| fill(batch, entries))?)?;
        }
        info.set_item(intern!(py, "final_obs"), self.observations(py, batch)?)?;
        info.set_item(intern!(py, "_final_obs"), &ended)?;
        info.set_item(intern!(py, "final_info"), last)?;
        info.set_item(intern!(py, "_final_info"), ended)
    }

    fn masks<'py>(&mut self, py: Python<'py>, batch: &Batch) -> PyResult<Object<'py>> {
        if batch.finals().all(|(_, game)| game.outcome.is_some()) {
            return Ok(self.no_actions.bind(py).clone());
        }
        let masks = batch.config().masks();
        self.masks.write(py, |cells: &mut [u8]| {
            cells.fill(0);
            for (board, game) in batch.finals() {
                let own = &mut cells[board * masks.bytes()..][..masks.bytes()];
                masks.write(Cpu::current(), &game.state, own);
            }
        })
    }

    /// An array of objects, with an observation for each finished board and `None` for the rest.
    fn observations<'py>(&mut self, py: Python<'py>, batch: &Batch) -> PyResult<Object<'py>> {
        let holder = match self.kept.take() {
            Some(kept) => {
                let kept = kept.into_bound(py);
                self.set.drain(..).try_for_each(|board| kept.set_item(board, py.None()))?;
                kept
            }
            None => empty::<Py<PyAny>>(py, &[batch.count()])?.into_any(),
        };
        let (planes, is_reused) = (batch.config().planes, self.reuse != Reuse::Never);
        for (board, FinishedGame { state, .. }) in batch.finals() {
            let observation = match self.floats {
                true => {
                    self.observation.write(py, |cells| planes.write_one::<f32>(state, cells))?
                }
                false => {
                    self.observation.write(py, |cells| planes.write_one::<u8>(state, cells))?
                }
            };
            holder.set_item(board, observation)?;
            self.set.extend(is_reused.then_some(board));
        }
        self.kept = is_reused.then(|| holder.clone().unbind());
        Ok(holder)
    }
}
