//! Exact answers: how many moves a region gives, and who wins.

mod filling;
mod search;

pub use filling::count_regions;
pub use search::{Solution, solve};
