//! Tree search guided by a network that lives elsewhere.
//!
//! [`Guided::gather`] hands out a leaf, and [`Guided::apply`] takes back its evaluation. Nodes are
//! sub-actions, so a value keeps its sign inside a turn and flips after the arrow. Exponentials
//! come from `libm`, which rounds alike on every machine.

mod edge;
mod gumbel;
mod puct;
mod search;

pub use search::{Algorithm, Decision, Guided, Style};
