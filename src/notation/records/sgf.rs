//! The meaning of SGF, in three dialects: the specification's, PlayStrategy's and Little Golem's.
//!
//! They disagree about colours. A draft keeps the file's own, and its first move settles them.

use super::draft::{Draft, Problem, Spelling, Step, Who};
use super::replay::Reader;
use super::sgf_tree::{Item, Property, Scanner};
use super::sgf_variations::annotated;
use super::tokens::{Token, take_result};
use super::{VERSION, is_misere, read_version};
use crate::notation::move_text::resembles_a_move;
use crate::notation::positions::presets;
use crate::notation::{parse_move, parse_position, plain, quoted};
use crate::rules::{Bitboard, ByColor, Color, Geometry, Position, Reason, Seat, Setup, Square};

/// The properties that are headers, and our names for them.
pub(super) const HEADERS: [(&str, &str); 7] = [
    ("EV", "event"),
    ("DT", "date"),
    ("PC", "site"),
    ("RO", "round"),
    ("GN", "title"),
    ("SO", "source"),
    ("GC", "comment"),
];

/// Game information that keeps its own name as a header.
const OTHER_HEADERS: [&str; 11] =
    ["AN", "BR", "BT", "CP", "ON", "OT", "RU", "TM", "US", "WR", "WT"];

pub(super) fn read(text: &str, reader: &mut Reader) -> Result<(), Problem> {
    let (mut scanner, mut title) = (Scanner::new(text), None);
    while let Some(item) = scanner.next_item() {
        match item {
            Item::Prose(line)
                if line.contains(";B[") || line.contains(";W[") || resembles_a_move(line) =>
            {
                let why = format!("cannot account for {}", quoted(line));
                reader.accept(Err(Problem::at(scanner.line, why)), [scanner.line; 2])?;
            }
            Item::Broken(problem, lines) => {
                reader.accept(Err(problem), lines)?;
                title = None;
            }
            Item::Prose(line) => title = title.or(Some((scanner.line, line))),
            Item::Tree(branches) => {
                let properties = &branches[0].properties;
                let mut draft =
                    Draft::at(properties.first().map_or(scanner.line, |first| first.line));
                draft.last_line = scanner.line;
                draft.flaw = describe(properties, &mut draft, reader.options.setup).err();
                reader.take(draft)?;
                reader.revise(|game, watch| annotated(game, &branches, watch))?;
                title = None;
            }
        }
    }
    title.inspect(|&(line, text)| reader.pass_over(line, text));
    Ok(())
}

fn describe(
    properties: &[Property],
    draft: &mut Draft,
    setup: Option<Position>,
) -> Result<(), Problem> {
    let find = |name: &str| properties.iter().find(|property| property.name == name);
    let within = |property: &Property, why: String| {
        Problem::at(property.line, format!("{}: {why}", property.name))
    };
    if let Some(initial) = find("IP").filter(|initial| initial.values[0].contains('/')) {
        draft.start = Some(
            parse_position(&initial.values[0]).map_err(|why| within(initial, why.to_string()))?,
        );
        draft.states_turn = true;
    }
    draft.size = find("SZ")
        .map(|size| parse_size(&size.values[0]).map_err(|why| within(size, why)))
        .transpose()?;
    if draft.start.zip(draft.size).is_some_and(|(start, size)| start.geometry() != size) {
        return Err(Problem::at(draft.line, "SZ and IP state boards of different sizes"));
    }
    let implied =
        draft.start.or(setup.filter(|_| draft.size.is_none())).map(|start| start.geometry());
    let geometry = implied.or(draft.size).unwrap_or(presets()[0].geometry());
    draft.size = Some(geometry);
    let numeric_result = find("RE").is_some_and(|result| result.values[0].contains('-'));
    draft.swapped = Some(find("GM").is_some() && draft.start.is_none() && !numeric_result);

    let mut tree = Tree {
        draft,
        geometry,
        placed: None,
        seconds: Bitboard::EMPTY,
        second_due: false,
        to_play: None,
        ended: false,
    };
    for property in properties {
        tree.apply(property).map_err(|why| within(property, why))?;
    }
    tree.place().and_then(|()| tree.settle_turn()).map_err(|why| Problem::at(tree.draft.line, why))
}

