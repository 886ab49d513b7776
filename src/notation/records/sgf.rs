//! The meaning of SGF, in four dialects: the specification's, PlayStrategy's, Little Golem's and
//! KataGo's.
//!
//! They disagree about colours. A draft keeps the file's own, and its first move settles them.

use super::draft::{Draft, Options, Problem, Result, Spelling, Step, is_misere};
use super::replay::Reader;
use super::results::Who;
use super::sgf_tree::{Branch, Property, Scanner};
use super::shapes::resembles_a_record;
use crate::notation::json::GameJson;
use crate::notation::positions::presets;
use crate::notation::{parse_move, plain, quoted};
use crate::rules::{
    Bitboard, ByColor, Color, Game, Geometry, Mark, Note, Position, Reason, Seat, Setup, Square,
};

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
pub(super) const OTHER_HEADERS: [&str; 7] = ["AN", "CP", "ON", "OT", "RU", "TM", "US"];

/// The property and the value for each of [`Mark::ALL`].
pub(super) const MARKS: [(&str, &str); 6] =
    [("TE", "2"), ("TE", "1"), ("IT", ""), ("DO", ""), ("BM", "1"), ("BM", "2")];

pub(super) fn read(text: &str, reader: &mut Reader) -> Result {
    let (mut scanner, mut title) = (Scanner::new(text), None);
    let is_debris =
        |text: &str| text.contains(";B[") || text.contains(";W[") || resembles_a_record(text);
    while scanner.skip_space().is_some() {
        let line = scanner.line;
        match scanner.prose() {
            Some(words) if is_debris(words) => reader.take(Draft::debris(line, words))?,
            Some(words) => title = title.or(Some((line, words))),
            None => {
                let read = scanner.tree().and_then(|tree| draft(tree, line, reader.options));
                let draft = read.unwrap_or_else(|why| Draft { flaw: Some(why), ..Draft::at(line) });
                reader.take(Draft { last_line: scanner.last_line, ..draft })?;
                title = None;
            }
        }
    }
    title.inspect(|&(line, text)| reader.pass_over(line, text));
    Ok(())
}

fn draft(tree: Branch, line: usize, options: &Options) -> Result<Draft> {
    let (mut draft, refusal) = (Draft::at(line), |why| Problem::at(line, why));
    let [game, size, initial, result, event, placed] =
        ["GM", "SZ", "IP", "RE", "EV", "AB"].map(|name| {
            let property = tree.properties.iter().find(|property| property.name == name)?;
            Some(plain(&property.values[0]).trim().to_owned())
        });
    // In Go the sides take turns, node by node.
    let movers: Vec<_> = tree.properties.iter().filter(|one| one.is_move()).take(3).collect();
    let in_threes = movers.len() == 3 && movers.iter().all(|one| one.name == movers[0].name);
    let by_names =
        movers.first().is_some_and(|one| one.name == "W" && parse_move(&one.values[0]).is_ok());
    let katago = game.as_deref() == Some("1") && placed.is_some() && in_threes;
    if let Some(other) = game.as_ref().filter(|&number| number != "18" && !katago) {
        return Err(refusal(format!("GM: this is game {}, and Amazons is 18", quoted(other))));
    }

    if let Some(fen) = initial.filter(|initial| initial.contains('/')) {
        draft.describe("fen", &fen).map_err(|why| refusal(format!("IP: {why}")))?;
    }
    let size = size.map(|size| parse_size(&size).map_err(|why| refusal(format!("SZ: {why}"))));
    let (size, stated) = (size.transpose()?, draft.start.map(|start| start.geometry()));
    if size.zip(stated).is_some_and(|(size, stated)| size != stated) {
        return Err(refusal("SZ and IP state boards of different sizes".into()));
    }
    let geometry = size.or(stated).unwrap_or(options.setup.unwrap_or(presets()[0]).geometry());
    let numeric_result = result.is_some_and(|result| result.contains('-'));
    (draft.size, draft.swapped) =
        (Some(geometry), Some(game.is_some() && stated.is_none() && !numeric_result));
    if game.is_none() {
        // Little Golem does not say which start it is, and its W is always our White.
        let event = event.unwrap_or_default();
        let says_cross = |word: &str| word.contains("CROSS") || word.eq_ignore_ascii_case("cross");
        draft.cross = event.split(|mark: char| !mark.is_alphabetic()).any(says_cross);
        draft.first = Some(Color::White).filter(|_| by_names && options.variant.first.is_none());
    }

    let mut main = Line { draft, katago, ..Line::default() };
    main.take(tree, geometry)?;
    main.place(geometry).and_then(|()| main.settle_turn()).map_err(refusal)?;
    Ok(main.draft)
}

