//! Combinatorial game values. A number crosses as an integer, 2⁶⁴ times as large.

use super::history::PyHistory;
use super::signals::interruptible;
use crate::cgt::{Dyadic, Form, Halt, Id, Store, Style, Value};
use crate::regions::{Owner, regions};
use crate::rules::Color;
use crate::solver::Valuer;
use crate::support::{Budget, Meter};
use pyo3::prelude::*;
use std::sync::Mutex;

#[pyclass(name = "Value", module = "amazons._core", frozen, eq, hash)]
#[derive(PartialEq, Hash)]
pub struct PyValue(Value);

/// A number, or the places of Left's options and of Right's.
type Stored = (Option<i128>, [Vec<usize>; 2]);
/// The mean, the temperature, and each wall's corners as `(tax, stop)`.
type Walls = (i128, i128, [Vec<(i128, i128)>; 2]);

/// Each calculation has a store of its own, so none holds on to memory.
fn calculate<R: Send>(
    py: Python,
    poll: &Py<PyAny>,
    work: impl FnOnce(&mut Store, &mut Meter) -> Result<R, Halt> + Send,
) -> PyResult<R> {
    Ok(interruptible(py, poll, |watch| {
        let mut meter = Meter::new(Budget::new(None, None), watch);
        let result = work(&mut Store::default(), &mut meter);
        meter.finish().map(|_| result)
    })??)
}

impl PyValue {
    fn made(
        py: Python,
        poll: &Py<PyAny>,
        work: impl FnOnce(&mut Store, &mut Meter) -> Result<Id, Halt> + Send,
    ) -> PyResult<Self> {
        calculate(py, poll, |store, meter| work(store, meter).map(|id| Self(store.export(id))))
    }

    fn ask<R: Send>(
        &self,
        py: Python,
        question: impl FnOnce(&mut Store, Id) -> Result<R, Halt> + Send,
    ) -> PyResult<R> {
        Ok(py.detach(|| {
            let store = &mut Store::default();
            store.import(&self.0).and_then(|id| question(store, id))
        })?)
    }
}

#[pymethods]
impl PyValue {
    #[staticmethod]
    fn parse(py: Python, text: &str, poll: Py<PyAny>) -> PyResult<Self> {
        Self::made(py, &poll, |store, meter| store.parse(text, meter))
    }

    #[staticmethod]
    fn load(py: Python, forms: Vec<Stored>, poll: Py<PyAny>) -> PyResult<Self> {
        let form =
            |(number, sides): Stored| number.map(Dyadic).map_or(Form::Options(sides), Form::Number);
        let forms: Vec<_> = forms.into_iter().map(form).collect();
        Self::made(py, &poll, |store, meter| {
            store.build(&forms, |store, options| store.canonical(options, meter))
        })
    }

    fn save(&self) -> Vec<Stored> {
        let stored = |form: &Form| match form {
            Form::Number(number) => (Some(number.0), Default::default()),
            Form::Options(sides) => (None, sides.clone()),
        };
        self.0.forms().iter().map(stored).collect()
    }

    fn number(&self) -> Option<i128> {
        if let [Form::Number(number)] = self.0.forms() { Some(number.0) } else { None }
    }

    fn add(&self, py: Python, other: &Self, poll: Py<PyAny>) -> PyResult<Self> {
        Self::made(py, &poll, |store, meter| {
            let (g, h) = (store.import(&self.0)?, store.import(&other.0)?);
            store.add(g, h, meter)
        })
    }

    fn at_most(&self, py: Python, other: &Self, poll: Py<PyAny>) -> PyResult<bool> {
        calculate(py, &poll, |store, meter| {
            let (g, h) = (store.import(&self.0)?, store.import(&other.0)?);
            store.at_most(g, h, meter)
        })
    }

    fn negate(&self, py: Python) -> PyResult<Self> {
        self.ask(py, |store, id| store.negate(id).map(|id| Self(store.export(id))))
    }

    fn options(&self, py: Python, side: Color) -> PyResult<Vec<Self>> {
        self.ask(py, |store, id| {
            let of_number = store.as_number(id).and_then(|number| number.option(side));
            let of_number = of_number.map(|number| store.number(number)).transpose()?;
            let all = store.options(id, side).iter().chain(&of_number);
            Ok(all.map(|&id| Self(store.export(id))).collect())
        })
    }

    fn stop(&self, py: Python, side: Color) -> PyResult<i128> {
        self.ask(py, |store, id| Ok(store.stop(id, side).0))
    }

    fn thermograph(&self, py: Python) -> PyResult<Walls> {
        let found = self.ask(py, Store::thermograph)?;
        let walls =
            found.walls.0.each_ref().map(|wall| wall.iter().map(|c| (c.0.0, c.1.0)).collect());
        Ok((found.mean.0, found.temperature.0, walls))
    }

    /// The text, and whether it is whole.
    fn text(&self, py: Python, latex: bool, limit: usize) -> PyResult<(String, bool)> {
        let style = if latex { Style::Latex } else { Style::Plain };
        self.ask(py, |store, id| Ok(store.print(id, style, limit)))
    }
}

/// The regions that earlier calls valued. A call takes it out while it works.
static KEPT: Mutex<Option<Valuer>> = Mutex::new(None);

fn with_valuer<R: Send>(
    py: Python,
    (budget, poll): (Budget, Py<PyAny>),
    work: impl FnOnce(&mut Valuer, &mut Meter) -> R + Send,
) -> PyResult<R> {
    interruptible(py, &poll, |watch| {
        let kept = KEPT.try_lock().ok().and_then(|mut kept| kept.take());
        let (mut valuer, mut meter) =
            (kept.unwrap_or_else(|| Valuer::new(false)), Meter::new(budget, watch));
        let result = work(&mut valuer, &mut meter);
        if let Some(mut kept) = KEPT.try_lock().ok().filter(|_| !valuer.store.is_crowded()) {
            *kept = Some(valuer);
        }
        meter.finish().map(|_| result)
    })
}

#[pyfunction]
pub fn board_value(
    py: Python,
    history: &PyHistory,
    budget: Budget,
    poll: Py<PyAny>,
) -> PyResult<Option<PyValue>> {
    with_valuer(py, (budget, poll), |valuer, meter| {
        valuer.value(history.0.end(), meter).ok().map(|id| PyValue(valuer.store.export(id)))
    })
}

/// One for each region, in the order of `counted_regions`. Shared ones of more than `most_squares`
/// are left out, and the smallest get the budget first.
#[pyfunction]
pub fn region_values(
    py: Python,
    history: &PyHistory,
    most_squares: u32,
    budget: Budget,
    poll: Py<PyAny>,
) -> PyResult<Vec<Option<PyValue>>> {
    let position = history.0.end();
    let mut regions: Vec<_> = regions(position).enumerate().collect();
    let mut values: Vec<_> = regions.iter().map(|_| None).collect();
    let size = |owner, squares: u32| squares * if owner == Owner::Shared { 8 } else { 1 };
    regions.retain(|(_, region)| {
        region.owner != Owner::Shared || region.squares.len() <= most_squares
    });
    regions.sort_by_key(|(_, region)| size(region.owner, region.squares.len()));
    with_valuer(py, (budget, poll), |valuer, meter| {
        for (index, region) in regions {
            let id = valuer.region(position, region, meter).ok();
            values[index] = id.map(|id| PyValue(valuer.store.export(id)));
        }
        values
    })
}
