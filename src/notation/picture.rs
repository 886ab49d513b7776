//! A position as a picture in text.

use super::fen::letter;
use crate::rules::{Phase, State};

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

fn caption(state: &State) -> String {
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
        Some(winner) => format!("{mover} cannot move: {winner} wins{variant}"),
        None if seat != due => format!("{mover} cannot move: {seat} {task}{variant}"),
        None => format!("{mover} {task}{variant}"),
    }
}