/// KataGo gives each point of a turn a node. It gives up by a pass, also in the middle of a turn.
fn join_turns(branch: &mut Branch) {
    let (mut joined, mut last) = (Vec::<Property>::new(), None::<usize>);
    for property in branch.properties.drain(..) {
        let turn = last.map(|index| &mut joined[index]).filter(|turn| turn.name == property.name);
        match turn.map(|turn| &mut turn.values[0]).filter(|points| matches!(points.len(), 2 | 4)) {
            Some(points) if property.values[0].is_empty() => points.clear(),
            Some(points) => points.extend(property.values),
            None => {
                last = property.is_move().then_some(joined.len()).or(last);
                joined.push(property);
            }
        }
    }
    branch.variations.iter_mut().for_each(|(turn, _)| *turn = turn.div_ceil(3));
    branch.properties = joined;
}

fn parse_size(text: &str) -> Result<&'static Geometry, String> {
    let (width, height) = text.split_once(':').unwrap_or((text, text));
    let side =
        |side: &str| side.trim().parse().map_err(|_| format!("{} is not a size", quoted(text)));
    Geometry::of(side(width)?, side(height)?).map_err(|why| why.to_string())
}

fn label(name: &str) -> Option<Color> {
    ["w", "b"].iter().position(|letter| letter.eq_ignore_ascii_case(name)).map(|i| Color::BOTH[i])
}

/// Pairs of letters: the column, then the row from the top.
fn points(geometry: &Geometry, word: &str) -> Option<Vec<Square>> {
    let (pairs, []) = word.as_bytes().as_chunks() else { return None };
    let index = |letter: u8| letter.to_ascii_lowercase().checked_sub(b'a').map(usize::from);
    pairs.iter().map(|&[column, row]| geometry.at(index(row)?, index(column)?)).collect()
}

/// Points, and rectangles given by two corners.
fn squares(geometry: &Geometry, values: &[String]) -> Result<Bitboard, String> {
    let mut squares = Bitboard::EMPTY;
    for value in values.iter().filter(|value| !value.is_empty()) {
        let corners = points(geometry, &value.replace(':', ""));
        let Some(&([first, last] | [first @ last])) = corners.as_deref() else {
            return Err(format!("{} is not a point of a {geometry:?} board", quoted(value)));
        };
        let [(top, left), (bottom, right)] = [first, last].map(|corner| geometry.place(corner));
        for row in top.min(bottom)..=top.max(bottom) {
            let columns = left.min(right)..=left.max(right);
            squares |= columns.flat_map(|column| geometry.at(row, column)).collect();
        }
    }
    Ok(squares)
}

/// The main line or a variation, as far as it has been read.
#[derive(Default)]
struct Line {
    draft: Draft,
    /// How many variations it lies in.
    depth: usize,
    katago: bool,
    /// What AW, AB and AA have put down, if any of them has.
    placed: Option<[Bitboard; 3]>,
    seconds: Bitboard,
    second_due: bool,
    to_play: Option<Color>,
    /// Whether a resignation or half a turn has ended the moves.
    ended: bool,
}

