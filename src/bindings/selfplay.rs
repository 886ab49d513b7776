//! The engine's games for training, and the columns of a shard.

use super::buffers::filled;
use super::evaluators::PyEvaluator;
use super::history::PyHistory;
use super::positions::Part;
use super::signals::{PyCounter, Work, interruptible};
use crate::eval::{patterns, write_features};
use crate::notation::{NotationError, fen};
use crate::positions::Starts;
use crate::rules::{Color, Position};
use crate::selfplay::{self, Episode, Sample};
use crate::support::{Rng, in_parallel};
use numpy::IntoPyArray;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyTuple};
use std::sync::atomic::Ordering::Relaxed;

/// Finished games with their targets, which it gives as the columns of a shard.
#[pyclass(name = "Episodes", module = "amazons._core", frozen)]
pub struct PyEpisodes(pub Vec<Episode>);

#[pymethods]
impl PyEpisodes {
    /// As FENs.
    fn starts(&self) -> Vec<String> {
        self.0.iter().map(|game| fen(game.history.start())).collect()
    }

    fn moves(&self) -> Vec<Vec<String>> {
        let texts = |game: &Episode| game.history.named_moves().map(|mv| mv.to_string()).collect();
        self.0.iter().map(texts).collect()
    }

    fn winners(&self) -> Vec<Option<Color>> {
        self.0.iter().map(|game| game.winner).collect()
    }

    /// Of all actions in turn: the policies end to end, the length of each, and the values.
    fn targets<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        fn joined<T: Copy>(games: &[Episode], part: fn(&Episode) -> &[T]) -> Vec<T> {
            games.iter().map(part).collect::<Vec<_>>().concat()
        }
        let policies = joined(&self.0, |game| &game.policies).into_pyarray(py);
        let lengths = joined(&self.0, |game| &game.lengths).into_pyarray(py);
        (policies, lengths, joined(&self.0, |game| &game.values).into_pyarray(py)).into_pyobject(py)
    }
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

/// The engine's games. It counts them in `done`.
#[pyfunction]
pub fn demonstrate(
    py: Python,
    evaluator: &PyEvaluator,
    games: Vec<Game>,
    nodes: u64,
    endings: f64,
    done: &PyCounter,
    work: Work,
) -> PyResult<PyEpisodes> {
    let (threads, poll) = work;
    let (numbers, starts): (Vec<_>, _) =
        (games.iter().map(|game| game.2).collect(), starts(&games));
    let mut episodes = vec![None; starts.len()];
    interruptible(py, &poll, |watch| {
        let jobs = numbers.into_iter().zip(starts).zip(&mut episodes);
        in_parallel(jobs, threads, watch, |((number, (start, rng)), episode), watch| {
            let new = Episode::new(start, number, endings);
            *episode = Some(selfplay::demonstrate(&evaluator.0, new, nodes, rng, watch)?);
            done.0.fetch_add(1, Relaxed);
            Ok(())
        })
    })?;
    Ok(PyEpisodes(episodes.into_iter().flatten().collect()))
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
