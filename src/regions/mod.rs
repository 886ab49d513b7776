//! Facts about who can get where: floods, distances and regions.

mod distance;
mod flood;
mod lanes;
mod region;

pub use crate::support::LANES;
pub use distance::{Metric, Nearer, Race, distances};
pub use flood::{Ground, flood};
pub use lanes::{Lanes, Row, Sets};
pub use region::{Owner, Region, regions};