impl Line {
    fn take(&mut self, mut branch: Branch, geometry: &Geometry) -> Result {
        branch.properties.sort_by_key(Property::order);
        if self.katago {
            join_turns(&mut branch);
        }
        let within = |one: &Property, why| Problem::at(one.line, format!("{}: {why}", one.name));
        let mut properties = branch.properties.iter();
        let taken = properties
            .try_for_each(|one| self.apply(one, geometry).map_err(|why| within(one, why)));
        for (turn, branch) in branch.variations.into_iter().filter(|_| self.depth <= Game::DEEPEST)
        {
            let line = branch.properties.first().map_or(self.draft.line, |first| first.line);
            let draft = Draft { ours: self.draft.ours, ..Draft::at(line) };
            let mut aside =
                Self { draft, depth: self.depth + 1, katago: self.katago, ..Self::default() };
            aside.draft.flaw = aside.take(branch, geometry).err();
            self.draft.variations.push((turn, aside.draft));
        }
        taken
    }

    fn apply(&mut self, property: &Property, geometry: &Geometry) -> Result<(), String> {
        let (name, values, draft) = (property.name.as_str(), &property.values, &mut self.draft);
        let (text, word) = (&values[0], plain(&values[0]).trim().to_lowercase());
        let at_start = self.depth == 0 && draft.steps.is_empty();
        let last = draft.steps.last_mut().filter(|_| !self.ended);
        match name {
            "B" | "W" if values.len() > 1 => return Err("a node holds one move".into()),
            "B" | "W" => self.play(property, &word, geometry)?,
            "BL" | "WL" => {
                let time = word.parse().ok().filter(|time: &f64| *time >= 0.0 && time.is_finite());
                match last.filter(|step| step.label == label(&name[..1]) && time.is_some()) {
                    Some(step) => step.time = time,
                    None => draft.last_note().keep(name, values)?,
                }
            }
            "TE" | "IT" | "DO" | "BM" if last.is_some() => {
                let emphasis = if word == "2" { "2" } else { "1" };
                let index =
                    MARKS.iter().position(|&mark| mark == (name, emphasis) || mark == (name, ""));
                match draft.last_note() {
                    Note { mark: mark @ None, .. } => *mark = index.map(|index| Mark::ALL[index]),
                    marked => marked.keep(name, values)?,
                }
            }
            "C" => values.iter().for_each(|text| draft.last_note().say(text)),
            _ if property.is_setup() && !at_start => {
                return Err("the board is changed in the middle of the game".into());
            }
            _ if property.is_setup() => {
                let squares = squares(geometry, values)?;
                let placed = self.placed.get_or_insert_default();
                for (set, owner) in placed.iter_mut().zip(["AW", "AB", "AA"]) {
                    *set = if owner == name { *set | squares } else { *set & !squares };
                }
            }
            "PL" if at_start => {
                self.to_play = Some(label(&word).ok_or("the player to move must be B or W")?)
            }
            "PW" => draft.describe("white", text)?,
            "PB" => draft.describe("black", text)?,
            "BR" | "BT" | "WR" | "WT" => {
                let fact = |label| (label, char::from(name.as_bytes()[1]), text.clone());
                draft.player_facts.extend(label(&name[..1]).map(fact));
            }
            "RE" if matches!(word.as_str(), "" | "?" | "void") => {}
            "RE" => draft.describe("result", text)?,
            "RU" if is_misere(&word) == Some(true) => draft.misere = Some(true),
            "RU" => {
                draft.misere = draft.misere.or(is_misere(&word));
                draft.describe(name, text)?;
            }
            "AMZ" => draft.describe("amazons", text)?,
            "AMZR" => draft.describe("reason", text)?,
            "AMZT" => self.seconds = squares(geometry, values)?,
            "AMZS" => self.second_due = word == "2",
            "AMZV" if self.depth > 0 => {
                let json = serde_json::from_str::<GameJson>(text).ok();
                draft.stated = json.and_then(|json| Some(Game::try_from(json).ok()?.bare()));
            }
            "AMZH" => {
                for value in values {
                    draft.headers.push(serde_json::from_str(value).map_err(|why| why.to_string())?);
                }
            }
            _ if OTHER_HEADERS.contains(&name) => draft.describe(name, text)?,
            _ if Note::is_reserved(name) => {}
            _ => match HEADERS.iter().find(|header| header.0 == name) {
                Some((_, header)) => draft.describe(header, text)?,
                None => draft.last_note().keep(name, values)?,
            },
        }
        Ok(())
    }

