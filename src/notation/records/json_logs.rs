//! Records that programs write: our JSON Lines, OpenSpiel's actions and playthroughs, Botzone's
//! match logs and Kaggle's replays. Only moves, names and results are looked at.

use super::causes::{GRID, is_grid, numbers_in};
use super::draft::{
    Draft, Problem, Result, Spelling, Step, botzone_move, botzone_start, read_version,
};
use super::lists::Starts;
use super::replay::Reader;
use super::results::Who;
use super::shapes::resembles_a_record;
use crate::notation::json::{GameJson, VERSION};
use crate::notation::{parse_move, quoted};
use crate::rules::{Game, Name, Reason};
use serde_json::Value;
use std::iter::repeat;

/// The longest JSON document. A Kaggle replay, the longest in use, has about 1 MB.
const LONGEST: usize = 32 << 20;

/// Whether a line, without its spaces, begins a JSON document that could be a record.
pub(super) fn begins(line: &str) -> bool {
    let inner = line.trim_start_matches('[');
    let after_number =
        inner.trim_start_matches(|mark: char| mark.is_ascii_digit() || mark == '.' || mark == '"');
    let listed = inner.len() < line.len()
        && (inner.is_empty()
            || line == "[]"
            || after_number.len() < inner.len() && after_number.starts_with(','));
    // A tag with a quoted name has no comma after that.
    let first_text = inner.strip_prefix('"').and_then(|rest| rest.split_once('"'));
    let of_moves = inner.len() < line.len()
        && first_text.is_some_and(|(text, rest)| {
            rest.starts_with([',', ']']) && (text.len() <= 3 || parse_move(text).is_ok())
        });
    listed || of_moves || inner == "{" || inner.starts_with("{\"")
}

pub(super) fn read(text: &str, reader: &mut Reader) -> Result {
    let (mut rest, mut line) = (text, 1);
    loop {
        let start =
            rest.trim_start_matches(|mark: char| mark.is_whitespace() || mark == '\u{feff}');
        let space = &rest[..rest.len() - start.len()];
        line += line_ends(space);
        let Some(words) = start.lines().next() else { return Ok(()) };
        let (length, document) = match words.starts_with(['{', '[']).then(|| parse(start)) {
            Some(Ok((document, length))) => (length, Some(Ok(document))),
            Some(Err(why)) => {
                let indent = space.rsplit('\n').next().map_or(0, str::len);
                (broken_length(start, indent), Some(Err(why)))
            }
            None => (words.len(), None),
        };
        let lines = [line, line + line_ends(&start[..length])];
        match document {
            Some(document) => read_document(document, lines, reader)?,
            None if is_data(words) => reader.take(Draft::debris(line, words))?,
            None => {}
        }
        (line, rest) = (lines[1], &start[length..]);
    }
}

/// Whether a line between documents is more than a title.
fn is_data(words: &str) -> bool {
    let has_numbers = numbers_in(words).is_some_and(|numbers| numbers.len() > 1);
    let has_marks = words.contains(['"', ']', '}']) || resembles_a_record(words);
    (has_numbers || has_marks) && !words.starts_with(['#', '/'])
}

fn line_ends(text: &str) -> usize {
    text.bytes().filter(|&byte| byte == b'\n').count()
}

/// The document at the front of a text, and its length.
fn parse(text: &str) -> Result<(Value, usize), String> {
    let window = &text.as_bytes()[..text.len().min(LONGEST)];
    let mut documents = serde_json::Deserializer::from_slice(window).into_iter::<Value>();
    match documents.next().unwrap_or(Ok(Value::Null)) {
        Ok(document) => Ok((document, documents.byte_offset())),
        Err(why) if why.is_eof() && window.len() < text.len() => {
            Err(format!("a JSON document may have at most {} MB", LONGEST >> 20))
        }
        Err(why) if why.to_string().starts_with("recursion limit") => {
            Err("a JSON document may be nested at most 127 deep".into())
        }
        Err(why) => Err(format!("this is not valid JSON: {why} of the document")),
    }
}

/// Whether a text ends inside its first document.
pub(super) fn runs_out(text: &str) -> bool {
    text.len() <= LONGEST && serde_json::from_str::<Value>(text).is_err_and(|why| why.is_eof())
}

/// The length of a broken document: its first line, and those indented below it, in which a list
/// of numbers would pass for a game.
fn broken_length(text: &str, indent: usize) -> usize {
    let (mut length, mut at) = (0, 0);
    for line in text.split('\n') {
        let words = line.trim_start();
        if !words.is_empty() {
            if at > 0 && line.len() - words.len() <= indent && words.starts_with(['{', '[']) {
                break;
            }
            length = at + line.len();
        }
        at += line.len() + 1;
    }
    length
}

