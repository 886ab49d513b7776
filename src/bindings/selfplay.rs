//! The engine's games for training, and the shuffle buffer.

use super::buffers::{empty, filled};
use super::evaluators::PyEvaluator;
use super::history::PyHistory;
use super::moves::PyMove;
use super::positions::Part;
use super::signals::{Work, interruptible};
use crate::encoding::Territory;
use crate::eval::{patterns, write_features};
use crate::notation::NotationError;
use crate::positions::Starts;
use crate::rules::{Color, NamedMove, Position};
use crate::selfplay::{self, Episode, Replay, Sample, Targets};
use crate::support::{Rng, in_parallel};
use numpy::{PyArrayMethods, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use pyo3::types::PyTuple;

/// The moves, the winner, and the policies and values of the actions.
pub type Played = (Vec<PyMove>, Option<Color>, Vec<Vec<f32>>, Vec<f32>);

pub fn played(Episode { history, winner, policies, values, .. }: Episode) -> Played {
    (history.named_moves().map(PyMove).collect(), winner, policies, values)
}

/// A start, and the seed and number of its game's random stream.
pub type Game<'py> = (PyRef<'py, PyHistory>, u64, u64);

pub fn starts(games: &[Game]) -> Vec<(Position, Rng)> {
    games.iter().map(|(start, seed, index)| (*start.0.end(), Rng::new(*seed, *index))).collect()
}

/// For each of some streams of a seed, the position that it draws.
#[pyfunction]
pub fn draw_starts(
    parts: Vec<Part>,
    opening_turns: u32,
    seed: u64,
    streams: Vec<u64>,
) -> Vec<PyHistory> {
    let starts = Starts { positions: Part::flatten(&parts), opening_turns };
    let draw = |&stream: &u64| PyHistory::at(*starts.draw(&mut Rng::new(seed, stream)).end());
    if starts.positions.is_empty() { Vec::new() } else { streams.iter().map(draw).collect() }
}

/// The engine's games.
#[pyfunction]
pub fn demonstrate(
    py: Python,
    evaluator: &PyEvaluator,
    games: Vec<Game>,
    nodes: u64,
    endings: f64,
    work: Work,
) -> PyResult<Vec<Played>> {
    let ((threads, poll), starts) = (work, starts(&games));
    let mut episodes = vec![None; starts.len()];
    interruptible(py, &poll, |watch| {
        in_parallel(
            starts.into_iter().enumerate().zip(&mut episodes),
            threads,
            watch,
            |((number, (start, rng)), episode), watch| {
                selfplay::demonstrate(
                    &evaluator.0,
                    Episode::new(start, number, endings),
                    nodes,
                    rng,
                    watch,
                )
                .map(|game| *episode = Some(game))
            },
        )
    })?;
    Ok(episodes.into_iter().flatten().map(played).collect())
}

/// The bytes of their samples. `recipe` is JSON, and `games` are a
/// seed, the first stream of it, and a count.
#[pyfunction]
pub fn td_games<'py>(
    py: Python<'py>,
    evaluator: &PyEvaluator,
    start: &PyHistory,
    recipe: &str,
    games: (u64, u64, usize),
    work: Work,
) -> PyResult<Bound<'py, PyBytes>> {
    let ((seed, first, count), (threads, poll)) = (games, work);
    let recipe = serde_json::from_str(recipe).map_err(NotationError::new)?;
    let samples = interruptible(py, &poll, |watch| {
        let mut games = vec![Vec::new(); count];
        in_parallel(games.iter_mut().enumerate(), threads, watch, |(index, game), watch| {
            let rng = Rng::new(seed, first + index as u64);
            selfplay::td_game(&evaluator.0, *start.0.end(), recipe, rng, watch)
                .map(|all| *game = all)
        })?;
        Ok(games.concat())
    })?;
    Ok(PyBytes::new(py, bytemuck::cast_slice(&samples)))
}

/// The inputs of some of those samples: their patterns, or so many `features`.
#[pyfunction]
pub fn td_inputs<'py>(
    py: Python<'py>,
    samples: &[u8],
    features: Option<usize>,
) -> PyResult<Bound<'py, PyAny>> {
    let samples: Vec<Sample> = bytemuck::pod_collect_to_vec(samples);
    let most = samples.iter().map(|sample| sample.placement.most_amazons()).max().unwrap_or(0);
    let (length, mut done) = (features.unwrap_or(patterns::row_length(most)), Ok(()));
    let shape = [samples.len(), length];
    let rows = match features {
        Some(_) => filled(py, &shape, |rows| {
            done = py.detach(|| Sample::write_rows(&samples, length, rows, write_features))
        }),
        None => filled(py, &shape, |rows| {
            done = py.detach(|| Sample::write_rows(&samples, length, rows, patterns::write_rows))
        }),
    };
    done?;
    rows
}

#[pyclass(name = "Replay", module = "amazons._core")]
pub struct PyReplay(Replay);

#[pymethods]
impl PyReplay {
    #[new]
    fn new(like: &PyHistory, territory: Territory, augment: bool, seed: u64) -> Self {
        Self(Replay::new(*like.0.end(), territory, augment, Rng::new(seed, 0)))
    }

    fn __len__(&self) -> usize {
        self.0.samples()
    }

    /// The policy of action `i` is `chances[offsets[i]..offsets[i + 1]]`.
    fn add(
        &mut self,
        start: &PyHistory,
        moves: Vec<NamedMove>,
        winner: Color,
        offsets: PyReadonlyArray1<i32>,
        chances: PyReadonlyArray1<f32>,
        values: PyReadonlyArray1<f32>,
    ) -> PyResult<()> {
        let mut history = start.0.clone();
        moves.into_iter().try_for_each(|mv| history.push(mv))?;
        let chances = chances.as_slice()?;
        let policy = |ends: &[i32]| Some(chances.get(ends[0] as usize..ends[1] as usize)?.to_vec());
        let policies = offsets.as_slice()?.windows(2).map_while(policy).collect();
        let (winner, values) = (Some(winner), values.to_vec()?);
        let episode = Episode { history, winner, policies, values, adjudicate: true };
        self.0.add(episode).map_err(PyValueError::new_err)
    }

    /// Up to `rows` observations, masks, policies, values, search values and ownership maps.
    fn draw<'py>(&mut self, py: Python<'py>, rows: usize) -> PyResult<Bound<'py, PyTuple>> {
        let (rows, planes) = (rows.min(self.0.samples()), self.0.planes());
        let (shape, flat) = (planes.shape(), [rows, planes.area()]);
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
            masks: open.1.as_slice_mut()?,
            policies: a.as_slice_mut()?,
            values: b.as_slice_mut()?,
            search_values: c.as_slice_mut()?,
            ownership: d.as_slice_mut()?,
        };
        py.detach(|| self.0.draw(targets));
        (observations, masks, policies, values, search_values, ownership).into_pyobject(py)
    }
}
