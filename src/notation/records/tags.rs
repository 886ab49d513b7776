//! PGN's tags, as we write them and as people type them.

use super::draft::Draft;
use serde::de::DeserializeOwned;

/// Tags that are not headers. A header of such a name is written in quotes.
pub(super) const RESERVED_TAGS: [&str; 5] = ["amazons", "fen", "variant", "reason", "result"];

/// A game has one of each, so a second belongs to the next game.
const SINGLE: [&str; 9] =
    ["amazons", "fen", "result", "white", "black", "event", "site", "date", "round"];

#[derive(PartialEq)]
pub(super) struct Tag {
    name: String,
    quoted_name: bool,
    value: String,
}

impl Tag {
    /// Reads `[Name "value"]` or `["name" "value"]` from the front of a line, and returns the rest.
    /// Only in `ours` can `\n` be a line end: elsewhere it is part of a Windows path.
    pub fn take(line: &str, ours: bool) -> Option<(Self, &str)> {
        let inside = line.strip_prefix('[')?.trim_start();
        if inside.starts_with('"') {
            let (name, rest) = take_json(inside)?;
            let (value, rest) = take_json(rest)?;
            return Some((Self { name, quoted_name: true, value }, past_bracket(rest)?));
        }
        let (name, text) = inside.split_at(inside.find([' ', '\t', '"', ']'])?);
        let text = text.trim_start();
        let escaped = take_json::<String>(text)
            .filter(|(value, _)| ours || !value.contains(char::is_control))
            .and_then(|(value, rest)| Some((value, past_bracket(rest)?)));
        let (value, rest) = escaped.or_else(|| as_typed(text))?;
        let tag = Self { name: name.to_ascii_lowercase(), quoted_name: false, value };
        (!name.is_empty()).then_some((tag, rest))
    }

    fn is(&self, name: &str) -> bool {
        !self.quoted_name && self.name == name
    }
}

/// A JSON value from the front of a text, and the rest.
pub(super) fn take_json<T: DeserializeOwned>(text: &str) -> Option<(T, &str)> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter();
    let value = values.next()?.ok()?;
    Some((value, text.get(values.byte_offset()..)?))
}

fn past_bracket(text: &str) -> Option<&str> {
    text.trim_start().strip_prefix(']').map(str::trim_start)
}

/// A value in which nothing is escaped. It ends at the first quote that a bracket follows.
fn as_typed(text: &str) -> Option<(String, &str)> {
    let quote = text.chars().next().filter(|mark| matches!(mark, '"' | '\''))?;
    let inside = &text[1..];
    let closed = inside
        .match_indices(quote)
        .find_map(|(at, _)| Some((&inside[..at], past_bracket(&inside[at + 1..])?)));
    let (value, rest) = closed.or_else(|| Some((inside.strip_suffix(']')?, "")))?;
    Some((value.into(), rest))
}

/// The tags that no move has followed yet, with their lines. They may be those of several games.
#[derive(Default)]
pub(super) struct Tags {
    tags: Vec<(usize, Tag)>,
    /// How many of them stand above the last blank line.
    above_blank: usize,
}

impl Tags {
    pub fn is_empty(&self) -> bool {
        self.tags.is_empty()
    }

    pub fn has(&self, name: &str) -> bool {
        self.tags.iter().any(|(_, tag)| tag.is(name))
    }

    /// Whether this package wrote them, with the version first.
    pub fn are_ours(&self) -> bool {
        self.tags.first().is_some_and(|(_, tag)| tag.is("amazons"))
    }

    pub fn last_line(&self) -> usize {
        self.tags.last().map_or(0, |(line, _)| *line)
    }

    pub fn blank_line(&mut self) {
        self.above_blank = self.tags.len();
    }

    /// Adds a tag. If it shows that a game had no moves, that game's tags stay, and the next
    /// game's are returned.
    pub fn push(&mut self, line: usize, tag: Tag) -> Option<Self> {
        let count = self.tags.len();
        if self.above_blank < count && self.tags[count - 1].1 == tag {
            return None;
        }
        let single = SINGLE.into_iter().find(|name| tag.is(name));
        let twin = single.and_then(|name| self.tags.iter().position(|(_, tag)| tag.is(name)));
        self.tags.push((line, tag));
        let next = if twin? < self.above_blank { self.above_blank } else { count };
        Some(Self { tags: self.tags.split_off(next), above_blank: 0 })
    }

    pub fn move_to(&mut self, draft: &mut Draft) {
        for (line, tag) in std::mem::take(self).tags {
            if tag.quoted_name {
                draft.headers.push((tag.name, tag.value));
            } else if let Err(why) = draft.describe(&tag.name, &tag.value) {
                draft.fail(line, why);
            }
        }
    }
}
