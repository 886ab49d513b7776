//! The syntax of SGF: the nodes of each tree's main line.

use super::draft::Problem;
use crate::notation::quoted;
use crate::notation::typography::plain_mark;

/// The deepest nesting of variations. A game has at most 128 moves.
const DEEPEST: usize = 1000;

#[derive(Debug)]
pub(super) struct Property {
    /// In upper case.
    pub name: String,
    pub values: Vec<String>,
    pub line: usize,
}

/// Whether a line, without its spaces and in lower case, begins a tree or a bare node.
pub(super) fn begins(line: &str) -> bool {
    let Some(node) = line.strip_prefix('(').unwrap_or(line).strip_prefix(';') else { return false };
    let after_name = node.trim_start_matches(|mark: char| mark.is_ascii_alphabetic());
    line.starts_with('(') && (node.is_empty() || node.starts_with([';', ')']))
        || after_name.len() < node.len() && after_name.starts_with('[')
}

pub(super) enum Item<'t> {
    /// The properties of a main line, in order.
    Tree(Vec<Property>),
    /// A line of text outside any tree.
    Prose(&'t str),
}

pub(super) struct Scanner<'t> {
    rest: &'t str,
    pub line: usize,
}

impl<'t> Scanner<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { rest: text, line: 1 }
    }

    fn peek(&self) -> Option<char> {
        self.rest.chars().next().map(plain_mark)
    }

    /// The next character as it stands, but with any line end as `\n`.
    fn advance(&mut self) -> Option<char> {
        let mut marks = self.rest.chars();
        let mark = marks.next()?;
        self.rest = marks.as_str();
        if mark == '\r' {
            self.rest = self.rest.strip_prefix('\n').unwrap_or(self.rest);
        }
        let ends_line = mark == '\r' || mark == '\n';
        self.line += usize::from(ends_line);
        Some(if ends_line { '\n' } else { mark })
    }

    fn skip_space(&mut self) -> Option<char> {
        while self.peek()?.is_whitespace() {
            self.advance();
        }
        self.peek()
    }

    pub fn next_item(&mut self) -> Result<Option<Item<'t>>, Problem> {
        if self.skip_space().is_none() {
            return Ok(None);
        }
        let ahead: String = self
            .rest
            .chars()
            .take(200)
            .map(plain_mark)
            .filter(|mark| !mark.is_whitespace())
            .collect();
        if begins(&ahead) {
            return self.tree().map(|properties| Some(Item::Tree(properties)));
        }
        let (line, rest) =
            self.rest.split_at(self.rest.find(['\n', '\r']).unwrap_or(self.rest.len()));
        self.rest = rest;
        Ok(Some(Item::Prose(line)))
    }

    /// The main line takes the first branch each time, so it ends at the first `)`.
    fn tree(&mut self) -> Result<Vec<Property>, Problem> {
        let (mut properties, mut depth, mut on_main_line, began) = (Vec::new(), 0, true, self.line);
        let bare = self.peek() == Some(';');
        loop {
            match self.skip_space() {
                None if depth == 0 => return Ok(properties),
                None => {
                    return Err(Problem::at(
                        began,
                        "the file ends before this tree's closing parenthesis",
                    ));
                }
                Some('(') if depth == DEEPEST => {
                    return Err(Problem::at(
                        self.line,
                        format!("variations are nested more than {DEEPEST} deep"),
                    ));
                }
                Some('(') => depth += 1,
                Some(')') if depth <= 1 && !(bare && depth == 1) => {
                    self.advance();
                    return Ok(properties);
                }
                Some(')') => (depth, on_main_line) = (depth - 1, false),
                Some(';') => {}
                Some(_) => {
                    let property = self.property()?;
                    properties.extend(on_main_line.then_some(property));
                    continue;
                }
            }
            self.advance();
        }
    }

    fn property(&mut self) -> Result<Property, Problem> {
        let (text, line, mut name) = (self.rest, self.line, String::new());
        while let Some(letter) = self.peek().filter(char::is_ascii_alphabetic) {
            name.push(letter);
            self.advance();
        }
        // Old files pad a name with small letters, as in `AddBlack`.
        if name.contains(char::is_uppercase) {
            name.retain(char::is_uppercase);
        }
        name.make_ascii_uppercase();
        let mut values = Vec::new();
        while self.skip_space() == Some('[') {
            values.push(self.value()?);
        }
        if name.is_empty() || values.is_empty() {
            return Err(Problem::at(line, format!("{} is not an SGF property", quoted(text))));
        }
        Ok(Property { name, values, line })
    }

    fn value(&mut self) -> Result<String, Problem> {
        let (line, mut value) = (self.line, String::new());
        let wide = self.advance() != Some('[');
        loop {
            match self
                .advance()
                .ok_or_else(|| Problem::at(line, "a value's bracket is never closed"))?
            {
                mark if mark == ']' || wide && plain_mark(mark) == ']' => return Ok(value),
                '\\' => value.extend(self.advance().filter(|&escaped| escaped != '\n')),
                mark => value.push(mark),
            }
        }
    }
}