fn parse_size(text: &str) -> Result<&'static Geometry, String> {
    let (width, height) = text.split_once(':').unwrap_or((text, text));
    let side =
        |side: &str| side.trim().parse().map_err(|_| format!("{} is not a size", quoted(text)));
    Geometry::of(side(width)?, side(height)?).map_err(|why| why.to_string())
}

fn label(name: &str) -> Option<Color> {
    match name {
        "W" | "w" => Some(Color::White),
        "B" | "b" => Some(Color::Black),
        _ => None,
    }
}

/// A move, or `None` for half of one.
pub(super) fn spelling(geometry: &Geometry, word: &str) -> Option<Spelling> {
    Some(match points(geometry, word).as_deref() {
        Some(&[origin, destination, arrow]) => {
            Spelling::Ids([origin, destination, arrow].map(|square| square.index() as u64))
        }
        Some([_, _]) => return None,
        _ => parse_move(word).map_or_else(
            |_| {
                Spelling::Unreadable(format!(
                    "{} is not a move on a {geometry:?} board",
                    quoted(word)
                ))
            },
            Spelling::Names,
        ),
    })
}

/// Pairs of letters: the column, then the row from the top.
fn points(geometry: &Geometry, word: &str) -> Option<Vec<Square>> {
    let (pairs, []) = word.as_bytes().as_chunks() else { return None };
    let index = |letter: u8| letter.to_ascii_lowercase().checked_sub(b'a').map(usize::from);
    pairs.iter().map(|&[column, row]| geometry.at(index(row)?, index(column)?)).collect()
}

struct Tree<'d> {
    draft: &'d mut Draft,
    geometry: &'static Geometry,
    /// What AW, AB and AA have put down, if any of them has.
    placed: Option<[Bitboard; 3]>,
    seconds: Bitboard,
    second_due: bool,
    to_play: Option<Color>,
    /// Whether a resignation or half a turn has ended the moves.
    ended: bool,
}

