//! Our own JSON form of a game, used by JSON Lines files and by pickles.

use super::{NotationError, fen, parse_move, parse_position};
use crate::rules::{Color, Game, History, Reason, Variant};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub const VERSION: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GameJson {
    /// The format's version.
    amazons: u32,
    start: String,
    #[serde(default)]
    misere: bool,
    moves: Vec<String>,
    winner: Option<Color>,
    reason: Option<Reason>,
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    headers: Map<String, Value>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    times: Vec<Option<f64>>,
}

impl From<&Game> for GameJson {
    fn from(game: &Game) -> Self {
        Self {
            amazons: VERSION,
            start: fen(game.history.start()),
            misere: game.history.start().is_misere(),
            moves: game.history.named_moves().map(|mv| mv.to_string()).collect(),
            winner: game.winner,
            reason: game.reason,
            headers: game.headers.iter().map(|(k, v)| (k.clone(), v.as_str().into())).collect(),
            times: game.times.clone(),
        }
    }
}

impl TryFrom<GameJson> for Game {
    type Error = NotationError;

    fn try_from(json: GameJson) -> Result<Self, NotationError> {
        super::check_version(json.amazons, VERSION)?;
        let variant = Variant { misere: Some(json.misere), ..Variant::default() };
        let start = parse_position(&json.start).and_then(|start| start.vary(variant));
        let mut history = History::new(start.map_err(NotationError::new)?);
        for (number, text) in (1..).zip(&json.moves) {
            let played =
                parse_move(text).and_then(|mv| history.push(mv).map_err(NotationError::new));
            played.map_err(|error| NotationError(format!("move {number}: {error}")))?;
        }
        let mut game = Game::new(history);
        game.conclude(json.winner, json.reason).map_err(NotationError)?;
        game.set_times(json.times).map_err(NotationError)?;
        for (name, value) in json.headers {
            let Value::String(value) = value else {
                return Err(NotationError(format!("the header {name:?} is not text")));
            };
            game.headers.push((name, value));
        }
        Ok(game)
    }
}
