//! Records that programs write: our JSON Lines, OpenSpiel's actions and playthroughs, Botzone's
//! match logs and Kaggle's replays. Only moves, names and results are looked at.

use super::causes::{GRID, is_grid, numbers_in};
use super::draft::{
    Draft, Problem, Spelling, Step, Who, botzone_move, botzone_start, read_version,
};
use super::replay::Reader;
use super::shapes::resembles_a_record;
use crate::notation::json::{GameJson, VERSION};
use crate::notation::quoted;
use crate::rules::{Game, Name, Reason};
use serde_json::Value;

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
    listed || inner == "{" || inner.starts_with("{\"")
}

pub(super) fn read(text: &str, reader: &mut Reader) -> Result<(), Problem> {
    let (mut rest, mut line) = (text, 1);
    loop {
        let start =
            rest.trim_start_matches(|mark: char| mark.is_whitespace() || mark == '\u{feff}');
        let space = &rest[..rest.len() - start.len()];
        line += line_ends(space);
        let length = if start.is_empty() {
            return Ok(());
        } else if start.starts_with(['{', '[']) {
            match parse(start) {
                Ok((document, length)) => {
                    read_document(document, [line, line + line_ends(&start[..length])], reader)?;
                    length
                }
                Err(why) => {
                    let indent = space.rsplit('\n').next().map_or(0, str::len);
                    let length = broken_length(start, indent);
                    let last = line + line_ends(&start[..length]);
                    reader.accept(Err(Problem::at(line, why)), [line, last])?;
                    length
                }
            }
        } else {
            let words = start.lines().next().unwrap_or(start);
            let is_data = resembles_a_record(words)
                || words.contains(['"', ']', '}'])
                || numbers_in(words).is_some_and(|numbers| numbers.len() > 1);
            if is_data && !words.starts_with(['#', '/']) {
                reader.refuse(line, words)?;
            }
            words.len()
        };
        line += line_ends(&start[..length]);
        rest = &start[length..];
    }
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

fn read_document(document: Value, lines: [usize; 2], reader: &mut Reader) -> Result<(), Problem> {
    let [line, last_line] = lines;
    let mut draft = Draft { last_line, ..Draft::at(line) };
    let outcome = match document {
        Value::Array(items) if is_board(&items) => Err(GRID.into()),
        Value::Array(items) if items.first().is_some_and(|first| first.is_array() || first.is_object()) => {
            return items.into_iter().try_for_each(|item| read_document(item, lines, reader));
        }
        Value::Array(items) => action_list(&items, &mut draft),
        _ if !document["amazons"].is_null() => {
            let game = ours(document).and_then(|game| reader.options.vary(game));
            return reader.accept(game.map_err(|why| Problem::at(line, why)), lines);
        }
        _ if document["name"] == "open_spiel_amazons" => kaggle(&document, &mut draft),
        _ if document["log"].is_array() => botzone(&document, &mut draft),
        _ => Err("this JSON is not a list of actions, a Botzone log, a Kaggle replay or one of our games".into()),
    };
    outcome.unwrap_or_else(|why| draft.fail(line, why));
    reader.take(draft)
}

fn ours(mut document: Value) -> Result<Game, String> {
    document["amazons"] =
        read_version(document["amazons"].to_string().trim_matches('"'), VERSION)?.into();
    as_written(&mut document);
    let json: GameJson =
        serde_path_to_error::deserialize(document).map_err(|why| why.to_string())?;
    Game::try_from(json).map_err(|why| why.0)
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

fn action(value: &Value) -> Result<u64, String> {
    let id = whole(value).and_then(|id| id.try_into().ok());
    id.ok_or_else(|| format!("{} is not an action", quoted(&value.to_string())))
}

/// Three actions make a turn.
fn add_actions(draft: &mut Draft, actions: &[(u64, usize)]) {
    let (turns, rest) = actions.as_chunks::<3>();
    draft.steps.extend(
        turns.iter().map(|turn| Step::new(Spelling::Ids(turn.map(|(id, _)| id)), turn[0].1)),
    );
    rest.first().inspect(|&&(_, line)| draft.leave_out_half_turn(line));
}

fn action_list<'v>(
    values: impl IntoIterator<Item = &'v Value>,
    draft: &mut Draft,
) -> Result<(), String> {
    let actions = values.into_iter().map(|value| Ok((action(value)?, draft.line)));
    actions.collect::<Result<Vec<_>, String>>().map(|actions| add_actions(draft, &actions))
}

/// The side with the higher score, if there is one.
fn leader(first: &Value, second: &Value) -> Option<Who> {
    let [first, second] = [first, second].map(|score| score.as_f64().unwrap_or(f64::NEG_INFINITY));
    (first != second).then_some(if first > second { Who::First } else { Who::Second })
}

/// `info.actionHistory` can list actions that were never applied, so it is not used.
fn kaggle(replay: &Value, draft: &mut Draft) -> Result<(), String> {
    let players = items(&replay["steps"]).iter().flat_map(items);
    let applied = players.map(|player| &player["info"]["actionApplied"]);
    action_list(applied.filter(|action| !action.is_null()), draft)?;
    draft.winners.extend(leader(&replay["rewards"][0], &replay["rewards"][1]));
    let timed_out = items(&replay["statuses"]).iter().any(|status| status == "TIMEOUT");
    draft.reason =
        draft.winners.first().map(|_| if timed_out { Reason::Time } else { Reason::IllegalMove });
    let names =
        items(&replay["info"]["TeamNames"]).iter().filter_map(Value::as_str).map(String::from);
    draft.names.extend([Who::First, Who::Second].into_iter().zip(names));
    Ok(())
}

fn botzone(log: &Value, draft: &mut Draft) -> Result<(), String> {
    (draft.start, draft.states_turn) = (botzone_start(), true);
    for entry in items(&log["log"]) {
        if entry["output"]["command"] == "finish" {
            let scores = &entry["output"]["content"];
            draft.winners.extend(leader(&scores["0"], &scores["1"]));
            draft.may_end_in_fault = !draft.winners.is_empty();
        }
        for player in [&entry["0"], &entry["1"]].into_iter().filter(|player| player.is_object()) {
            if player["verdict"] == "TLE" {
                draft.reason = Some(Reason::Time);
            } else {
                draft.steps.push(Step::new(botzone_response(&player["response"]), draft.line));
            }
        }
    }
    draft.reason = draft.reason.filter(|_| !draft.winners.is_empty());
    Ok(())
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
pub(super) fn read_playthrough(text: &str, reader: &mut Reader) -> Result<(), Problem> {
    let (mut draft, mut actions) = (Draft::at(1), Vec::new());
    for (number, line) in (1..).zip(text.lines()) {
        let Some((key, value)) = line.trim().split_once(':') else { continue };
        if key == "game" && !actions.is_empty() {
            add_actions(&mut draft, &std::mem::take(&mut actions));
            reader.take(std::mem::replace(&mut draft, Draft::at(number)))?;
        } else if key == "action" {
            match action(&value.into()) {
                Ok(id) => actions.push((id, number)),
                Err(_) => draft.fail(number, format!("{} is not an action", quoted(value))),
            }
        }
    }
    add_actions(&mut draft, &actions);
    reader.take(draft)
}
