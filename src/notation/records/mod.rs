//! Game records: every notation that we read, and the three that we write.
//!
//! Each reader only takes its notation apart, into [`Draft`](draft::Draft)s. One replay then finds
//! the start, checks every move and settles the result.

mod draft;
mod json_logs;
mod lines;
mod lists;
mod replay;
mod sgf;
mod sgf_tree;
mod tokens;
mod write;

pub use draft::{Layout, Options, Problem};
pub use write::{Format, write};

use super::typography::{numbered_lines, plain};
use crate::rules::Game;
use crate::support::Watch;
use replay::Reader;

/// The version of our own additions to SGF and to plain text.
const VERSION: u32 = 1;

/// A family of notations that has a reader of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Notation {
    /// Lists of moves, contest records, Botzone's lines, and positions.
    Text,
    Sgf,
    /// Our JSON Lines, OpenSpiel's actions, Botzone's logs and Kaggle's replays.
    Json,
    Playthrough,
}

#[derive(Debug, Default)]
pub struct Reading {
    pub games: Vec<Game>,
    /// What was skipped or left out.
    pub warnings: Vec<Problem>,
}

/// Reads every game in a text. If `watch` stops it, the error says only that.
pub fn read(text: &str, options: &Options, watch: Watch) -> Result<Reading, Problem> {
    let mut reader = Reader::new(options, watch);
    let laid_out = (options.layout != Layout::Guess).then_some(Notation::Text);
    match options.notation.or(laid_out).unwrap_or_else(|| recognise(text)) {
        Notation::Text => lines::read(text, &mut reader),
        Notation::Sgf => sgf::read(text, &mut reader),
        Notation::Json => json_logs::read(text, &mut reader),
        Notation::Playthrough => json_logs::read_playthrough(text, &mut reader),
    }?;
    if reader.count == 0
        && let Some((line, words)) =
            numbered_lines(text).find(|(_, words)| !plain(words).trim().is_empty())
    {
        return Err(Problem::at(
            line,
            format!("no game was found in what begins {}", super::quoted(words)),
        ));
    }
    Ok(reader.finish())
}

/// Looks at how the first lines begin, since a title may come before the record.
fn recognise(text: &str) -> Notation {
    let beginnings =
        numbered_lines(text).filter(|(_, line)| !line.trim().is_empty()).map(|(_, line)| {
            let start = line.char_indices().nth(200).map_or(line, |(end, _)| &line[..end]);
            plain(start).replace(' ', "").to_ascii_lowercase()
        });
    for line in beginnings.take(20) {
        if line.starts_with("game:amazons") && text.contains("GameType.") {
            return Notation::Playthrough;
        } else if sgf_tree::begins(&line) {
            return Notation::Sgf;
        } else if json_logs::begins(&line) {
            return Notation::Json;
        } else if line.starts_with("[amazons\"") || super::move_text::resembles_a_move(&line) {
            break;
        }
    }
    Notation::Text
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::testing::random_position;
    use crate::rules::{Color, History, Reason, State};
    use crate::support::{Cpu, Rng};

    fn awkward_text(rng: &mut Rng) -> String {
        let parts = [
            "white",
            "fen",
            "event",
            "]",
            "[",
            "\\",
            "\"",
            "\n",
            "\r",
            "\t",
            " ",
            "(;B[aa])",
            "d1-d7/g7",
            "{",
            "#",
            "先手胜",
            "］",
            "\u{feff}",
            "1-0",
        ];
        (0..rng.below(4)).map(|_| parts[rng.below(parts.len() as u32) as usize]).collect()
    }

    fn random_game(rng: &mut Rng) -> Game {
        let preset = crate::notation::positions::presets().get(rng.below(10) as usize).copied();
        let mut history = History::new(preset.unwrap_or_else(|| random_position(rng, 128)));
        for _ in 0..rng.below(100) {
            State::new(*history.end())
                .random_move(Cpu::current(), rng)
                .inspect(|&mv| history.push_unchecked(mv));
        }
        let mut game = Game::new(history);
        if game.winner.is_none() && rng.below(4) > 0 {
            let reason = Reason::ALL.get(1 + rng.below(5) as usize).copied();
            game.conclude(Some(Color::BOTH[rng.below(2) as usize]), reason).unwrap();
        }
        let times = game
            .history
            .moves()
            .iter()
            .map(|_| (rng.below(9) > 0).then(|| f64::from(rng.below(9999)) / 7.0));
        let times = times.collect();
        game.set_times(if rng.below(2) == 0 { times } else { Vec::new() }).unwrap();
        let headers: std::collections::BTreeMap<_, _> =
            (0..3).map(|_| (awkward_text(rng), awkward_text(rng))).collect();
        Game { headers: headers.into_iter().collect(), ..game }
    }

    #[test]
    fn every_format_keeps_every_game_whole() {
        let mut rng = Rng::new(0, 0);
        for _ in 0..1000 {
            let games: Vec<_> = (0..3).map(|_| random_game(&mut rng)).collect();
            for format in [Format::Sgf, Format::Text, Format::JsonLines] {
                let mut text = String::new();
                games.iter().for_each(|game| write(game, format, &mut text));
                let mut reading = read(&text, &Options::default(), &mut || Ok(()))
                    .unwrap_or_else(|why| panic!("{why}\n{text}"));
                for game in &mut reading.games {
                    let headers: std::collections::BTreeMap<_, _> =
                        game.headers.drain(..).collect();
                    game.headers.extend(headers);
                }
                assert!(reading.games == games && reading.warnings.is_empty(), "{text}");
            }
        }
    }
}
