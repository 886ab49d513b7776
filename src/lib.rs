//! The Game of the Amazons: the core of the `amazons` Python package.
//!
//! `docs/architecture.md` lists its layers, each of which uses only those before it.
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
