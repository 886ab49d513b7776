//! Exact answers: how many moves a region gives, what it is worth, and who wins.

mod bounds;
mod filling;
mod guide;
mod killers;
mod proof;
mod shape;
mod small;
mod solve;
mod split;
mod table;
mod values;

pub use filling::{count_regions, turns_left};
pub use solve::{Solution, Solver, is_within_reach};
pub use values::Valuer;

#[cfg(test)]
mod tests;
