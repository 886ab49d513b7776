//! An index of the positions in many games: what was played in each, and how that ended.

mod images;
mod index;
mod openings;
mod results;
mod tally;

pub use index::Book;
pub use openings::openings;
pub use tally::Row;

#[cfg(test)]
mod tests;
