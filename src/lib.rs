//! The Game of the Amazons: the core of the `amazons` Python package.
//!
//! Each layer uses only those listed before it.
//!
//! | Layer | Job |
//! | --- | --- |
//! | [`support`] | What knows nothing of the game: vector instructions, threads, random numbers, budgets |
//! | [`rules`] | Squares, bitboards, positions, the three phases of a turn, games and clocks |
//! | [`notation`] | Moves, positions and games as text |
//! | [`regions`] | Floods, distances and regions |
//! | [`frozen`] | What no release may change: adjudication, shaping, and the evaluation `classic` |
//! | [`encoding`] | Observation planes and action ids |
//! | [`eval`] | The evaluator interface, and the evaluations that PyTorch learns |
//! | [`cgt`] | Combinatorial game values |
//! | [`solver`] | Exact counts and results |
//! | [`search`] | The engine, and the search that a network guides |
//! | [`players`] | What picks moves natively, behind one interface |
//! | [`positions`] | Many positions, and questions for all of them at once |
//! | [`book`] | An index of the positions in many games |
//! | [`env`] | The training environment: one board, and the batch |
//! | [`selfplay`] | Many games at once, and their data |
//! | `bindings` | The Python module, behind the `python` feature |
//!
//! A *move* or *turn* is the whole of it: amazon, destination and arrow. An *action* is one
//! environment step.

pub mod book;
pub mod cgt;
pub mod encoding;
pub mod env;
pub mod eval;
pub mod frozen;
pub mod notation;
pub mod players;
pub mod positions;
pub mod regions;
pub mod rules;
pub mod search;
pub mod selfplay;
pub mod solver;
pub mod support;

#[cfg(feature = "python")]
mod bindings;
