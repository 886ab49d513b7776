//! Who owns what: distances, regions, exact counts of moves, and the evaluation.

mod distance;
mod evaluation;
mod features;
mod filling;
mod flood;
mod lanes;
mod network;
mod proof;
mod regions;

pub use distance::{Piece, distances, lead, nearer};
pub use evaluation::{Evaluator, Sketch, Weights};
pub use features::{FEATURES, Features};
pub use filling::{Filler, Filling, Goal};
pub use network::{HIDDEN, Network, squash};
pub use proof::{Proof, prove, prove_with};
pub use regions::{Owner, Region, regions};
