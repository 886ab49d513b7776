//! What gives the same answers in every release, because seeded episodes and the zero of the Elo
//! ladder rest on it. It lies below everything that may improve, so it can import none of that.

mod adjudication;
mod classic;
mod features;
mod greedy;
mod network;
mod shaping;

pub use adjudication::{Proof, plod, prove};
pub use classic::Classic;
pub use features::{FEATURES, Features, Placement, measure};
pub(crate) use features::{Reach, of_squares, race_kings};
pub use greedy::Greedy;
pub use network::expected_result;
pub use shaping::lead;
