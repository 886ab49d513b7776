//! Writing a game as SGF, file format 4.

use super::VERSION;
use super::draft::is_misere;
use super::sgf::{HEADERS, MARKS, OTHER_HEADERS};
use crate::notation::json::GameJson;
use crate::notation::plain;
use crate::notation::positions::presets;
use crate::rules::{Bitboard, Color, Game, Geometry, Note, Reason, Square, Variant};
use serde_json::json;
use std::collections::HashMap;
use std::fmt::{self, Write};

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
pub(super) fn sgf(game: &Game, out: &mut String) -> fmt::Result {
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
    let note = |turn, timed: Option<&str>| {
        game.notes.get(&turn).map_or(String::new(), |note| sgf_note(note, timed))
    };
    let open = |turn| if game.variations.contains_key(&turn) { "\n(" } else { "\n" };
    out.push_str(&note(0, None));
    for (turn, (position, mv)) in game.history.turns().enumerate() {
        let mover = letter(position.turn());
        let points = mv.squares().map(|square| point(position.geometry(), square)).concat();
        write!(out, "{};{mover}[{points}]", open(turn))?;
        let (time, clock) = (game.times.get(turn).copied().flatten(), format!("{mover}L"));
        time.map(|time| write!(out, "{clock}[{time}]")).transpose()?;
        out.push_str(&note(turn + 1, time.and(Some(&clock))));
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

/// The rest of a position's node. `timed` is the property of the clock time that it has already.
///
/// A note may come from several nodes of another program's file. What the format does not allow in
/// one node goes into further nodes without a move, which the reader joins again.
fn sgf_note(note: &Note, timed: Option<&str>) -> String {
    let mark = note.mark.map(|mark| MARKS[mark as usize]);
    let kept = note.properties.iter();
    let kept = kept.flat_map(|(name, values)| values.iter().map(move |value| (&**name, &**value)));
    let comment = (!note.comment.is_empty()).then_some(("C", &*note.comment));

    // Each node's text with its last property, and the first node in which each slot is free.
    let mut nodes = Vec::<(String, &str)>::new();
    let mut free: HashMap<_, _> = timed.map(|name| (slot(name, ""), 1)).into_iter().collect();
    let mut last = ("", 0);
    for (name, value) in mark.into_iter().chain(kept).chain(comment) {
        let free = free.entry(slot(name, value)).or_default();
        // A property's values stay in their order.
        let index = if last.0 == name { last.1.max(*free) } else { *free };
        (*free, last) = (index + 1, (name, index));
        nodes.resize(nodes.len().max(index + 1), Default::default());
        let (text, open) = &mut nodes[index];
        text.push_str(if std::mem::replace(open, name) == name { "" } else { name });
        text.push_str(&bracketed(value));
    }
    nodes.into_iter().map(|(text, _)| text).collect::<Vec<_>>().join(";")
}

/// A node may have only one value for each of these.
fn slot<'a>(name: &'a str, value: &'a str) -> (&'a str, &'a str) {
    match name {
        "TE" | "BM" | "DO" | "IT" => ("TE", ""),
        "GB" | "GW" | "DM" | "UC" => ("GB", ""),
        "CR" | "MA" | "SL" | "SQ" | "TR" => ("CR", value),
        "LB" => (name, value.split(':').next().unwrap_or(value)),
        "N" | "V" | "HO" | "KO" | "MN" | "BL" | "WL" | "OB" | "OW" | "FG" | "PM" | "ST" | "HA"
        | "KM" => (name, ""),
        _ => (name, value),
    }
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
        let usual = property_for(game, name, value);
        let flat = value.replace(|mark: char| mark.is_control(), " ");
        if let Some(property) = usual {
            write!(out, "{property}{}", bracketed(&flat))?;
        }
        if usual.is_none() || flat != *value {
            exact += &bracketed(&json!([name, value]).to_string());
        }
    }
    write!(out, "{}{exact}", if exact.is_empty() { "" } else { "AMZH" })
}

/// The property that can hold a header. Our White is the file's B, and so are its rank and team.
fn property_for<'a>(game: &Game, name: &'a str, value: &str) -> Option<&'a str> {
    const PLAYERS: [(&str, &str); 6] =
        [("PB", "white"), ("BR", "WR"), ("BT", "WT"), ("PW", "black"), ("WR", "BR"), ("WT", "BT")];
    let fits = match name {
        "TM" => value.parse::<f64>().is_ok() && !value.contains(char::is_alphabetic),
        // `RU[Misere]` states the variant.
        "RU" => {
            let says_misere = is_misere(&plain(value).trim().to_lowercase()) == Some(true);
            !(says_misere || game.history.start().is_misere())
        }
        _ => OTHER_HEADERS.contains(&name),
    };
    let renamed = PLAYERS.iter().chain(&HEADERS).find(|header| header.1 == name);
    renamed.map(|header| header.0).or(fits.then_some(name))
}