/// Whether a list pictures a board, in rows or square after square.
fn is_board(list: &[Value]) -> bool {
    let numbers = |row: &[Value]| row.iter().map(whole).collect::<Option<Vec<_>>>();
    let side = list.len().isqrt();
    let rows: Option<Vec<_>> = match list.first() {
        Some(Value::Array(_)) if list.len() <= Name::LIMIT => {
            list.iter().map(|row| numbers(items(row))).collect()
        }
        Some(_) if side * side == list.len() && side <= Name::LIMIT => {
            list.chunks(side).map(numbers).collect()
        }
        _ => None,
    };
    // Copies of one short game have few different numbers too, but large ones.
    rows.is_some_and(|rows| is_grid(&rows) && rows.iter().flatten().all(|&number| number < 10))
}

fn read_document(
    document: Result<Value, String>,
    lines: [usize; 2],
    reader: &mut Reader,
) -> Result {
    let [line, last_line] = lines;
    let mut draft = Draft { last_line, ..Draft::at(line) };
    match document {
        Err(why) => draft.fail(line, why),
        Ok(Value::Array(items)) if is_board(&items) => draft.fail(line, GRID),
        Ok(Value::Array(items)) if add_moves(&items, &mut draft, reader) => {}
        Ok(Value::Array(items)) if matches!(items[..], [Value::Array(_) | Value::Object(_), ..]) => {
            return items.into_iter().try_for_each(|item| read_document(Ok(item), lines, reader));
        }
        Ok(Value::Array(items)) => add_actions(items.iter().zip(repeat(line)), &mut draft),
        Ok(game) if !game["amazons"].is_null() => ours(game, &mut draft).unwrap_or_else(|why| draft.fail(line, why)),
        Ok(replay) if replay["name"] == "open_spiel_amazons" => kaggle(&replay, &mut draft),
        Ok(log) if log["log"].is_array() => botzone(&log, &mut draft),
        _ => draft.fail(line, "this JSON is not a list of actions, a Botzone log, a Kaggle replay or one of our games"),
    }
    reader.take(draft)
}

/// Takes a list with an item for each move: its text, its three squares, or their ids. Returns
/// whether it is one. Triples of ids that are not one legal game are games of one turn each.
fn add_moves(list: &[Value], draft: &mut Draft, reader: &Reader) -> bool {
    let spelled = |text: &str| {
        let why = || format!("{} is not a move", quoted(text));
        parse_move(text).map_or_else(|_| Spelling::Unreadable(why()), Spelling::Names)
    };
    let spelling = |item: &Value| match (item.as_str(), items(item)) {
        (Some(text), _) if whole(item).is_none() => Some(spelled(text)),
        (_, [a, b, c]) => match [a, b, c].map(|id| u64::try_from(whole(id)?).ok()) {
            [Some(a), Some(b), Some(c)] => Some(Spelling::Ids([a, b, c])),
            _ => {
                let text = [a.as_str()?, b.as_str()?, c.as_str()?];
                parse_move(text[0]).is_err().then(|| spelled(&text.join(" ")))
            }
        },
        _ => None,
    };
    let steps = list.iter().map(|item| Some(Step::new(spelling(item)?, draft.line)));
    let Some(steps) = steps.collect::<Option<Vec<_>>>() else { return false };
    let has_ids = steps.iter().any(|step| matches!(step.spelling, Spelling::Ids(_)));
    let is_game = !has_ids || reader.starts(draft).is_ok_and(|starts| starts.game(&steps).is_ok());
    draft.steps = if is_game { steps } else { Vec::new() };
    is_game
}

fn ours(mut document: Value, draft: &mut Draft) -> Result<(), String> {
    document["amazons"] =
        read_version(document["amazons"].to_string().trim_matches('"'), VERSION)?.into();
    as_written(&mut document);
    let [times, moves] = ["times", "moves"].map(|name| items(&document[name]).len());
    if (1..moves).contains(&times) {
        let why = format!("{times} clock times for {moves} moves are taken for the last moves'");
        draft.caveats.push(Problem::at(draft.line, why));
    }
    let json: GameJson =
        serde_path_to_error::deserialize(document).map_err(|why| why.to_string())?;
    let start = *draft.stated.insert(Game::try_from(json).map_err(|why| why.0)?).history.start();
    (draft.start, draft.misere, draft.ours) = (Some(start), Some(start.is_misere()), true);
    Ok(())
}

/// A data frame fills the columns that a game lacks with nulls, and may make any number a float.
fn as_written(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(as_written),
        Value::Object(fields) => {
            fields.retain(|_, value| !value.is_null());
            fields.values_mut().for_each(as_written);
        }
        _ => _ = whole(value).filter(|_| value.is_f64()).map(|number| *value = number.into()),
    }
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Some programs write whole numbers as text, or with a point.
fn whole(value: &Value) -> Option<i64> {
    let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
    number.filter(|number| number.fract() == 0.0 && number.abs() < 1e18).map(|number| number as i64)
}

