//! Writing games. Each format keeps a game whole, except that text has no variations.

use super::VERSION;
use super::sgf::{HEADERS, MARKS};
use super::tags::RESERVED_TAGS;
use crate::notation::fen;
use crate::notation::json::GameJson;
use crate::notation::positions::presets;
use crate::rules::{Bitboard, Color, Game, Geometry, Note, Reason, Square, Variant};
use serde_json::json;
use std::fmt::{self, Write};

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Sgf,
    Text,
    #[serde(rename = "json")]
    JsonLines,
}

/// How each game of ours begins.
pub(super) const OPENINGS: [(Format, &str); 3] = [
    (Format::Sgf, "(;FF[4]GM[18]CA[UTF-8]SZ["),
    (Format::Text, "[Amazons \"1\"]\n[FEN \""),
    (Format::JsonLines, "{\"amazons\":"),
];

/// Adds one game to a file's text.
pub fn write(game: &Game, format: Format, out: &mut String) {
    match format {
        Format::Sgf => sgf(game, out),
        Format::Text => text(game, out),
        Format::JsonLines => writeln!(out, "{}", json!(GameJson::from(game))),
    }
    .expect("writing to a string cannot fail");
}

fn text(game: &Game, out: &mut String) -> fmt::Result {
    let start = game.history.start();
    writeln!(out, "[Amazons \"{VERSION}\"]\n[FEN \"{}\"]", fen(start))?;
    if start.is_misere() {
        writeln!(out, "[Variant \"misere\"]")?;
    }
    if let Some(reason) = game.reason {
        writeln!(out, "[Reason \"{}\"]", reason.name())?;
    }
    for (name, value) in &game.headers {
        let simple = !name.is_empty() && name.bytes().all(|letter| letter.is_ascii_lowercase());
        let quoted =
            (!simple || RESERVED_TAGS.contains(&name.as_str())).then(|| json!(name).to_string());
        writeln!(out, "[{} {}]", quoted.as_ref().unwrap_or(name), json!(value))?;
    }
    let note = |turn, out: &mut String| {
        let Some(Note { comment, properties, .. }) = game.notes.get(&turn) else { return Ok(()) };
        let parts = [json!(properties).to_string(), json!(comment).to_string()];
        parts.iter().filter(|part| part.len() > 2).try_for_each(|part| writeln!(out, "# {part}"))
    };
    note(0, out)?;
    for (turn, mv) in (1..).zip(game.history.named_moves()) {
        let mark = game.notes.get(&turn).and_then(|note| note.mark);
        write!(out, "{turn}. {mv}{}", mark.map_or("", Into::into))?;
        if let Some(Some(time)) = game.times.get(turn - 1) {
            write!(out, " {{clock {time}}}")?;
        }
        out.push('\n');
        note(turn, out)?;
    }
    writeln!(out, "{}\n", game.winner.map_or("*", |winner| ["1-0", "0-1"][winner as usize]))
}

/// The specification's B starts at the bottom, so it is our White.
fn letter(color: Color) -> char {
    ['B', 'W'][color as usize]
}

fn point(geometry: &Geometry, square: Square) -> String {
    let (row, column) = geometry.place(square);
    [column, row].map(|index| char::from(b'a' + index as u8)).iter().collect()
}

fn bracketed(text: &str) -> String {
    // A line that began with a parenthesis could pass for the next game.
    let escaped = text.replace('\\', "\\\\").replace(']', "\\]");
    format!("[{}]", if text.contains('\n') { escaped.replace('(', "\\(") } else { escaped })
}

/// Properties whose names begin with `AMZ` are ours, and other programs pass over them.
fn sgf(game: &Game, out: &mut String) -> fmt::Result {
    let geometry = game.history.start().geometry();
    let (width, height) = (geometry.width(), geometry.height());
    let size = if width == height { width.to_string() } else { format!("{width}:{height}") };
    write!(out, "(;FF[4]GM[18]CA[UTF-8]SZ[{size}]AMZ[{VERSION}]")?;
    sgf_start(game, out)?;
    sgf_headers(game, out)?;
    if let Some(winner) = game.winner {
        let how = match game.reason {
            Some(Reason::Resignation) => "R",
            Some(Reason::Time) => "T",
            Some(Reason::IllegalMove) => "F",
            _ => "",
        };
        write!(out, "RE[{}+{how}]", letter(winner))?;
    }
    if game.reason == Some(Reason::Agreement) {
        write!(out, "AMZR[{}]", Reason::Agreement.name())?;
    }
    sgf_moves(game, out)?;
    writeln!(out, ")")
}