    fn play(&mut self, node: &Property, word: &str, geometry: &Geometry) -> Result<(), String> {
        let (turns, draft, label) = (self.draft.steps.len(), &mut self.draft, label(&node.name));
        if self.ended {
            return Err("a move follows a resignation or half a turn".into());
        }
        let mut push =
            |spelling| draft.steps.push(Step { label, ..Step::new(spelling, node.line) });
        let why = || format!("{} is not a move on a {geometry:?} board", quoted(word));
        match points(geometry, word).as_deref() {
            Some(&[a, b, c]) => push(Spelling::Ids([a, b, c].map(|square| square.index() as u64))),
            Some([]) if self.katago => {}
            Some([_]) if self.katago => draft.leave_out_half_turn(node.line),
            Some([_, _]) => draft.leave_out_half_turn(node.line),
            _ if word == "resign" => {
                draft.claim((label.map(|color| Who::Called(!color)), Some(Reason::Resignation)))
            }
            _ => {
                push(parse_move(word).map_or_else(|_| Spelling::Unreadable(why()), Spelling::Names))
            }
        }
        self.ended = draft.steps.len() == turns;
        Ok(())
    }

    /// Makes the start out of the setup properties. B is our White, as in the specification,
    /// unless another program has put W's amazons where a preset has White's, or KataGo below B's.
    fn place(&mut self, geometry: &'static Geometry) -> Result<(), String> {
        let draft = &mut self.draft;
        let Some([w, b, arrows]) = self.placed else {
            // We leave out only the standard start.
            let standard =
                presets().first().filter(|start| draft.ours && start.geometry() == geometry);
            draft.start = draft.start.or(standard.copied());
            draft.states_turn |= standard.is_some() && self.to_play.is_none();
            return Ok(());
        };
        let as_named =
            |preset: &Position| preset.geometry() == geometry && preset.setup().amazons.0 == [w, b];
        let rows =
            |set: Bitboard| set.into_iter().map(|one| geometry.place(one).0 as u32).sum::<u32>();
        let w_is_lower = self.katago && rows(w) * b.len() > rows(b) * w.len();
        let swapped = draft.ours || !(w_is_lower || presets().iter().any(as_named));
        let mover = draft.steps.first().and_then(|step| step.label).or(self.to_play);
        let first =
            Seat::first(mover.map_or(Color::White, |label| if swapped { !label } else { label }));
        let (amazons, seconds) = (ByColor(if swapped { [b, w] } else { [w, b] }), self.seconds);
        let due = if self.second_due { first.partner() } else { first };
        let start =
            Position::new(Setup { amazons, arrows, seconds, due, ..Setup::empty(geometry) });
        draft.start = Some(start.map_err(|why| why.to_string())?);
        (draft.swapped, draft.states_turn) = (Some(swapped), mover.is_some());
        Ok(())
    }

    /// `PL` decides who starts if nothing else does, and must agree with whatever does.
    fn settle_turn(&mut self) -> Result<(), String> {
        let (Some(called), draft) = (self.to_play, &mut self.draft) else { return Ok(()) };
        let color = if draft.swapped == Some(true) { !called } else { called };
        let agrees = match (draft.steps.first(), draft.start.filter(|_| draft.states_turn)) {
            (Some(step), _) => step.label == Some(called),
            (None, Some(start)) => start.turn() == color,
            (None, None) => *draft.first.insert(color) == color,
        };
        let why = "PL names one side to move, and the game begins with the other";
        if agrees { Ok(()) } else { Err(why.into()) }
    }
}
