//! What a record says about one position of a game, and about the move that led to it.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// A verdict on a move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "&str")]
pub enum Mark {
    Brilliant,
    Good,
    Interesting,
    Dubious,
    Mistake,
    Blunder,
}

impl Mark {
    pub const ALL: [Self; 6] = [
        Self::Brilliant,
        Self::Good,
        Self::Interesting,
        Self::Dubious,
        Self::Mistake,
        Self::Blunder,
    ];
}

impl From<Mark> for &str {
    fn from(mark: Mark) -> Self {
        ["!!", "!", "!?", "?!", "?", "??"][mark as usize]
    }
}

impl TryFrom<String> for Mark {
    type Error = String;

    fn try_from(sign: String) -> Result<Self, String> {
        let signs = Self::ALL.map(<&str>::from);
        let index = signs.iter().position(|&known| known == sign);
        let unknown = || format!("a mark must be one of {}, not {sign:?}", signs.join(" "));
        index.map(|index| Self::ALL[index]).ok_or_else(unknown)
    }
}

/// SGF's properties by their names, which have only capitals.
pub type Properties = BTreeMap<String, Vec<String>>;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Note {
    pub comment: String,
    pub mark: Option<Mark>,
    /// Those that mean nothing to the game, such as labels. They are kept to be written again.
    pub properties: Properties,
}

impl Note {
    /// Whether a property states the game itself, or the form of its file. No note has one.
    pub fn is_reserved(name: &str) -> bool {
        let names = "B W C AB AW AA AE PL IP SZ GM FF CA AP PB PW RE AMZ AMZH AMZR AMZS AMZT AMZV";
        names.split(' ').any(|reserved| reserved == name)
    }

    /// Adds a paragraph to the comment.
    pub fn say(&mut self, text: &str) {
        self.comment.push_str(if self.comment.is_empty() || text.is_empty() { "" } else { "\n\n" });
        self.comment.push_str(&with_plain_line_ends(text));
    }

    pub fn keep(&mut self, name: &str, values: &[String]) -> Result<(), String> {
        let is_name = !name.is_empty() && name.bytes().all(|letter| letter.is_ascii_uppercase());
        if !is_name || values.is_empty() || Self::is_reserved(name) {
            return Err(format!("{name:?} is not a property that a position can have"));
        }
        let values = values.iter().map(|value| with_plain_line_ends(value));
        self.properties.entry(name.into()).or_default().extend(values);
        Ok(())
    }

    pub fn add(&mut self, other: &Self) -> Result<(), String> {
        self.say(&other.comment);
        self.mark = other.mark.or(self.mark);
        other.properties.iter().try_for_each(|(name, values)| self.keep(name, values))
    }
}

/// SGF keeps no other line end than `\n`.
fn with_plain_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}
