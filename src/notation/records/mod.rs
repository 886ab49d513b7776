//! Game records: every notation that we read, and the three that we write.
//!
//! Each reader only takes its notation apart, into [`Draft`](draft::Draft)s. One replay then finds
//! the start, checks every move and settles the result.

mod causes;
mod draft;
mod gaps;
mod headings;
mod invader;
mod json_logs;
mod lines;
mod lists;
mod replay;
mod results;
mod sections;
mod semicolons;
mod sgf;
mod sgf_tree;
mod sgf_write;
mod shapes;
mod splits;
mod tags;
mod tokens;
mod truncation;
mod variations;
mod write;

pub use draft::{Layout, Options, Problem};
pub use write::{Format, write};

use super::quoted;
use super::typography::{plain, with_plain_lines};
use crate::rules::Game;
use crate::support::Watch;
use draft::Result;
use replay::Reader;
use tokens::Lexer;

/// The version of our own additions to SGF and to plain text.
const VERSION: u32 = 1;

/// A family of notations that has a reader of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Notation {
    /// Lists of moves, contest records, Invader's games, Botzone's lines, and positions.
    Text,
    Sgf,
    /// Our JSON Lines, OpenSpiel's actions, Botzone's logs and Kaggle's replays.
    Json,
    Playthrough,
}

#[derive(Debug, Default)]
pub struct Reading {
    pub games: Vec<Game>,
    /// Where each begins.
    pub lines: Vec<usize>,
    /// What was skipped or left out.
    pub warnings: Vec<Problem>,
}

/// Reads every game in a text. If `watch` stops it, the error says only that.
pub fn read(text: &str, options: &Options, watch: Watch) -> Result<Reading> {
    let text = with_plain_lines(text);
    let (text, unended) = text.split_at(truncation::whole_games(&text));
    let mut reader = Reader::new(options, watch);
    let first = (1..).zip(text.lines()).find(|line| !plain(line.1).trim().is_empty());
    if let Some((line, words)) = first {
        let laid_out = (options.layout != Layout::Guess).then_some(Notation::Text);
        match options.notation.or(laid_out).unwrap_or_else(|| recognise(text)) {
            Notation::Text => lines::read(text, &mut reader),
            Notation::Sgf => sgf::read(text, &mut reader),
            Notation::Json => json_logs::read(text, &mut reader),
            Notation::Playthrough => json_logs::read_playthrough(text, &mut reader),
        }?;
        if reader.count == 0 {
            let why = format!("no game was found in what begins {}", quoted(words));
            return Err(Problem::at(line, why));
        }
    } else if unended.is_empty() {
        reader.reading.warnings.push(Problem::at(0, "which is empty, has no games"));
    }
    if !unended.is_empty() {
        let line = text.lines().count() + 1;
        let problem = Problem::at(line, "the file is cut short before the end of this game");
        reader.count += 1;
        reader.skip(problem, [line, line - 1 + unended.lines().count()]);
    }
    reader.reading.warnings.extend(reader.stray);
    Ok(reader.reading)
}

/// Looks at how the first lines begin, since a title may come before the record.
fn recognise(text: &str) -> Notation {
    let mut tagged = false;
    for whole in text.lines().filter(|line| !line.trim().is_empty()).take(20) {
        let start: String = whole.chars().take(200).collect();
        let words = plain(&start).to_ascii_lowercase();
        let line = words.replace(' ', "");
        let comment = tagged && line.starts_with(';') && !sgf_tree::begins_a_move(&line);
        if line.starts_with("game:amazons") && text.contains("GameType.") {
            return Notation::Playthrough;
        } else if sgf_tree::begins(&line) && !comment {
            return Notation::Sgf;
        } else if json_logs::begins(&line) {
            return Notation::Json;
        }
        // What is left of a damaged first record may have moves in it too.
        let debris =
            || line.contains("\",\"") && Lexer::default().scan(&words, &mut Vec::new()).is_err();
        if line.starts_with("[amazons\"") || shapes::resembles_a_move(&words) && !debris() {
            break;
        }
        tagged |= tags::Tag::take(words.trim(), false).is_some();
    }
    Notation::Text
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::testing::random_position;
    use crate::rules::{Color, History, Mark, Note, Position, Reason, State};
    use crate::support::{Cpu, Rng};

    fn awkward_text(rng: &mut Rng) -> String {
        let parts = "white|WR|BT|RU|TM|5|misere|fen|event|]|[|\\|\"|\n|\r|\t| |(;B[aa])|d1-d7/g7|{|#|先手胜|］|\u{feff}|1-0|\n(;FF[";
        let parts: Vec<_> = parts.split('|').collect();
        (0..rng.below(4)).map(|_| parts[rng.below(parts.len() as u32) as usize]).collect()
    }

    fn random_game(rng: &mut Rng) -> Game {
        let preset = crate::notation::positions::presets().get(rng.below(10) as usize).copied();
        game_from(preset.unwrap_or_else(|| random_position(rng, 128)), 100, rng)
    }

    fn game_from(start: Position, most_turns: u32, rng: &mut Rng) -> Game {
        let mut history = History::new(start);
        for _ in 0..rng.below(most_turns) {
            State::new(*history.end())
                .random_move(Cpu::current(), rng)
                .inspect(|&mv| history.push_unchecked(mv));
        }
        let mut game = Game::new(history);
        if game.winner.is_none() && rng.below(4) > 0 {
            let reason = Reason::ALL.get(1 + rng.below(5) as usize).copied();
            game.conclude(Some(Color::BOTH[rng.below(2) as usize]), reason).unwrap();
        }
        let turns = game.history.moves().len() as u32;
        let time = |_| (rng.below(9) > 0).then(|| f64::from(rng.below(9999)) / 7.0);
        let times = (0..turns).map(time).collect();
        game.set_times(if rng.below(2) == 0 { times } else { Vec::new() }).unwrap();
        let headers: std::collections::BTreeMap<_, _> =
            (0..3).map(|_| (awkward_text(rng), awkward_text(rng))).collect();
        for _ in 0..rng.below(most_turns.min(4)) {
            let turn = rng.below(turns + 1) as usize;
            let mark = Mark::ALL.get(rng.below(12) as usize).copied().filter(|_| turn > 0);
            let labels = (0..rng.below(2)).map(|_| ("LB".into(), vec![awkward_text(rng); 2]));
            let properties = labels.collect();
            game.annotate(turn, &Note { comment: awkward_text(rng), mark, properties }).unwrap();
            let turn = rng.below(turns + 1) as usize;
            let variation =
                game_from(*game.history.prefix(turn).end(), (most_turns / 2).min(6), rng);
            if !variation.history.moves().is_empty() {
                game.vary(turn, variation).unwrap();
            }
        }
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
                reading.games.iter_mut().for_each(|game| game.headers.sort());
                let mut games = games.clone();
                if format == Format::Text {
                    games.iter_mut().for_each(|game| game.variations.clear());
                }
                assert!(reading.games == games && reading.warnings.is_empty(), "{text}");
            }
        }
    }
}
