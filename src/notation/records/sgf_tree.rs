//! The syntax of SGF: the nodes of each tree, as a main line and its branches.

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
    /// The moves of its branch, up to and with its own node's.
    pub turn: usize,
}

/// Nodes that follow each other, always by the first child.
#[derive(Debug, Default)]
pub(super) struct Branch {
    /// The branch that it leaves, which is earlier in the tree's list, and the moves of it before that.
    pub parent: usize,
    pub turn: usize,
    pub properties: Vec<Property>,
    moves: usize,
    /// Where its last node's properties begin.
    node: usize,
}

impl Branch {
    fn push(&mut self, property: Property) {
        let is_move = matches!(property.name.as_str(), "B" | "W");
        self.properties.push(Property { turn: self.moves, ..property });
        if is_move {
            self.moves += 1;
            self.properties[self.node..].iter_mut().for_each(|property| property.turn = self.moves);
            self.node = self.properties.len();
        }
    }
}

/// An open parenthesis: its branch, and the moves of it before its first child, once that has begun.
type Level = (usize, Option<usize>);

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

pub(super) enum Item<'t> {
    /// The main line comes first.
    Tree(Vec<Branch>),
    /// A line of text outside any tree.
    Prose(&'t str),
    /// A tree with bad syntax, and its first and last lines.
    Broken(Problem, [usize; 2]),
}

pub(super) struct Scanner<'t> {
    rest: &'t str,
    pub line: usize,
    /// The line of the last mark that was no space.
    last_line: usize,
}

impl<'t> Scanner<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { rest: text, line: 1, last_line: 1 }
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
        if !mark.is_whitespace() {
            self.last_line = self.line;
        }
        Some(if ends_line { '\n' } else { mark })
    }

    fn starts_line(&self) -> bool {
        self.last_line < self.line
    }

    fn skip_space(&mut self) -> Option<char> {
        while self.peek()?.is_whitespace() {
            self.advance();
        }
        self.peek()
    }

    pub fn next_item(&mut self) -> Option<Item<'t>> {
        self.skip_space()?;
        let ahead: String = self
            .rest
            .chars()
            .take(200)
            .map(plain_mark)
            .filter(|mark| !mark.is_whitespace())
            .collect();
        if begins(&ahead) {
            let began = self.line;
            return Some(match self.tree() {
                Ok(branches) => Item::Tree(branches),
                Err(problem) => Item::Broken(problem, [began, self.skip_to_next_game()]),
            });
        }
        let (line, rest) =
            self.rest.split_at(self.rest.find(['\n', '\r']).unwrap_or(self.rest.len()));
        self.rest = rest;
        Some(Item::Prose(line))
    }

    /// Returns the last line that it passed over. Brackets cannot be trusted in a broken tree.
    fn skip_to_next_game(&mut self) -> usize {
        while self.skip_space().is_some() && !begins_a_game(self.rest) {
            self.advance();
        }
        self.last_line
    }

    fn tree(&mut self) -> Result<Vec<Branch>, Problem> {
        let (mut branches, mut levels) = (vec![Branch::default()], vec![Level::default()]);
        let (bare, began) = (self.peek() == Some(';'), self.line);
        loop {
            let depth = levels.len() - 1;
            let (parent, fork) = levels[depth];
            match self.skip_space() {
                None if depth == 0 => return Ok(branches),
                None => {
                    return Err(Problem::at(
                        began,
                        "the file ends before this tree's closing parenthesis",
                    ));
                }
                Some('(')
                    if (bare || depth > 0) && self.starts_line() && begins_a_game(self.rest) =>
                {
                    return match depth {
                        0 => Ok(branches),
                        _ => Err(Problem::at(
                            began,
                            "the next game begins before this tree's closing parenthesis",
                        )),
                    };
                }
                Some('(') if depth == DEEPEST => {
                    return Err(Problem::at(
                        self.line,
                        format!("variations are nested more than {DEEPEST} deep"),
                    ));
                }
                Some('(') => {
                    levels[depth].1.get_or_insert(branches[parent].moves);
                    levels.push((fork.map_or(parent, |_| branches.len()), None));
                    branches.extend(fork.map(|turn| Branch { parent, turn, ..Branch::default() }));
                }
                Some(')') if depth <= 1 && !(bare && depth == 1) => {
                    self.advance();
                    if begins_a_move(self.rest.trim_start_matches(' ')) {
                        return Err(Problem::at(
                            self.line,
                            "a move follows the tree's closing parenthesis",
                        ));
                    }
                    return Ok(branches);
                }
                Some(')') => _ = levels.pop(),
                Some(';') => branches[parent].node = branches[parent].properties.len(),
                Some(_) => {
                    let property = self.property()?;
                    if fork.is_none() {
                        branches[parent].push(property);
                    }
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
        Ok(Property { name, values, line, turn: 0 })
    }

    /// Whether the next closing bracket is escaped, as in a comment that quotes a game.
    fn is_quoted(&self) -> bool {
        self.rest.chars().take(200).take_while(|&mark| mark != ']').last() == Some('\\')
    }

    fn value(&mut self) -> Result<String, Problem> {
        let (line, mut value) = (self.line, String::new());
        let wide = self.advance() != Some('[');
        loop {
            if self.starts_line() && begins_a_game(self.rest) && !self.is_quoted() {
                return Err(Problem::at(
                    line,
                    "the next game begins before this value's bracket is closed",
                ));
            }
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
