//! No file makes the reader of evaluations panic, and one that it takes gives values in range.

#![no_main]

use amazons::eval::{Evaluator, Learned};
use amazons::notation::parse_position;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(learned) = Learned::read([bytes]) {
        assert!(learned.evaluate(&parse_position("6x6").unwrap()).abs() <= 1.0);
    }
});
