//! An environment's options, as Python passes them.

use super::buffer::Reuse;
use crate::bindings::clock::PyClocks;
use crate::bindings::history::PyHistory;
use crate::bindings::positions::Part;
use crate::encoding::{ActionSpace, Planes, Territory};
use crate::env::{Autoreset, Config, OpponentKind, Shaping};
use crate::positions::Starts;
use crate::rules::Color;
use pyo3::prelude::*;

/// `amazons._envs.native.Settings`, already checked.
#[derive(FromPyObject)]
pub struct Settings<'py> {
    start: PyRef<'py, PyHistory>,
    whole_turns: bool,
    pub floats: bool,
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
    territory: Territory,
    adjudicate: bool,
    shaping: Option<(f32, f32)>,
    reuse: bool,
    readonly: bool,
    pub threads: usize,
}

impl Settings<'_> {
    pub fn config(&self) -> Config {
        let start = *self.start.0.end();
        let planes = Planes::new(&start, self.territory);
        Config {
            start,
            actions: ActionSpace::new(&start, self.whole_turns),
            planes: planes.with_packing(self.packed),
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

    pub fn starts(&self) -> Starts {
        Starts { positions: Part::flatten(&self.starts), opening_turns: self.opening_turns }
    }

    pub fn reuse(&self) -> Reuse {
        match (self.reuse, self.readonly) {
            (false, _) => Reuse::Never,
            (true, false) => Reuse::Writable,
            (true, true) => Reuse::ReadOnly,
        }
    }
}
