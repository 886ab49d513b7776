//! The immutable value inside a Python `Board`: a start and the moves played from it.

use super::buffers::filled;
use super::errors::IllegalMoveError;
use super::moves::PyMove;
use super::signals::interruptible;
use crate::encoding::{Planes, Territory};
use crate::notation::{caption, fen, letter, parse_name, parse_position, picture};
use crate::rules::{Bitboard, Color, Fault, History, NamedMove, Position, State, Variant};
use crate::support::Cpu;
use pyo3::prelude::*;

/// Questions about "the position" are about the one after the last move.
#[pyclass(name = "History", module = "amazons._core", frozen)]
pub struct PyHistory(pub History);

impl PyHistory {
    pub fn at(position: Position) -> Self {
        Self(History::new(position))
    }

    pub fn names(&self, squares: Bitboard) -> Vec<String> {
        let mut names: Vec<_> =
            squares.into_iter().map(|s| self.0.end().geometry().name(s)).collect();
        names.sort_unstable();
        names.iter().map(ToString::to_string).collect()
    }
}

#[pymethods]
impl PyHistory {
    #[new]
    fn new(setup: &str) -> PyResult<Self> {
        Ok(Self::at(parse_position(setup)?))
    }

    fn restart(
        &self,
        misere: Option<bool>,
        teams: Option<bool>,
        first: Option<Color>,
    ) -> PyResult<Self> {
        Ok(Self::at(self.0.end().vary(Variant { misere, teams, first })?))
    }

    fn after(&self, mv: NamedMove) -> PyResult<Self> {
        let mut history = self.0.clone();
        history.push(mv)?;
        Ok(Self(history))
    }

    fn prefix(&self, turns: usize) -> Self {
        Self(self.0.prefix(turns))
    }

    fn moves(&self) -> Vec<PyMove> {
        self.0.named_moves().map(PyMove).collect()
    }

    fn __len__(&self) -> usize {
        self.0.moves().len()
    }

    fn same_position(&self, other: &Self) -> bool {
        self.0.end() == other.0.end()
    }

    #[getter]
    fn width(&self) -> usize {
        self.0.end().geometry().width()
    }

    #[getter]
    fn height(&self) -> usize {
        self.0.end().geometry().height()
    }

    #[getter]
    fn misere(&self) -> bool {
        self.0.end().is_misere()
    }

    #[getter]
    fn teams(&self) -> bool {
        self.0.end().has_teams()
    }

    #[getter]
    fn seat(&self) -> usize {
        self.0.end().seat().index()
    }

    #[getter]
    fn winner(&self) -> Option<Color> {
        self.0.end().winner()
    }

    fn amazons(&self, color: Color) -> Vec<String> {
        self.names(self.0.end().amazons(color))
    }

    fn arrows(&self) -> Vec<String> {
        self.names(self.0.end().arrows())
    }

    fn count_moves(&self) -> u32 {
        self.0.end().count_moves(Cpu::current())
    }

    fn legal_moves(&self, skip: usize, take: usize) -> Vec<PyMove> {
        let position = self.0.end();
        position.moves().skip(skip).take(take).map(|mv| PyMove::on(position, mv)).collect()
    }

    fn is_legal(&self, mv: NamedMove) -> bool {
        self.0.end().check(mv).is_ok()
    }

    /// The squares that may be chosen next, in a turn that has begun with `chosen`.
    fn choices(&self, chosen: Vec<String>) -> PyResult<Vec<String>> {
        let (mut state, geometry) = (State::new(*self.0.end()), self.0.end().geometry());
        for text in chosen {
            let name = parse_name(&text)?;
            let square = geometry.find(name).ok_or(Fault::OffBoard(name, geometry));
            square
                .and_then(|square| state.choose(square))
                .map_err(|fault| IllegalMoveError::new_err(fault.to_string()))?;
        }
        Ok(self.names(state.legal()))
    }

    fn fen(&self) -> String {
        fen(self.0.end())
    }

    fn picture(&self) -> String {
        picture(&State::new(*self.0.end()))
    }

    fn caption(&self) -> String {
        caption(&State::new(*self.0.end()))
    }

    /// Each square and its letter in a FEN, or `.`, in the order of the actions.
    fn letters(&self) -> Vec<(String, char)> {
        let (setup, geometry) = (self.0.end().setup(), self.0.end().geometry());
        let entry = |s| (geometry.name(s).to_string(), letter(&setup, s).unwrap_or('.'));
        geometry.all().into_iter().map(entry).collect()
    }

    fn perft(&self, py: Python, depth: u32, poll: Py<PyAny>) -> PyResult<u64> {
        interruptible(py, &poll, |watch| self.0.end().perft(depth, watch))
    }

    fn observation<'py>(
        &self,
        py: Python<'py>,
        territory: Territory,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (planes, state) = (Planes::new(self.0.end(), territory), State::new(*self.0.end()));
        filled::<u8>(py, &planes.shape(), |cells| planes.write_one(&state, cells))
    }
}
