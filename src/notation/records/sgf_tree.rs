//! The syntax of SGF: the nodes of each tree, as a main line and its branches.

use super::draft::Problem;
use crate::notation::quoted;
use crate::notation::typography::plain_mark;

#[derive(Debug)]
pub(super) struct Property {
    /// In upper case.
    pub name: String,
    pub values: Vec<String>,
    pub line: usize,
    /// Grows from each node to the next.
    node: usize,
}

impl Property {
    pub fn is_move(&self) -> bool {
        matches!(self.name.as_str(), "B" | "W")
    }

    pub fn is_setup(&self) -> bool {
        matches!(self.name.as_str(), "AB" | "AW" | "AA" | "AE")
    }
}

/// Nodes that follow each other, always by the first child.
#[derive(Debug, Default)]
pub(super) struct Branch {
    /// The branch that it leaves, which is earlier in the tree's list, and the moves of it before that.
    pub parent: usize,
    pub turn: usize,
    /// Within a node, what sets the board up comes first, and then the move.
    pub properties: Vec<Property>,
    moves: usize,
}

/// Whether a line, without its spaces and in lower case, begins a tree or a bare node.
pub(super) fn begins(line: &str) -> bool {
    let Some(node) = line.strip_prefix('(').unwrap_or(line).strip_prefix(';') else { return false };
    let after_name = node.trim_start_matches(|mark: char| mark.is_ascii_alphabetic());
    line.starts_with('(') && (node.is_empty() || node.starts_with([';', '(', ')']))
        || after_name.len() < node.len() && after_name.starts_with('[')
}

/// Whether a text begins with a root node, and so not with a variation.
pub(super) fn begins_a_game(text: &str) -> bool {
    const ROOT: [&str; 6] = ["FF", "GM", "CA", "SZ", "AP", "EV"];
    let node = text.strip_prefix('(').and_then(|rest| rest.trim_start().strip_prefix(';'));
    node.is_some_and(|node| ROOT.iter().any(|name| is_property(node, name)))
}

pub(super) fn begins_a_move(text: &str) -> bool {
    text.strip_prefix(';').is_some_and(|node| is_property(node, "B") || is_property(node, "W"))
}

fn is_property(text: &str, name: &str) -> bool {
    let parts = text.trim_start().split_at_checked(name.len());
    parts.is_some_and(|(start, rest)| start.eq_ignore_ascii_case(name) && rest.starts_with('['))
}

pub(super) struct Scanner<'t> {
    rest: &'t str,
    pub line: usize,
    /// The line of the last mark that was no space.
    pub last_line: usize,
}

impl<'t> Scanner<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { rest: text, line: 1, last_line: 1 }
    }

    fn peek(&self) -> Option<char> {
        self.rest.chars().next().map(plain_mark)
    }

    fn advance(&mut self) -> Option<char> {
        let mark = self.rest.chars().next()?;
        self.rest = &self.rest[mark.len_utf8()..];
        self.line += usize::from(mark == '\n');
        if !mark.is_whitespace() {
            self.last_line = self.line;
        }
        Some(mark)
    }

    fn at_a_new_game(&self) -> bool {
        self.last_line < self.line && begins_a_game(self.rest)
    }

    pub fn skip_space(&mut self) -> Option<char> {
        while self.peek()?.is_whitespace() {
            self.advance();
        }
        self.peek()
    }

    /// The rest of the line, unless a tree begins here.
    pub fn prose(&mut self) -> Option<&'t str> {
        let ahead =
            self.rest.chars().take(200).map(plain_mark).filter(|mark| !mark.is_whitespace());
        let line = (!begins(&ahead.collect::<String>())).then(|| self.rest.lines().next())??;
        self.rest = &self.rest[line.len()..];
        Some(line)
    }

    /// The main line comes first. Brackets cannot be trusted in a broken tree, so after one this
    /// goes on to the next root node.
    pub fn tree(&mut self) -> Result<Vec<Branch>, Problem> {
        let mut tree = self.branches();
        while tree.is_err() && self.skip_space().is_some() && !begins_a_game(self.rest) {
            self.advance();
        }
        for Branch { properties, .. } in tree.iter_mut().flatten() {
            properties
                .sort_by_key(|one| (one.node, !one.is_setup() && one.name != "PL", !one.is_move()));
        }
        tree
    }

    /// Whether the text ends inside its first tree.
    pub fn runs_out(mut self) -> bool {
        self.branches().is_err() && self.rest.is_empty()
    }

    fn branches(&mut self) -> Result<Vec<Branch>, Problem> {
        // For each open parenthesis: its branch, and the moves of it before its first child, once
        // that has begun.
        let (mut branches, mut levels) = (vec![Branch::default()], vec![(0, None)]);
        let (bare, began, mut node) = (self.peek() == Some(';'), self.line, 0);
        let (line, why) = loop {
            let (depth, next) = (levels.len() - 1, self.skip_space());
            let (parent, fork) = levels[depth];
            let ends = next.is_none() || (bare || depth > 0) && self.at_a_new_game();
            match next {
                _ if ends && depth == 0 => return Ok(branches),
                None => break (began, "the file ends before this tree's closing parenthesis"),
                _ if ends => {
                    break (began, "the next game begins before this tree's closing parenthesis");
                }
                Some('(') if depth == 1000 => {
                    break (self.line, "variations are nested more than 1000 deep");
                }
                Some('(') => {
                    levels[depth].1.get_or_insert(branches[parent].moves);
                    levels.push((fork.map_or(parent, |_| branches.len()), None));
                    branches.extend(fork.map(|turn| Branch { parent, turn, ..Branch::default() }));
                }
                Some(')') if depth <= 1 && !(bare && depth == 1) => {
                    self.advance();
                    if !begins_a_move(self.rest.trim_start_matches(' ')) {
                        return Ok(branches);
                    }
                    break (self.line, "a move follows the tree's closing parenthesis");
                }
                Some(')') => _ = levels.pop(),
                Some(';') => node += 1,
                Some(_) if fork.is_some() => {
                    break (self.line, "a node follows the variations that end its line");
                }
                Some(_) => {
                    let property = self.property(node)?;
                    branches[parent].moves += usize::from(property.is_move());
                    branches[parent].properties.push(property);
                    continue;
                }
            }
            self.advance();
        };
        Err(Problem::at(line, why))
    }

    fn property(&mut self, node: usize) -> Result<Property, Problem> {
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
        Ok(Property { name, values, line, node })
    }

    /// Whether the next closing bracket is escaped, as in a comment that quotes a game.
    fn is_quoted(&self) -> bool {
        self.rest.chars().take(200).take_while(|&mark| mark != ']').last() == Some('\\')
    }

    fn value(&mut self) -> Result<String, Problem> {
        let (line, mut value) = (self.line, String::new());
        let wide = self.advance() != Some('[');
        while !self.at_a_new_game() || self.is_quoted() {
            match self
                .advance()
                .ok_or_else(|| Problem::at(line, "a value's bracket is never closed"))?
            {
                mark if mark == ']' || wide && plain_mark(mark) == ']' => return Ok(value),
                '\\' => value.extend(self.advance().filter(|&escaped| escaped != '\n')),
                mark => value.push(mark),
            }
        }
        Err(Problem::at(line, "the next game begins before this value's bracket is closed"))
    }
}
