//! Reading and writing records.

use super::game::PyGame;
use super::history::PyHistory;
use super::signals::interruptible;
use crate::notation::records::{self, Format, Layout, Notation, Options};
use crate::rules::{Color, Variant};
use pyo3::prelude::*;

/// The games with their first lines, the warnings, and the error that stopped it with whether that
/// is an illegal move.
type Reading = (Vec<(usize, PyGame)>, Vec<String>, Option<(String, bool)>);

#[pyfunction]
pub fn read_records(
    py: Python,
    text: &str,
    format: (Option<Notation>, Layout),
    setup: Option<&PyHistory>,
    variant: (Option<bool>, Option<bool>, Option<Color>),
    skip: bool,
    poll: Py<PyAny>,
) -> PyResult<Reading> {
    let ((notation, layout), (misere, teams, first)) = (format, variant);
    let setup = setup.map(|setup| *setup.0.end());
    let options =
        Options { notation, layout, setup, variant: Variant { misere, teams, first }, skip };
    Ok(match interruptible(py, &poll, |watch| Ok(records::read(text, &options, watch)))? {
        Ok(reading) => {
            let warnings = reading.warnings.iter().map(ToString::to_string).collect();
            let games = reading.games.into_iter().map(PyGame);
            (reading.lines.into_iter().zip(games).collect(), warnings, None)
        }
        Err(problem) => (Vec::new(), Vec::new(), Some((problem.to_string(), problem.illegal))),
    })
}

#[pyfunction]
pub fn write_record(game: &PyGame, format: Format) -> String {
    let mut text = String::new();
    records::write(&game.0, format, &mut text);
    text
}
