//! No text makes a reader panic, and whatever one reads survives being written and read again.

#![no_main]

use amazons::notation::records::{Format, Notation, Options, read, write};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let notations = [Notation::Text, Notation::Sgf, Notation::Json, Notation::Playthrough];
    for notation in notations.map(Some).into_iter().chain([None]) {
        let options = Options { notation, skip: notation.is_some(), ..Options::default() };
        let Ok(reading) = read(text, &options, &mut || Ok(())) else { continue };
        for game in reading.games.iter().take(3) {
            for format in [Format::Sgf, Format::Text, Format::JsonLines] {
                let mut written = String::new();
                write(game, format, &mut written);
                let again = read(&written, &Options::default(), &mut || Ok(())).unwrap();
                let [twin] = &again.games[..] else { panic!("not one game: {written}") };
                assert_eq!(
                    (&twin.history, twin.winner, twin.reason, &twin.times),
                    (&game.history, game.winner, game.reason, &game.times)
                );
                assert_eq!(twin.notes, game.notes);
                assert!(format == Format::Text || twin.variations == game.variations, "{written}");
            }
        }
    }
});
