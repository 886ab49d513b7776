//! The Game of the Amazons: the core of the `amazons` Python package.
//!
//! Each layer uses only those listed before it.
//!
//! | Layer | Job |
//! | --- | --- |
//! | [`support`] | What knows nothing of the game: vector instructions, threads, random streams, budgets |
//! | [`rules`] | Squares, bitboards, positions, the three phases of a turn, games and clocks |
//! | [`notation`] | Moves, positions and games as text |
//! | [`territory`] | Distances, regions, exact counts of moves, and the evaluation |
//! | [`encoding`] | Observation planes and action ids |
//! | [`search`] | The engine, the solver, and the search that a network guides |
//! | [`env`] | The training environment: one board, and the batch |
//! | [`selfplay`] | Many guided searches at once, and their games as training data |
//! | `bindings` | The Python module, behind the `python` feature |
//!
//! A *move* or *turn* is the whole of it: amazon, destination and arrow. An *action* is one
//! environment step.

pub mod encoding;
pub mod env;
pub mod notation;
pub mod rules;
pub mod search;
pub mod selfplay;
pub mod support;
pub mod territory;

#[cfg(feature = "python")]
mod bindings;
