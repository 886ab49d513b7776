//! Monte Carlo tree search, guided by a network that lives elsewhere.
//!
//! A search runs until it needs evaluations, and whoever holds the network answers those in batches.
//! Each edge is one action, so a value keeps its sign inside a turn and flips after the arrow.
//! Exponentials come from `libm`, which rounds alike on every machine.
//!
//! There is one [`tree::Tree`], and a policy for its root decides where the simulations go.
//! [`SelfPlaySearch`] is Gumbel's or PUCT's, for one action and its training target. [`MoveSearch`]
//! looks for the best whole move, with many leaves in each batch.

mod cache;
mod edge;
mod gumbel;
mod head;
mod latency;
mod limits;
mod parameters;
mod play;
mod puct;
mod selfplay;
mod tree;
mod variations;

pub use cache::NnCache;
pub(super) use edge::sample;
pub use head::PolicyHead;
pub(super) use latency::Latency;
pub use limits::Limits;
pub(super) use play::MoveSearch;
pub use selfplay::{Algorithm, Decision, SearchConfig, SelfPlaySearch};
pub(crate) use tree::Tree;