/// Three actions make a turn. Each comes with its line.
fn add_actions<'v>(actions: impl Iterator<Item = (&'v Value, usize)>, draft: &mut Draft) {
    let actions: Vec<_> = actions.collect();
    let id = |value| whole(value).and_then(|id| u64::try_from(id).ok());
    if let Some((value, line)) = actions.iter().find(|action| id(action.0).is_none()) {
        draft.fail(*line, format!("{} is not an action", quoted(&value.to_string())));
    }
    let (turns, rest) = actions.as_chunks::<3>();
    for turn in turns {
        let ids = turn.map(|(value, _)| id(value).unwrap_or_default());
        draft.steps.push(Step::new(Spelling::Ids(ids), turn[0].1));
    }
    rest.first().inspect(|&&(_, line)| draft.leave_out_half_turn(line));
}

/// The side with the higher score, if there is one.
fn leader(first: &Value, second: &Value) -> Option<Who> {
    let [first, second] = [first, second].map(|score| score.as_f64().unwrap_or(f64::NEG_INFINITY));
    (first != second).then_some(if first > second { Who::First } else { Who::Second })
}

/// `info.actionHistory` can list actions that were never applied, so it is not used.
fn kaggle(replay: &Value, draft: &mut Draft) {
    let players = items(&replay["steps"]).iter().flat_map(items);
    let applied = players.map(|player| &player["info"]["actionApplied"]);
    add_actions(applied.filter(|action| !action.is_null()).zip(repeat(draft.line)), draft);
    draft.winners.extend(leader(&replay["rewards"][0], &replay["rewards"][1]));
    let timed_out = items(&replay["statuses"]).iter().any(|status| status == "TIMEOUT");
    draft.reason =
        draft.winners.first().map(|_| if timed_out { Reason::Time } else { Reason::IllegalMove });
    let names =
        items(&replay["info"]["TeamNames"]).iter().filter_map(Value::as_str).map(String::from);
    draft.names.extend([Who::First, Who::Second].into_iter().zip(names));
}

fn botzone(log: &Value, draft: &mut Draft) {
    (draft.start, draft.states_turn) = (botzone_start(), true);
    for entry in items(&log["log"]) {
        if entry["output"]["command"] == "finish" {
            let scores = &entry["output"]["content"];
            draft.winners.extend(leader(&scores["0"], &scores["1"]));
        }
        for player in [&entry["0"], &entry["1"]].into_iter().filter(|player| player.is_object()) {
            if player["verdict"] == "TLE" {
                draft.reason = Some(Reason::Time);
            } else {
                draft.steps.push(Step::new(botzone_response(&player["response"]), draft.line));
            }
        }
    }
    // The last move may be an illegal one, by which the game was lost.
    let problem = draft.start.and_then(|start| Starts::only(start).game(&draft.steps).err());
    if draft.winners.is_empty() {
        draft.reason = None;
    } else if let Some(problem) = problem.filter(|problem| problem.turn == draft.steps.len()) {
        draft.steps.pop();
        draft.reason = Some(Reason::IllegalMove);
        draft.headers.push(("fault".into(), problem.why));
    }
}

fn botzone_response(response: &Value) -> Spelling {
    let keys = ["x0", "y0", "x1", "y1", "x2", "y2"];
    let numbers: Vec<_> = match response.as_str() {
        Some(text) => text.split_whitespace().map_while(|word| word.parse().ok()).collect(),
        None => keys.iter().map_while(|&key| whole(&response[key])).collect(),
    };
    let why = || format!("the response {} is not a move", quoted(&response.to_string()));
    numbers.try_into().map_or_else(|_| Spelling::Unreadable(why()), botzone_move)
}

/// An OpenSpiel playthrough: the lines `action: N`.
pub(super) fn read_playthrough(text: &str, reader: &mut Reader) -> Result {
    let mut games = vec![(1, Vec::new())];
    for (number, line) in (1..).zip(text.lines()) {
        match (line.trim().split_once(':'), games.last_mut()) {
            (Some(("action", id)), Some((_, actions))) => actions.push((id.trim().into(), number)),
            (Some(("game", _)), Some((_, actions))) if !actions.is_empty() => {
                games.push((number, vec![]))
            }
            _ => {}
        }
    }
    games.into_iter().try_for_each(|(line, actions): (_, Vec<(Value, _)>)| {
        let mut draft = Draft::at(line);
        add_actions(actions.iter().map(|(id, line)| (id, *line)), &mut draft);
        reader.take(draft)
    })
}
