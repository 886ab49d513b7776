//! Combinatorial game values: canonical forms, their sums, their order and their thermographs.
//!
//! White is Left. The definitions are those of Conway's *On Numbers and Games*.

mod arithmetic;
mod canonical;
mod dyadic;
mod parse;
mod print;
mod store;
mod sum;
mod thermograph;
mod value;

pub use dyadic::Dyadic;
pub use print::Style;
pub use store::{Halt, Id, Store, Thermograph};
pub use sum::Sum;
pub use value::{Form, Value};

#[cfg(test)]
mod tests;