/// What follows the node of a game's start, with that node's note.
fn sgf_moves(game: &Game, out: &mut String) -> fmt::Result {
    let note = |turn| game.notes.get(&turn).map_or(String::new(), sgf_note);
    let open = |turn| if game.variations.contains_key(&turn) { "\n(" } else { "\n" };
    out.push_str(&note(0));
    for (turn, (position, mv)) in game.history.turns().enumerate() {
        let mover = letter(position.turn());
        let points = mv.squares().map(|square| point(position.geometry(), square)).concat();
        write!(out, "{};{mover}[{points}]", open(turn))?;
        if let Some(Some(time)) = game.times.get(turn) {
            write!(out, "{mover}L[{time}]")?;
        }
        out.push_str(&note(turn + 1));
    }
    for (&turn, siblings) in game.variations.iter().rev() {
        // An empty node keeps a variation after the last move from becoming the main line.
        out.push_str(if turn == game.history.moves().len() { "\n(;)" } else { ")" });
        for variation in siblings {
            let bare = variation.bare();
            out.push_str("\n(");
            if bare != Game::new(bare.history.clone()) {
                write!(out, ";AMZV{}", bracketed(&json!(GameJson::from(&bare)).to_string()))?;
            } else if variation.notes.contains_key(&0) || variation.variations.contains_key(&0) {
                out.push(';');
            }
            sgf_moves(variation, out)?;
            out.push(')');
        }
    }
    Ok(())
}

fn sgf_note(Note { comment, mark, properties }: &Note) -> String {
    let mark =
        mark.map(|mark| MARKS[mark as usize]).map(|(name, value)| format!("{name}[{value}]"));
    let kept = properties.iter().map(|(name, values)| {
        values.iter().fold(name.clone(), |text, value| text + &bracketed(value))
    });
    let comment = (!comment.is_empty()).then(|| format!("C{}", bracketed(comment)));
    mark.into_iter().chain(kept).chain(comment).collect()
}

fn sgf_start(game: &Game, out: &mut String) -> fmt::Result {
    let (start, setup) = (game.history.start(), game.history.start().setup());
    if start.is_misere() {
        out.push_str("RU[Misere]");
    }
    if start.vary(Variant { misere: Some(false), ..Variant::default() }) == Ok(presets()[0]) {
        return Ok(());
    }
    let nothing = setup.geometry.all() == start.empty();
    let cleared = if nothing { Bitboard::of(Square::new(0)) } else { Bitboard::EMPTY };
    let sets = [setup.amazons.0[0], setup.amazons.0[1], setup.arrows, cleared, setup.seconds];
    for (name, squares) in ["AB", "AW", "AA", "AE", "AMZT"].into_iter().zip(sets) {
        out.push_str(if squares.is_empty() { "" } else { name });
        out.extend(
            squares.into_iter().map(|square| format!("[{}]", point(setup.geometry, square))),
        );
    }
    let second = if start.due().is_second() { "AMZS[2]" } else { "" };
    write!(out, "PL[{}]{second}", letter(start.turn()))
}

/// SGF has no place for some headers, and turns line breaks into spaces. Those go into `AMZH` as
/// JSON, after the usual properties, which they then replace.
fn sgf_headers(game: &Game, out: &mut String) -> fmt::Result {
    let mut exact = String::new();
    for (name, value) in &game.headers {
        let mut properties = [("PB", "white"), ("PW", "black")].iter().chain(&HEADERS);
        let usual = properties.find(|header| header.1 == name);
        let flat = value.replace(|mark: char| mark.is_control(), " ");
        if let Some((property, _)) = usual {
            write!(out, "{property}{}", bracketed(&flat))?;
        }
        if usual.is_none() || flat != *value {
            exact += &bracketed(&json!([name, value]).to_string());
        }
    }
    write!(out, "{}{exact}", if exact.is_empty() { "" } else { "AMZH" })
}
