//! The replay buffer.

use super::buffers::empty;
use super::history::PyHistory;
use crate::encoding::Territory;
use crate::rules::{Color, NamedMove};
use crate::selfplay::{GameSamples, Replay, Targets};
use crate::support::Rng;
use numpy::{PyArrayMethods, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

/// A start, its moves, its winner, and the range of its actions among those of all games.
type StoredGame<'py> = (PyRef<'py, PyHistory>, Vec<NamedMove>, Color, [usize; 2]);

/// The samples of a shard, checked and ready to be added.
#[pyclass(name = "Samples", module = "amazons._core")]
pub struct PySamples(Vec<GameSamples>);

#[pymethods]
impl PySamples {
    /// The policy of action `i` is `policies[offsets[i]..offsets[i + 1]]`.
    #[new]
    fn new(
        py: Python,
        games: Vec<StoredGame>,
        offsets: PyReadonlyArray1<i32>,
        policies: PyReadonlyArray1<f32>,
        values: PyReadonlyArray1<f32>,
    ) -> PyResult<Self> {
        let (offsets, policies, values) =
            (offsets.as_slice()?, policies.as_slice()?, values.as_slice()?);
        let target = |action: usize| {
            let range = *offsets.get(action)? as usize..*offsets.get(action + 1)? as usize;
            Some((policies.get(range)?, *values.get(action)?))
        };
        let games: Vec<_> =
            games.into_iter().map(|(h, moves, w, at)| (h.0.clone(), moves, w, at)).collect();
        let samples = games.into_iter().map(|(mut history, moves, winner, [first, end])| {
            moves.into_iter().try_for_each(|mv| history.push(mv))?;
            let targets: Vec<_> = (first..end).map_while(target).collect();
            GameSamples::new(&history, winner, targets.into_iter()).map_err(PyValueError::new_err)
        });
        py.detach(|| samples.collect::<PyResult<_>>()).map(Self)
    }

    fn __len__(&self) -> usize {
        self.0.iter().map(GameSamples::count).sum()
    }
}

#[pyclass(name = "Replay", module = "amazons._core")]
pub struct PyReplay(Replay);

#[pymethods]
impl PyReplay {
    #[new]
    fn new(capacity: Option<usize>, territory: Territory, augment: bool, seed: u64) -> Self {
        Self(Replay::new(capacity, territory, augment, Rng::new(seed, 0)))
    }

    fn __len__(&self) -> usize {
        self.0.count()
    }

    /// It takes the samples out of the shards.
    fn add(&mut self, py: Python, mut shards: Vec<PyRefMut<PySamples>>) -> PyResult<()> {
        let games = shards.iter_mut().flat_map(|shard| std::mem::take(&mut shard.0)).collect();
        py.detach(|| self.0.add(games)).map_err(PyValueError::new_err)
    }

    /// Observations, masks, policies, values, search values and ownership, of a size of board that has
    /// at `least` so many samples. A shuffle buffer gives no more rows than it has.
    fn draw<'py>(
        &mut self,
        py: Python<'py>,
        rows: usize,
        least: usize,
    ) -> PyResult<Option<Bound<'py, PyTuple>>> {
        let Some((size, planes, most)) = self.0.choose_size(least) else { return Ok(None) };
        let (rows, shape) = (rows.min(most), planes.shape());
        let flat = [rows, planes.area()];
        let (observations, masks) =
            (empty::<u8>(py, &[&[rows], &shape[..]].concat())?, empty::<i8>(py, &flat)?);
        let (policies, ownership) =
            (empty::<f32>(py, &flat)?, empty::<f32>(py, &[&[rows], &shape[1..]].concat())?);
        let (values, search_values) = (empty::<f32>(py, &[rows])?, empty::<f32>(py, &[rows])?);
        let mut open = (observations.readwrite(), masks.readwrite());
        let [a, b, c, d] =
            &mut [&policies, &values, &search_values, &ownership].map(|array| array.readwrite());
        let targets = Targets {
            observations: open.0.as_slice_mut()?,
            masks: bytemuck::cast_slice_mut(open.1.as_slice_mut()?),
            policies: a.as_slice_mut()?,
            values: b.as_slice_mut()?,
            search_values: c.as_slice_mut()?,
            ownership: d.as_slice_mut()?,
        };
        py.detach(|| self.0.draw(size, targets));
        (observations, masks, policies, values, search_values, ownership)
            .into_pyobject(py)
            .map(Some)
    }
}
