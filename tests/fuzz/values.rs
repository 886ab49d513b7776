//! No text makes the parser of values panic, and what it reads prints back.

#![no_main]

use amazons::cgt::{Store, Style};
use amazons::support::{Budget, Meter};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (mut store, mut watch) = (Store::default(), || Ok(()));
    let meter = &mut Meter::new(Budget::new(None, None), &mut watch);
    if let Ok(value) = store.parse(text, meter) {
        _ = store.thermograph(value);
        if let (printed, true) = store.print(value, Style::Plain, 10_000) {
            assert_eq!(store.parse(&printed, meter), Ok(value), "{printed}");
        }
    }
});
