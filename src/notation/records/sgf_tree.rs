//! The syntax of SGF: the nodes of each tree, as a main line and its branches.

use super::draft::{Problem, Result};
use crate::notation::quoted;
use crate::notation::typography::plain_mark;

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

    /// Within a node, what sets the board up comes first, and then the move.
    pub fn order(&self) -> impl Ord + use<> {
        (self.node, !self.is_setup() && self.name != "PL", !self.is_move())
    }
}

/// Nodes that follow each other, always by the first child.
#[derive(Default)]
pub(super) struct Branch {
    pub properties: Vec<Property>,
    /// Each with the number of moves before it.
    pub variations: Vec<(usize, Self)>,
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
    nodes: usize,
}

impl<'t> Scanner<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { rest: text, line: 1, last_line: 1, nodes: 0 }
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
        let ahead = self.rest.chars().take(200).map(plain_mark);
        let ahead: String = ahead.filter(|mark| !mark.is_whitespace()).collect();
        let line = self.rest.lines().next().filter(|_| !begins(&ahead))?;
        self.rest = &self.rest[line.len()..];
        Some(line)
    }

    /// Brackets cannot be trusted in a broken tree, so after one this goes on to the next root node.
    pub fn tree(&mut self) -> Result<Branch> {
        let tree = self.root();
        while tree.is_err() && self.skip_space().is_some() && !begins_a_game(self.rest) {
            self.advance();
        }
        tree
    }

    /// Whether the text ends inside its first tree.
    pub fn runs_out(mut self) -> bool {
        self.root().is_err() && self.rest.is_empty()
    }

    /// People paste bare nodes too.
    fn root(&mut self) -> Result<Branch> {
        let (mut main, depth) = (Branch::default(), usize::from(self.peek() == Some('(')));
        self.advance();
        self.sequence(&mut main, depth, self.line)?;
        if begins_a_move(self.rest.trim_start_matches(' ')) {
            return Err(Problem::at(self.line, "a move follows the tree's closing parenthesis"));
        }
        Ok(main)
    }

    /// Adds the nodes and the variations up to a closing parenthesis.
    fn sequence(&mut self, branch: &mut Branch, depth: usize, began: usize) -> Result {
        let (mut fork, refuse) = (None, |line, why: &str| Err(Problem::at(line, why)));
        while let Some(mark) = self.skip_space().filter(|_| !self.at_a_new_game()) {
            if matches!(mark, '(' | ')' | ';') {
                self.advance();
            }
            match (mark, fork) {
                (')', _) => return Ok(()),
                (';', _) => self.nodes += 1,
                ('(', _) if depth == 1000 => {
                    return refuse(self.line, "variations are nested more than 1000 deep");
                }
                ('(', None) => {
                    fork = Some(branch.moves);
                    self.sequence(branch, depth + 1, began)?;
                }
                ('(', Some(turn)) => {
                    let mut variation = Branch::default();
                    self.sequence(&mut variation, depth + 1, began)?;
                    branch.variations.push((turn, variation));
                }
                (_, Some(_)) => return refuse(self.line, "a node follows its line's variations"),
                (_, None) => {
                    let property = self.property()?;
                    branch.moves += usize::from(property.is_move());
                    branch.properties.push(property);
                }
            }
        }
        let end = if self.rest.is_empty() { "the file ends" } else { "the next game begins" };
        let why = format!("{end} before this tree's closing parenthesis");
        if depth == 0 { Ok(()) } else { refuse(began, &why) }
    }

    fn property(&mut self) -> Result<Property> {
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
        Ok(Property { name, values, line, node: self.nodes })
    }

    /// Whether the next closing bracket is escaped, as in a comment that quotes a game.
    fn is_quoted(&self) -> bool {
        self.rest.chars().take(200).take_while(|&mark| mark != ']').last() == Some('\\')
    }

    fn value(&mut self) -> Result<String> {
        let (line, mut value) = (self.line, String::new());
        let wide = self.advance() != Some('[');
        let unclosed = || Problem::at(line, "a value's bracket is never closed");
        while !self.at_a_new_game() || self.is_quoted() {
            match self.advance().ok_or_else(unclosed)? {
                mark if mark == ']' || wide && plain_mark(mark) == ']' => return Ok(value),
                '\\' => value.extend(self.advance().filter(|&escaped| escaped != '\n')),
                mark => value.push(mark),
            }
        }
        Err(Problem::at(line, "the next game begins before this value's bracket is closed"))
    }
}
