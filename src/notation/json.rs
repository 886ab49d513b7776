//! Our own JSON form of a game, used by JSON Lines files and by pickles.

use super::{NotationError, fen, parse_move, parse_position};
use crate::rules::{Color, Game, History, Mark, Note, Properties, Reason, Variant};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::collections::BTreeMap;

/// Version 2 adds comments and variations, and 3 marks and properties. A game is written in the
/// lowest version that holds it.
pub const VERSION: u32 = 3;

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
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    comments: BTreeMap<usize, String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    marks: BTreeMap<usize, Option<Mark>>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    properties: BTreeMap<usize, Properties>,
    /// Those at every depth, so that the JSON itself stays shallow.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    variations: Vec<VariationJson>,
}

/// As [`Game::grown`] takes it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct VariationJson {
    parent: usize,
    turn: usize,
    game: GameJson,
}

impl GameJson {
    /// Without its variations.
    fn line(game: &Game) -> Self {
        let (marks, properties) = (game.noted(|n| n.mark), game.noted(|n| n.properties.clone()));
        let is_bare = game.notes.is_empty() && game.variations.is_empty();
        Self {
            amazons: if marks.len() + properties.len() > 0 { 3 } else { 2 - u32::from(is_bare) },
            start: fen(game.history.start()),
            misere: game.history.start().is_misere(),
            moves: game.history.named_moves().map(|mv| mv.to_string()).collect(),
            winner: game.winner,
            reason: game.reason,
            headers: game.headers.iter().map(|(k, v)| (k.clone(), v.as_str().into())).collect(),
            times: game.times.clone(),
            comments: game.noted(|note| note.comment.clone()),
            marks,
            properties,
            variations: Vec::new(),
        }
    }

    fn list_variations(&mut self, game: &Game) {
        let parent = self.variations.len();
        for (&turn, siblings) in &game.variations {
            for variation in siblings {
                let game = Self::line(variation);
                self.amazons = self.amazons.max(game.amazons);
                self.variations.push(VariationJson { parent, turn, game });
                self.list_variations(variation);
            }
        }
    }
}

impl From<&Game> for GameJson {
    fn from(game: &Game) -> Self {
        let mut json = Self::line(game);
        json.list_variations(game);
        json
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
        // Copies of an environment of release 0.3.0 left out the blanks for an opening's turns.
        let blanks = json.moves.len().saturating_sub(json.times.len());
        let times = std::iter::repeat_n(None, blanks).chain(json.times).collect();
        game.set_times(times).map_err(NotationError)?;
        for (name, value) in json.headers {
            let Value::String(value) = value else {
                return Err(NotationError(format!("the header {name:?} is not text")));
            };
            game.headers.push((name, value));
        }
        let mut notes = BTreeMap::<usize, Note>::new();
        json.comments.into_iter().for_each(|(n, text)| notes.entry(n).or_default().comment = text);
        json.marks.into_iter().for_each(|(n, mark)| notes.entry(n).or_default().mark = mark);
        json.properties
            .into_iter()
            .for_each(|(n, all)| notes.entry(n).or_default().properties = all);
        notes
            .iter()
            .try_for_each(|(&turn, note)| game.annotate(turn, note))
            .map_err(NotationError)?;
        let variations =
            (1..).zip(json.variations).map(|(number, VariationJson { parent, turn, game })| {
                let within = |why| NotationError(format!("variation {number}: {why}"));
                Ok((parent, turn, Self::try_from(game).map_err(within)?))
            });
        game.grown(variations.collect::<Result<_, NotationError>>()?).map_err(NotationError)
    }
}
