//! Facts about who can get where: floods, distances and regions.

mod distance;
mod flood;
mod lanes;
mod region;

pub use distance::{Metric, Nearer, distances};
pub use flood::{Ground, flood};
pub use lanes::{Counts, LANES, Lanes, Sets};
pub use region::{Owner, Region, regions};
