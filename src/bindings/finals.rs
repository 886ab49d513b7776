//! `final_obs` and `final_info`: what a step says of the games that it ended and replaced.

use super::buffers::{Buffer, MaskBuffer, empty};
use crate::env::{Batch, Config, FinishedGame};
use crate::support::Cpu;
use numpy::Element;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyDict;

type Object<'py> = Bound<'py, PyAny>;

pub struct Finals {
    bytes: Buffer<u8>,
    floats: Option<Buffer<f32>>,
    reuse: bool,
    /// The last array of observations, and the entries that were set in it.
    kept: Option<Py<PyAny>>,
    set: Vec<usize>,
    ended: Buffer<bool>,
    player: Buffer<i8>,
    phase: Buffer<i8>,
    seat: Buffer<i8>,
    time_left: Buffer<f64>,
    masks: MaskBuffer,
    /// The masks of games that are over: read-only zeros, which take no memory.
    no_actions: Py<PyAny>,
}

/// `N` cells for each board: zeros, unless its game ended.
fn sparse<'py, T: Element + Copy + Default, const N: usize>(
    py: Python<'py>,
    buffer: &mut Buffer<T>,
    batch: &Batch,
    field: impl Fn(&FinishedGame) -> [T; N],
) -> PyResult<Object<'py>> {
    let fill = |cells: &mut [T]| {
        cells.fill(T::default());
        batch.finals().for_each(|(board, game)| cells.as_chunks_mut().0[board] = field(game));
    };
    Ok(buffer.write(py, fill)?.0)
}

/// True for each board whose game ended in the last step, and in this way.
pub fn flags<'py>(
    py: Python<'py>,
    buffer: &mut Buffer<bool>,
    batch: &Batch,
    flag: impl Fn(&FinishedGame) -> bool,
) -> PyResult<Object<'py>> {
    sparse(py, buffer, batch, |game| [flag(game)])
}

impl Finals {
    pub fn new(
        py: Python,
        config: &Config,
        count: usize,
        floats: bool,
        reuse: bool,
    ) -> PyResult<Self> {
        let (shape, masks) = (config.planes.shape(), config.masks());
        let (row, ()) = MaskBuffer::new(masks, &[], false).write(py, |cells| cells.fill(0))?;
        let no_actions =
            py.import("numpy")?.call_method1("broadcast_to", (row, (count, masks.bytes())))?;
        Ok(Self {
            bytes: Buffer::new(&shape, false),
            floats: floats.then(|| Buffer::new(&shape, false)),
            reuse,
            kept: None,
            set: Vec::new(),
            ended: Buffer::new(&[count], reuse),
            player: Buffer::new(&[count], reuse),
            phase: Buffer::new(&[count], reuse),
            seat: Buffer::new(&[count], reuse),
            time_left: Buffer::new(&[count, 2], reuse),
            masks: MaskBuffer::new(masks, &[count], reuse),
            no_actions: no_actions.unbind(),
        })
    }

    pub fn add_to(&mut self, info: &Bound<PyDict>, batch: &Batch) -> PyResult<()> {
        let (py, config) = (info.py(), batch.config());
        let ended = flags(py, &mut self.ended, batch, |_| true)?;
        // Keys that describe the step are the same in both. Each has a `_key` after it.
        let last = info.copy()?;
        for key in info.keys().iter().skip(1).step_by(2) {
            last.set_item(key, &ended)?;
        }
        let player = sparse(py, &mut self.player, batch, |game| [game.state.turn() as i8])?;
        let phase = sparse(py, &mut self.phase, batch, |game| [game.state.phase().index() as i8])?;
        last.set_item(intern!(py, "action_mask"), self.masks(py, batch)?)?;
        last.set_item(intern!(py, "player"), player)?;
        last.set_item(intern!(py, "phase"), phase)?;
        if config.start.has_teams() {
            let seat = sparse(py, &mut self.seat, batch, |game| [game.state.seat().index() as i8])?;
            last.set_item(intern!(py, "seat"), seat)?;
        }
        if config.clock.is_some() {
            let left = sparse(py, &mut self.time_left, batch, |game| game.clocks.0.0)?;
            last.set_item(intern!(py, "time_left"), left)?;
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
        let fill = |cells: &mut [u8]| {
            cells.fill(0);
            for (board, game) in batch.finals() {
                let own = &mut cells[board * masks.bytes()..][..masks.bytes()];
                masks.write(Cpu::current(), &game.state, own);
            }
        };
        Ok(self.masks.write(py, fill)?.0)
    }

    /// An array of objects, with an observation for each finished board and `None` for the rest.
    fn observations<'py>(&mut self, py: Python<'py>, batch: &Batch) -> PyResult<Object<'py>> {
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
