//! The index inside a Python `Book`.

use super::game::PyGame;
use super::history::PyHistory;
use super::moves::PyMove;
use super::signals::{PyCounter, Work, interruptible};
use crate::book::{self, Book};
use crate::rules::{Color, Game};
use pyo3::exceptions::PyIndexError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyDict;

#[pyclass(name = "Book", module = "amazons._core", frozen)]
pub struct PyBook(Book);

fn borrowed(games: &[Py<PyGame>]) -> Vec<&Game> {
    games.iter().map(|game| &game.get().0).collect()
}

#[pymethods]
impl PyBook {
    #[new]
    fn new(
        py: Python,
        games: Vec<Py<PyGame>>,
        depth: (usize, bool),
        done: &PyCounter,
        work: Work,
    ) -> PyResult<Self> {
        let (games, (threads, poll)) = (borrowed(&games), work);
        interruptible(py, &poll, |watch| Book::new(&games, depth, &done.0, threads, watch))
            .map(Self)
    }

    /// The dicts are made here, since the start of a large book has a thousand.
    fn rows<'py>(&self, py: Python<'py>, history: &PyHistory) -> PyResult<Vec<Bound<'py, PyDict>>> {
        let position = history.0.end();
        let results = [intern!(py, "white"), intern!(py, "black"), intern!(py, "undecided")];
        let as_dict = |row: book::Row| {
            let dict = PyDict::new(py);
            dict.set_item(intern!(py, "move"), PyMove::on(position, row.mv))?;
            dict.set_item(intern!(py, "games"), row.games())?;
            results.iter().zip(row.results).try_for_each(|(name, n)| dict.set_item(name, n))?;
            Ok(dict)
        };
        self.0.rows(position).into_iter().map(as_dict).collect()
    }

    /// How many games reached the position, and the numbers of the first `most`.
    fn games(&self, history: &PyHistory, most: usize) -> (usize, Vec<usize>) {
        let games = self.0.games(history.0.end());
        (games.len(), games.take(most).collect())
    }

    fn winner(&self, game: usize) -> PyResult<Option<Color>> {
        self.0.winner(game).ok_or_else(|| PyIndexError::new_err("the book has no such game"))
    }
}

#[pyfunction]
pub fn openings(
    py: Python,
    games: Vec<Py<PyGame>>,
    depth: (usize, bool),
    count: usize,
    poll: Py<PyAny>,
) -> PyResult<Vec<PyGame>> {
    let games = borrowed(&games);
    let lines = interruptible(py, &poll, |watch| book::openings(&games, depth, count, watch))?;
    Ok(lines.into_iter().map(Game::new).map(PyGame).collect())
}
