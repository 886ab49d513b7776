//! The immutable value inside a Python `Game`.

use super::history::PyHistory;
use crate::notation::NotationError;
use crate::notation::json::GameJson;
use crate::rules::{Color, Game, Mark, NamedMove, Note, Properties, Reason};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use std::collections::BTreeMap;

#[pyclass(name = "Game", module = "amazons._core", frozen)]
pub struct PyGame(pub Game);

#[pymethods]
impl PyGame {
    #[new]
    fn new(
        history: &PyHistory,
        moves: Vec<NamedMove>,
        winner: Option<Color>,
        reason: Option<Reason>,
        times: Vec<Option<f64>>,
    ) -> PyResult<Self> {
        let mut history = history.0.clone();
        moves.into_iter().try_for_each(|mv| history.push(mv))?;
        let mut game = Game::new(history);
        game.conclude(winner, reason)
            .and_then(|()| game.set_times(times))
            .map_err(PyValueError::new_err)?;
        Ok(Self(game))
    }

    #[getter]
    fn history(&self) -> PyHistory {
        PyHistory(self.0.history.clone())
    }

    #[getter]
    fn winner(&self) -> Option<Color> {
        self.0.winner
    }

    #[getter]
    fn reason(&self) -> Option<Reason> {
        self.0.reason
    }

    #[getter]
    fn headers(&self) -> Vec<(String, String)> {
        self.0.headers.clone()
    }

    #[getter]
    fn times(&self) -> Vec<Option<f64>> {
        self.0.times.clone()
    }

    #[getter]
    fn comments(&self) -> BTreeMap<usize, String> {
        self.0.noted(|note| note.comment.clone())
    }

    #[getter]
    fn marks(&self) -> BTreeMap<usize, &'static str> {
        self.0.noted(|note| note.mark.map_or("", Into::into))
    }

    #[getter]
    fn properties(&self) -> BTreeMap<usize, Properties> {
        self.0.noted(|note| note.properties.clone())
    }

    #[getter]
    fn variations(&self) -> BTreeMap<usize, Vec<Self>> {
        let wrapped = |siblings: &[Game]| siblings.iter().cloned().map(Self).collect();
        self.0.variations.iter().map(|(&turn, siblings)| (turn, wrapped(siblings))).collect()
    }

    /// With these comments, marks and variations in place of all its notes and variations.
    fn annotated(
        &self,
        notes: Vec<(usize, String, String)>,
        variations: Vec<(usize, PyRef<Self>)>,
    ) -> PyResult<Self> {
        let mut game = self.0.bare();
        let noted = notes.into_iter().try_for_each(|(turn, comment, sign)| {
            let mark = (!sign.is_empty()).then(|| Mark::try_from(sign)).transpose()?;
            game.annotate(turn, &Note { comment, mark, ..Note::default() })
        });
        let varied =
            variations.iter().try_for_each(|(turn, line)| game.vary(*turn, line.0.clone()));
        noted.and(varied).map(|()| Self(game)).map_err(PyValueError::new_err)
    }

    /// With these properties in place of any that have the same turn and name.
    fn with_properties(&self, all: BTreeMap<usize, Properties>) -> PyResult<Self> {
        let mut game = self.0.clone();
        for (turn, properties) in all {
            if let Some(note) = game.notes.get_mut(&turn) {
                note.properties.retain(|name, _| !properties.contains_key(name));
            }
            let note = Note { properties, ..Note::default() };
            game.annotate(turn, &note).map_err(PyValueError::new_err)?;
        }
        Ok(Self(game))
    }

    /// Whether the moves, the result and the times are the same.
    fn plays_as(&self, other: &Self) -> bool {
        let [a, b] = [&self.0, &other.0].map(|g| (&g.history, g.winner, g.reason, &g.times));
        a == b
    }

    fn with_headers(&self, headers: Vec<(String, String)>) -> Self {
        Self(Game { headers, ..self.0.clone() })
    }

    fn save(&self) -> PyResult<String> {
        Ok(serde_json::to_string(&GameJson::from(&self.0)).map_err(NotationError::new)?)
    }

    #[staticmethod]
    fn load(text: &str) -> PyResult<Self> {
        let json: GameJson = serde_json::from_str(text).map_err(NotationError::new)?;
        Ok(Self(json.try_into()?))
    }
}
