//! No file makes the reader of evaluations panic, and one that it takes gives values in range.

#![no_main]

use amazons::notation::parse_position;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(evaluator) = amazons::eval::read(bytes) {
        let position = parse_position("6x6").unwrap();
        assert!(evaluator.session(&position).value(&position).abs() <= 1.0);
    }
});
