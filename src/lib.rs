//! The Game of the Amazons: the core of the `amazons` Python package.
//!
//! Each layer uses only those listed before it.
//!
//! | Layer | Job |
//! | --- | --- |
//! | [`support`] | What knows nothing of the game: vector instructions, threads, random streams |
//! | [`rules`] | Squares, bitboards, positions, the three phases of a turn, games and clocks |
//! | [`notation`] | Moves, positions and games as text |
//! | [`encoding`] | Observation planes and action ids |
//! | [`env`] | The training environment: one board, and the batch |
//! | `bindings` | The Python module, behind the `python` feature |
//!
//! A *move* or *turn* is the whole of it: amazon, destination and arrow. An *action* is one
//! environment step.

pub mod encoding;
pub mod env;
pub mod notation;
pub mod rules;
pub mod support;

#[cfg(feature = "python")]
mod bindings;
