//! A position as a picture in text.

use super::fen::{letter, place};
use super::quoted;
use crate::rules::{Color, InvalidPosition, Phase, Position, Seat, State};

/// Ranks from the top with FEN's letters, the files, and a line that says who is to move.
pub fn picture(state: &State) -> String {
    let (setup, geometry) = (state.pieces().setup(), state.pieces().geometry());
    let mut text = String::new();
    for square in geometry.all() {
        let name = geometry.name(square);
        if name.file() == 0 {
            text += &format!("{:>2}", name.rank() + 1);
        }
        text.extend([' ', letter(&setup, square).unwrap_or('.')]);
        text.extend((name.file() + 1 == geometry.width()).then_some('\n'));
    }
    text += "  ";
    text.extend(('a'..).take(geometry.width()).flat_map(|file| [' ', file]));
    format!("{text}\n{}", caption(state))
}

/// Who is to act, or who has won.
pub fn caption(state: &State) -> String {
    let position = state.position();
    let name = |square| position.geometry().name(square);
    let task = match state.phase() {
        Phase::Pick => "to move".to_owned(),
        Phase::Move { origin } => format!("to move the amazon on {}", name(origin)),
        Phase::Shoot { destination, .. } => format!("to shoot from {}", name(destination)),
    };
    let (due, seat) = (position.due(), position.seat());
    let mover = if position.has_teams() { due.to_string() } else { due.color().to_string() };
    let variant = if position.is_misere() { " (misere)" } else { "" };
    match position.winner() {
        Some(winner) if position.has_teams() => {
            format!("{mover} cannot move, nor can {}: {winner} wins{variant}", due.partner())
        }
        Some(winner) => format!("{mover} cannot move: {winner} wins{variant}"),
        None if seat != due => format!("{mover} cannot move: {seat} {task}{variant}"),
        None => format!("{mover} {task}{variant}"),
    }
}

/// Reads what [`picture`] writes between turns. The rank numbers, the files and the caption may be
/// left out; without a caption White is to move.
pub(super) fn parse(text: &str) -> Result<Position, InvalidPosition> {
    let (mut rows, mut caption) = (Vec::new(), None);
    for line in text.split(['\n', '\r']) {
        let marks =
            line.trim().trim_start_matches(|mark: char| mark.is_ascii_digit()).replace(' ', "");
        let lower = line.trim().to_ascii_lowercase();
        if lower.starts_with("white") || lower.starts_with("black") {
            caption = Some(lower);
        } else if !marks.to_ascii_lowercase().chars().zip('a'..).all(|(mark, file)| mark == file) {
            rows.push(marks.chars().collect());
        }
    }
    let mut setup = place(&rows)?;
    if let Some(caption) = caption {
        if caption.contains("shoot") || caption.contains("amazon on") {
            return Err(InvalidPosition::Malformed(format!(
                "{} is in the middle of a turn",
                quoted(&caption)
            )));
        }
        let first =
            Seat::first(if caption.starts_with("white") { Color::White } else { Color::Black });
        setup.due = if caption[5..].starts_with(" 2") { first.partner() } else { first };
        setup.misere = caption.ends_with("(misere)");
    }
    Position::new(setup)
}
