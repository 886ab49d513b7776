//! No text makes the parsers of moves and positions panic, and what they read prints back.

#![no_main]

use amazons::notation::{fen, parse_move, parse_position, picture};
use amazons::rules::State;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(mv) = parse_move(text) {
        assert_eq!(parse_move(&mv.to_string()), Ok(mv));
    }
    if let Ok(position) = parse_position(text) {
        assert_eq!(parse_position(&picture(&State::new(position))), Ok(position));
        assert_eq!(fen(&parse_position(&fen(&position)).unwrap()), fen(&position));
    }
});
