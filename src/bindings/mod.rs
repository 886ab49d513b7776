//! The Python module `amazons._core`: the only place that names pyo3 or numpy.
//!
//! A binding converts, calls and converts back. `python/amazons/_core.pyi` describes each one.

mod arrays;
mod book;
mod buffers;
mod cells;
mod cgt;
mod clock;
mod convert;
mod engine;
mod env;
mod errors;
mod evaluators;
mod game;
mod history;
mod moves;
mod networks;
mod players;
mod positions;
mod records;
mod regions;
mod replay;
mod selfplay;
mod signals;
mod solver;
mod states;

use pyo3::pymodule;

// Nothing is tested without the GIL, so a free-threaded Python must turn it on.
#[pymodule(gil_used = true)]
mod _core {
    use crate::support::Cpu;
    use pyo3::exceptions::PyImportError;
    use pyo3::prelude::*;

    #[pymodule_export]
    use super::{
        arrays::{PyTurnImages, examples, sight, symmetry_squares, with_lookahead},
        book::{PyBook, openings},
        cgt::{PyValue, board_value, region_values},
        clock::PyClocks,
        engine::{PyEngine, PyFound, PyLine, PySearch, best_moves, seconds_on_clock},
        env::{PyBatch, PySaved},
        errors::{IllegalActionError, IllegalMoveError, InvalidPositionError, NotationError},
        evaluators::{PyEvaluator, is_evaluation},
        game::PyGame,
        history::PyHistory,
        moves::{PyMove, from_botzone, to_botzone},
        networks::{PyNetworkEngine, PySelfPlay},
        players::{PyPlayer, PyRng},
        positions::{PyPositions, check_starts},
        records::{read_records, write_record},
        regions::{counted_regions, distances, mobility, nearer},
        replay::{PyReplay, PySamples},
        selfplay::{PyEpisodes, demonstrate, draw_starts, td_games, td_inputs},
        signals::PyCounter,
        solver::{PySolver, turns_left},
        states::PyStates,
    };

    #[pymodule_init]
    fn init(module: &Bound<PyModule>) -> PyResult<()> {
        let cpu = Cpu::requested().map_err(|error| PyImportError::new_err(error.to_string()))?;
        let kernels: Vec<_> = Cpu::available().into_iter().map(Cpu::name).collect();
        module.add("__version__", env!("CARGO_PKG_VERSION"))?;
        module.add("PROFILE", if cfg!(debug_assertions) { "debug" } else { "release" })?;
        module.add("KERNEL", cpu.name())?;
        module.add("CORES", crate::support::cores())?;
        module.add("KERNELS", kernels)?;
        module.add("PRESETS", crate::notation::PRESETS.map(|(name, _)| name))?;
        module.add("ENCODING_VERSION", crate::encoding::VERSION)?;
        module.add("EVALUATION_VERSION", crate::eval::FILE_VERSION)?;
        module.add("FEATURES_VERSION", crate::eval::FEATURES_VERSION)?;
        module.add("FEATURES", crate::frozen::Features::names())?;
        module.add("ARROW_FEATURES", crate::frozen::FEATURES - crate::frozen::Features::WHOLE)?;
        module.add("PATTERN_SIZES", crate::eval::patterns::SIZES)?;
        module.add("PARAMETERS", crate::search::Parameters::TABLE)?;
        module.add("CLASSIC", crate::frozen::Classic::FILE)?;
        // The module is private, so it has no exports to list.
        module.delattr("__all__")
    }
}
