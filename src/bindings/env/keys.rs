//! What a step says of each board, besides its observation and its mask.
//!
//! `Env`'s values, `VectorEnv`'s arrays, `final_info` and the dicts for each board are all made from
//! this table.

use crate::env::{Batch, Config, FinishedGame, Header, OpponentKind, Reports};
use crate::rules::Reason;
use crate::support::vectorised;
use bytemuck::{Pod, bytes_of, cast_slice_mut, pod_read_unaligned as read};
use numpy::{PyArray1, PyArrayDescr, dtype};
use pyo3::{IntoPyObjectExt, prelude::*};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Flag,
    Small,
    Whole,
    Real,
    /// A number of seconds for each side.
    Pair,
}

impl Kind {
    pub fn bytes(self) -> usize {
        match self {
            Self::Flag | Self::Small => 1,
            Self::Real => 4,
            Self::Whole => 8,
            Self::Pair => 16,
        }
    }

    /// The shape and the type of an array for `count` boards.
    pub fn array(self, py: Python<'_>, count: usize) -> (Vec<usize>, Bound<'_, PyArrayDescr>) {
        match self {
            Self::Flag => (vec![count], dtype::<bool>(py)),
            Self::Small => (vec![count], dtype::<i8>(py)),
            Self::Whole => (vec![count], dtype::<i64>(py)),
            Self::Real => (vec![count], dtype::<f32>(py)),
            Self::Pair => (vec![count, 2], dtype::<f64>(py)),
        }
    }

    /// One board's entry as a Python value.
    pub fn value<'py>(self, py: Python<'py>, entry: &[u8]) -> PyResult<Bound<'py, PyAny>> {
        match self {
            Self::Flag => (entry[0] != 0).into_bound_py_any(py),
            Self::Small => read::<i8>(entry).into_bound_py_any(py),
            Self::Whole => read::<i64>(entry).into_bound_py_any(py),
            Self::Real => read::<f32>(entry).into_bound_py_any(py),
            Self::Pair => Ok(PyArray1::from_slice(py, &read::<[f64; 2]>(entry)).into_any()),
        }
    }
}

pub struct Key {
    pub name: &'static str,
    pub kind: Kind,
    pub applies: fn(&Config) -> bool,
    /// Writes every board's entry.
    pub fill: fn(&Batch, &mut [u8]),
    /// The same for `final_info`, if the key describes a position and not the step.
    pub fill_final: Option<fn(&Batch, &mut [u8])>,
}

impl Key {
    const fn new(name: &'static str, kind: Kind, fill: fn(&Batch, &mut [u8])) -> Self {
        Self { name, kind, applies: |_| true, fill, fill_final: None }
    }

    const fn only(self, applies: fn(&Config) -> bool) -> Self {
        Self { applies, ..self }
    }

    const fn at_end(self, fill: fn(&Batch, &mut [u8])) -> Self {
        Self { fill_final: Some(fill), ..self }
    }
}

/// In the order in which `step` returns them.
pub static RESULTS: [Key; 3] = [
    Key::new("reward", Kind::Real, |batch, out| {
        each(batch, out, |all| all.rewards, |&reward| reward)
    }),
    Key::new("terminated", Kind::Flag, |batch, out| {
        flags(batch, out, |game| game.outcome.is_some())
    }),
    Key::new("truncated", Kind::Flag, |batch, out| flags(batch, out, |game| game.truncated)),
];

pub static INFO: [Key; 8] = [
    Key::new("player", Kind::Small, |batch, out| {
        headers(batch, out, |h| h.turn.seat().color() as i8)
    })
    .at_end(|batch, out| ends(batch, out, 0, |game| game.state.turn() as i8)),
    Key::new("phase", Kind::Small, |batch, out| headers(batch, out, |h| h.turn.phase() as i8))
        .at_end(|batch, out| ends(batch, out, 0, |game| game.state.phase().index() as i8)),
    Key::new("discount", Kind::Real, |batch, out| headers(batch, out, |h| f32::from(h.discount))),
    Key::new("winner", Kind::Small, |batch, out| {
        ends(batch, out, -1, |game| game.outcome.map_or(-1, |outcome| outcome.winner as i8));
    }),
    Key::new("seat", Kind::Small, |batch, out| {
        headers(batch, out, |h| h.turn.seat().index() as i8)
    })
    .at_end(|batch, out| ends(batch, out, 0, |game| game.state.seat().index() as i8))
    .only(|config| config.start.has_teams()),
    Key::new("illegal", Kind::Flag, |batch, out| {
        flags(batch, out, |game| game.outcome.is_some_and(|end| end.reason == Reason::IllegalMove));
    })
    .only(|config| config.illegal_loses),
    Key::new("time_left", Kind::Pair, |batch, out| {
        each(batch, out, |all| all.clocks, |both| both.0.0)
    })
    .at_end(|batch, out| ends(batch, out, [0.0; 2], |game| game.clocks.0.0))
    .only(|config| config.clock.is_some()),
    Key::new("opponent", Kind::Whole, |batch, out| {
        each(batch, out, |all| all.members, |&n| i64::from(n))
    })
    .only(|config| config.opponent == OpponentKind::Pool),
];

#[inline(always)]
fn each<'a, F: 'a, T: Pod>(
    batch: &'a Batch,
    out: &mut [u8],
    field: impl Fn(Reports<'a>) -> &'a [F],
    entry: impl Fn(&F) -> T,
) {
    let mut rest: &mut [T] = cast_slice_mut(out);
    for fields in batch.reports().map(field) {
        let own;
        (own, rest) = rest.split_at_mut(fields.len());
        vectorised!(|_| own.iter_mut().zip(fields).for_each(|(cell, field)| *cell = entry(field)));
    }
}

#[inline(always)]
fn headers<T: Pod>(batch: &Batch, out: &mut [u8], entry: impl Fn(Header) -> T) {
    each(batch, out, |all| all.headers, |&header| entry(header));
}

/// Boards whose games did not end get `rest`.
fn ends<T: Pod>(batch: &Batch, out: &mut [u8], rest: T, entry: impl Fn(&FinishedGame) -> T) {
    cast_slice_mut(out).fill(rest);
    for (board, game) in batch.finals() {
        out[board * size_of::<T>()..][..size_of::<T>()].copy_from_slice(bytes_of(&entry(game)));
    }
}

pub fn flags(batch: &Batch, out: &mut [u8], flag: impl Fn(&FinishedGame) -> bool) {
    ends(batch, out, 0, |game| u8::from(flag(game)));
}
