//! Turning a batch's reports into what Gymnasium's `reset` and `step` return.

use super::buffer::Reuse;
use super::column::Column;
use super::finals::Finals;
use super::keys::{INFO, Kind, RESULTS};
use crate::bindings::buffers::filled;
use crate::env::{Autoreset, Batch, Config, Reports};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString, PyTuple};
use rustc_hash::FxHashMap;

type Object<'py> = Bound<'py, PyAny>;

pub struct Results {
    results: [Column; 3],
    info: Vec<Column>,
    /// `None` for an `Env`, whose results have no batch axis.
    finals: Option<Finals>,
    /// Every key of `info`, so that a step copies a dict and does not grow one.
    template: Py<PyDict>,
    /// Few boards differ in their entries, and a dict is copied far sooner than it is filled.
    rows: FxHashMap<Vec<u8>, Py<PyDict>>,
    /// The same for an `Env`, by [`usual_place`].
    usual: [Option<Py<PyDict>>; 36],
}

impl Results {
    pub fn new(
        py: Python,
        config: &Config,
        count: Option<usize>,
        floats: bool,
        reuse: Reuse,
    ) -> PyResult<Self> {
        let column = |key| Column::new(py, key, count.unwrap_or(1), reuse);
        let info: Vec<_> = INFO.iter().filter(|key| (key.applies)(config)).map(column).collect();
        let all = filled(py, &[count.unwrap_or(1)], |cells| cells.fill(true))?;
        all.call_method1("setflags", (false,))?;
        let template = PyDict::new(py);
        for name in ["action_mask"].into_iter().chain(info.iter().map(|column| column.key.name)) {
            template.set_item(PyString::intern(py, name), py.None())?;
            // Gymnasium pairs each key with one that says which boards have it: here, always all.
            if count.is_some() {
                template.set_item(format!("_{name}"), &all)?;
            }
        }
        Ok(Self {
            results: RESULTS.each_ref().map(column),
            info,
            finals: count.map(|count| Finals::new(py, config, count, floats, reuse)).transpose()?,
            template: template.unbind(),
            rows: FxHashMap::default(),
            usual: [const { None }; _],
        })
    }

    pub fn gather<'py>(
        &mut self,
        batch: &Batch,
        [observation, mask]: [Object<'py>; 2],
    ) -> PyResult<Bound<'py, PyTuple>> {
        let (py, is_single) = (mask.py(), self.finals.is_none());
        let entries = if is_single { Column::value } else { Column::array };
        let place = is_single.then(|| usual_place(batch)).flatten();
        if let Some(known) = place.and_then(|place| self.usual[place].as_ref()) {
            let (info, reward) = (known.bind(py).copy()?, self.results[0].value(py, batch)?);
            info.set_item(intern!(py, "action_mask"), mask)?;
            return (observation, reward, false, false, info).into_pyobject(py);
        }
        let info = self.template.bind(py).copy()?;
        for column in &mut self.info {
            let entries = entries(column, py, batch)?;
            info.set_item(&column.name, entries)?;
        }
        if let Some(place) = place {
            self.usual[place] = Some(info.copy()?.unbind());
        }
        info.set_item(intern!(py, "action_mask"), mask)?;
        if let Some(finals) = &mut self.finals
            && batch.config().autoreset == Autoreset::SameStep
            && batch.finals().next().is_some()
        {
            finals.add_to(&info, batch)?;
        }
        let [reward, terminated, truncated] =
            self.results.each_mut().map(|c| entries(c, py, batch));
        (observation, reward?, terminated?, truncated?, info).into_pyobject(py)
    }

    /// The last `info` as a dict for each board, less the masks.
    pub fn by_board<'py>(
        &mut self,
        py: Python<'py>,
        batch: &Batch,
    ) -> PyResult<Vec<Bound<'py, PyDict>>> {
        let written = |Column { key, name, .. }: &Column| {
            let mut entries = vec![[0_u64; 2]; batch.count()];
            let bytes = batch.count() * key.kind.bytes();
            (key.fill)(batch, &mut bytemuck::cast_slice_mut(&mut entries)[..bytes]);
            (name.bind(py).clone(), key.kind, entries)
        };
        let (own, shared): (Vec<_>, Vec<_>) =
            self.info.iter().map(written).partition(|(_, kind, _)| *kind == Kind::Pair);
        let mut signature = Vec::new();
        let row = |board: usize| {
            let entry = |kind: Kind, entries| {
                &bytemuck::cast_slice::<[u64; 2], u8>(entries)[board * kind.bytes()..]
                    [..kind.bytes()]
            };
            signature.clear();
            shared.iter().for_each(|(_, kind, entries)| signature.extend(entry(*kind, entries)));
            if !self.rows.contains_key(&signature) {
                let row = PyDict::new(py);
                for (name, kind, entries) in &shared {
                    row.set_item(name, kind.value(py, entry(*kind, entries))?)?;
                }
                self.rows.insert(signature.clone(), row.unbind());
            }
            let row = self.rows[&signature].bind(py).copy()?;
            for (name, _, pairs) in &own {
                row.set_item(name, pairs[board].map(f64::from_bits))?;
            }
            Ok(row)
        };
        (0..batch.count()).map(row).collect()
    }
}

/// For a lone board whose seat, phase and discount are all that `info` tells: a number for those.
fn usual_place(batch: &Batch) -> Option<usize> {
    let Reports { headers: [header], clocks: [], members: [], .. } = batch.reports().next()? else {
        return None;
    };
    let place =
        (3 * header.turn.seat().index() + header.turn.phase()) * 3 + (header.discount + 1) as usize;
    batch.finals().next().is_none().then_some(place)
}
