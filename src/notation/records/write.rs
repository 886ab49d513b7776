//! Writing games. Each format keeps a game whole, except that text has no variations.

use super::VERSION;
use super::sgf_write::sgf;
use super::tags::RESERVED_TAGS;
use crate::notation::fen;
use crate::notation::json::GameJson;
use crate::rules::{Game, Note};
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
