//! Reading and writing records.

use super::game::PyGame;
use super::history::PyHistory;
use super::signals::interruptible;
use crate::notation::records::{self, Format, Layout, Notation, Options};
use crate::rules::{Color, Variant};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// The games, the warnings, and the error that stopped it with whether that is an illegal move.
type Reading = (Vec<PyGame>, Vec<String>, Option<(String, bool)>);

#[pyfunction]
pub fn read_records(
    py: Python,
    text: &str,
    format: Option<&str>,
    setup: Option<&PyHistory>,
    variant: (Option<bool>, Option<bool>, Option<Color>),
    skip: bool,
    poll: Py<PyAny>,
) -> PyResult<Reading> {
    let (notation, layout) = match format {
        None => (None, Layout::Guess),
        Some("sgf") => (Some(Notation::Sgf), Layout::Guess),
        Some("json") => (Some(Notation::Json), Layout::Guess),
        Some("playthrough") => (Some(Notation::Playthrough), Layout::Guess),
        Some("one-game") => (Some(Notation::Text), Layout::OneGame),
        Some("game-per-line") => (Some(Notation::Text), Layout::GamePerLine),
        Some("game-per-paragraph") => (Some(Notation::Text), Layout::GamePerParagraph),
        Some(_) => (Some(Notation::Text), Layout::Guess),
    };
    let (misere, teams, first) = variant;
    let setup = setup.map(|setup| *setup.0.end());
    let options =
        Options { notation, layout, setup, variant: Variant { misere, teams, first }, skip };
    Ok(match interruptible(py, &poll, |watch| Ok(records::read(text, &options, watch)))? {
        Ok(reading) => {
            let warnings = reading.warnings.iter().map(ToString::to_string).collect();
            (reading.games.into_iter().map(PyGame).collect(), warnings, None)
        }
        Err(problem) => (Vec::new(), Vec::new(), Some((problem.to_string(), problem.illegal))),
    })
}

#[pyfunction]
pub fn write_record(game: &PyGame, format: &str) -> PyResult<String> {
    let format = match format {
        "sgf" => Format::Sgf,
        "text" => Format::Text,
        "json" => Format::JsonLines,
        other => return Err(PyValueError::new_err(format!("{other} cannot be written"))),
    };
    let mut text = String::new();
    records::write(&game.0, format, &mut text);
    Ok(text)
}