impl Tree<'_> {
    fn apply(&mut self, property: &Property) -> Result<(), String> {
        let (name, text) = (property.name.as_str(), &property.values[0]);
        let word = plain(text).trim().to_lowercase();
        match name {
            "B" | "W" if property.values.len() > 1 => return Err("a node holds one move".into()),
            "B" | "W" => self.play(label(name), &word, property.line)?,
            "BL" | "WL" => {
                let step =
                    self.draft.steps.last_mut().filter(|step| step.label == label(&name[..1]));
                step.into_iter().for_each(|step| {
                    step.time = word.parse().ok().filter(|time: &f64| *time >= 0.0)
                });
            }
            "AW" | "AB" | "AA" | "AE" if !self.draft.steps.is_empty() => {
                return Err("the board is changed in the middle of the game".into());
            }
            "AW" | "AB" | "AA" | "AE" => {
                let squares = self.squares(&property.values)?;
                for (set, owner) in
                    self.placed.get_or_insert_default().iter_mut().zip(["AW", "AB", "AA"])
                {
                    *set = if owner == name { *set | squares } else { *set & !squares };
                }
            }
            "GM" if word != "18" => {
                return Err(format!("this is game {}, and Amazons is 18", quoted(text)));
            }
            "PL" if self.draft.steps.is_empty() => {
                self.to_play = Some(label(&word).ok_or("the player to move must be B or W")?)
            }
            "PW" | "PB" => self
                .draft
                .names
                .extend(label(&name[1..]).map(|color| (Who::Called(color), text.clone()))),
            "RE" => match take_result(&word) {
                Some((Token::Result(winner, reason), _)) => {
                    self.draft.winners.extend(winner);
                    self.draft.reason = self.draft.reason.or(reason);
                }
                _ if matches!(word.as_str(), "" | "?" | "void") => {}
                _ => self.draft.headers.push(("result".into(), text.clone())),
            },
            "RU" if is_misere(&word) == Some(true) => self.draft.misere = Some(true),
            "AMZ" => {
                read_version(&word, VERSION)?;
                self.draft.ours = true;
            }
            "AMZT" => self.seconds = self.squares(&property.values)?,
            "AMZS" => self.second_due = word == "2",
            "AMZR" => {
                self.draft.reason = Some(Reason::named(&word).ok_or("this reason is unknown")?)
            }
            "AMZH" => {
                for value in &property.values {
                    self.draft
                        .headers
                        .push(serde_json::from_str(value).map_err(|why| why.to_string())?);
                }
            }
            _ => {
                if name == "RU" {
                    self.draft.misere = self.draft.misere.or(is_misere(&word));
                }
                let ours = HEADERS.iter().find(|header| header.0 == name).map(|header| header.1);
                let header = ours.or(OTHER_HEADERS.contains(&name).then_some(name));
                self.draft.headers.extend(header.map(|header| (header.into(), text.clone())));
            }
        }
        Ok(())
    }

    fn play(&mut self, label: Option<Color>, word: &str, line: usize) -> Result<(), String> {
        if self.ended {
            return Err("a move follows a resignation or half a turn".into());
        }
        if word == "resign" {
            self.draft.winners.extend(label.map(|color| Who::Called(!color)));
            (self.draft.reason, self.ended) = (Some(Reason::Resignation), true);
            return Ok(());
        }
        match spelling(self.geometry, word) {
            Some(spelling) => self.draft.steps.push(Step { label, ..Step::new(spelling, line) }),
            None => {
                self.draft.leave_out_half_turn(line);
                self.ended = true;
            }
        }
        Ok(())
    }

    /// Points, and rectangles given by two corners.
    fn squares(&self, values: &[String]) -> Result<Bitboard, String> {
        let mut squares = Bitboard::EMPTY;
        for value in values.iter().filter(|value| !value.is_empty()) {
            let corners = points(self.geometry, &value.replace(':', ""))
                .filter(|corners| corners.len() <= 2)
                .unwrap_or_default();
            let (Some(&first), Some(&last)) = (corners.first(), corners.last()) else {
                return Err(format!(
                    "{} is not a point of a {:?} board",
                    quoted(value),
                    self.geometry
                ));
            };
            let ((top, left), (bottom, right)) =
                (self.geometry.place(first), self.geometry.place(last));
            let inside = |&square: &Square| {
                let (row, column) = self.geometry.place(square);
                (top.min(bottom)..=top.max(bottom)).contains(&row)
                    && (left.min(right)..=left.max(right)).contains(&column)
            };
            squares |= self.geometry.all().into_iter().filter(inside).collect();
        }
        Ok(squares)
    }

    /// Makes the start out of the setup properties. B is our White, as in the specification,
    /// unless another program has put W's amazons where a preset has White's.
    fn place(&mut self) -> Result<(), String> {
        let ours = self.draft.ours;
        let Some([w, b, arrows]) = self.placed else {
            // We leave out only the standard start.
            let standard =
                presets().first().filter(|start| ours && start.geometry() == self.geometry);
            self.draft.start = self.draft.start.or(standard.copied());
            self.draft.states_turn |= standard.is_some() && self.to_play.is_none();
            return Ok(());
        };
        let as_named = |preset: &Position| {
            preset.geometry() == self.geometry && preset.setup().amazons.0 == [w, b]
        };
        let swapped = ours || !presets().iter().any(as_named);
        let mover = self.draft.steps.first().and_then(|step| step.label).or(self.to_play);
        let first =
            Seat::first(mover.map_or(Color::White, |label| if swapped { !label } else { label }));
        let setup = Setup {
            amazons: ByColor(if swapped { [b, w] } else { [w, b] }),
            arrows,
            seconds: self.seconds,
            due: if self.second_due { first.partner() } else { first },
            ..Setup::empty(self.geometry)
        };
        (self.draft.start, self.draft.swapped) =
            (Some(Position::new(setup).map_err(|why| why.to_string())?), Some(swapped));
        self.draft.states_turn = mover.is_some();
        Ok(())
    }

    /// `PL` decides who starts if nothing else does, and must agree with whatever does.
    fn settle_turn(&mut self) -> Result<(), String> {
        let Some(called) = self.to_play else { return Ok(()) };
        let draft = &mut *self.draft;
        let color = if draft.swapped == Some(true) { !called } else { called };
        let agrees = match (draft.steps.first(), draft.start.filter(|_| draft.states_turn)) {
            (Some(step), _) => step.label == Some(called),
            (None, Some(start)) => start.turn() == color,
            (None, None) => {
                draft.first = Some(color);
                true
            }
        };
        if agrees {
            Ok(())
        } else {
            Err("PL names one side to move, and the game begins with the other".into())
        }
    }
}
