//! Records that programs write: our JSON Lines, OpenSpiel's actions and playthroughs, Botzone's
//! match logs and Kaggle's replays. Only moves, names and results are looked at.

use super::draft::{Draft, Problem, Spelling, Step, Who, botzone_move, botzone_start};
use super::replay::Reader;
use crate::notation::json::{GameJson, VERSION};
use crate::notation::move_text::resembles_a_move;
use crate::notation::typography::numbered_lines;
use crate::notation::{NotationError, check_version, quoted};
use crate::rules::{Game, Reason};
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

pub(super) fn read(mut text: &str, reader: &mut Reader) -> Result<(), Problem> {
    let mut line = 1;
    while !text.is_empty() {
        let end = text
            .find(['\n', '\r'])
            .map_or(text.len(), |end| end + if text[end..].starts_with("\r\n") { 2 } else { 1 });
        let words =
            text[..end].trim_matches(|mark: char| mark.is_whitespace() || mark == '\u{feff}');
        let mut taken = end;
        if words.starts_with(['{', '[']) {
            let start = text.find(['{', '[']).unwrap_or(0);
            let window = &text.as_bytes()[start..text.len().min(start + LONGEST)];
            let mut documents = serde_json::Deserializer::from_slice(window).into_iter::<Value>();
            match documents.next().unwrap_or(Ok(Value::Null)) {
                Ok(document) => {
                    taken = start + documents.byte_offset();
                    read_document(document, line, reader)?;
                }
                Err(why) if why.is_eof() && window.len() == LONGEST => {
                    return Err(Problem::at(
                        line,
                        format!("a JSON document may have at most {} MB", LONGEST >> 20),
                    ));
                }
                Err(why) => reader.accept(Err(Problem::at(
                    line,
                    format!("this is not valid JSON: {why} of the document"),
                )))?,
            }
        } else if !words.starts_with(['#', '/'])
            && (resembles_a_move(words) || words.contains(['"', ']', '}']))
        {
            reader
                .accept(Err(Problem::at(line, format!("cannot account for {}", quoted(words)))))?;
        }
        line += text[..taken].replace("\r\n", "\n").matches(['\n', '\r']).count();
        text = &text[taken..];
        // Several documents may share a line, and looking for its end each time would be slow.
        if taken < end && end - taken > 2 {
            let mut rest =
                serde_json::Deserializer::from_str(&text[..end - taken]).into_iter::<Value>();
            rest.try_for_each(|document| {
                read_document(document.map_err(|why| Problem::at(line, why))?, line, reader)
            })?;
            line += 1;
            text = &text[end - taken..];
        }
    }
    Ok(())
}

fn read_document(document: Value, line: usize, reader: &mut Reader) -> Result<(), Problem> {
    let mut draft = Draft::at(line);
    let outcome = match document {
        Value::Array(items) if items.first().is_some_and(|first| first.is_array() || first.is_object()) => {
            return items.into_iter().try_for_each(|item| read_document(item, line, reader));
        }
        Value::Array(items) => action_list(&items, &mut draft),
        _ if document["amazons"].is_u64() => {
            let game = ours(document).map_err(|why| why.0).and_then(|game| reader.options.vary(game));
            return reader.accept(game.map_err(|why| Problem::at(line, why)));
        }
        _ if document["name"] == "open_spiel_amazons" => kaggle(&document, &mut draft),
        _ if document["log"].is_array() => botzone(&document, &mut draft),
        _ => Err("this JSON is not a list of actions, a Botzone log, a Kaggle replay or one of our games".into()),
    };
    outcome.unwrap_or_else(|why| draft.fail(line, why));
    reader.take(draft)
}

fn ours(document: Value) -> Result<Game, NotationError> {
    check_version(
        document["amazons"].as_u64().and_then(|version| version.try_into().ok()).unwrap_or(0),
        VERSION,
    )?;
    serde_json::from_value::<GameJson>(document).map_err(NotationError::new)?.try_into()
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Some programs write whole numbers as text, or with a point.
fn action(value: &Value) -> Result<u64, String> {
    let whole = value.as_f64().filter(|number| number.fract() == 0.0 && *number >= 0.0);
    whole
        .map(|number| number as u64)
        .or_else(|| value.as_str()?.parse().ok())
        .ok_or_else(|| format!("{} is not an action", quoted(&value.to_string())))
}

/// Three actions make a turn.
fn add_actions(draft: &mut Draft, actions: &[(u64, usize)]) {
    let (turns, rest) = actions.as_chunks::<3>();
    draft.steps.extend(
        turns.iter().map(|turn| Step::new(Spelling::Ids(turn.map(|(id, _)| id)), turn[0].1)),
    );
    rest.first().inspect(|&&(_, line)| draft.leave_out_half_turn(line));
}

fn action_list(values: &[Value], draft: &mut Draft) -> Result<(), String> {
    let actions = values
        .iter()
        .map(|value| Ok((action(value)?, draft.line)))
        .collect::<Result<Vec<_>, String>>()?;
    add_actions(draft, &actions);
    Ok(())
}

/// The side with the higher score, if there is one.
fn leader(first: &Value, second: &Value) -> Option<Who> {
    let [first, second] = [first, second].map(|score| score.as_f64().unwrap_or(f64::NEG_INFINITY));
    (first != second).then_some(if first > second { Who::First } else { Who::Second })
}

/// `info.actionHistory` can list actions that were never applied, so it is not used.
fn kaggle(replay: &Value, draft: &mut Draft) -> Result<(), String> {
    let applied = items(&replay["steps"])
        .iter()
        .flat_map(items)
        .map(|player| &player["info"]["actionApplied"]);
    action_list(&applied.filter(|action| !action.is_null()).cloned().collect::<Vec<_>>(), draft)?;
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
    draft.start = botzone_start();
    for entry in items(&log["log"]) {
        if entry["output"]["command"] == "finish" {
            draft
                .winners
                .extend(leader(&entry["output"]["content"]["0"], &entry["output"]["content"]["1"]));
            draft.may_end_in_fault = !draft.winners.is_empty();
        }
        for player in [&entry["0"], &entry["1"]].into_iter().filter(|player| player.is_object()) {
            let response = &player["response"];
            let numbers: Vec<_> = match response.as_str() {
                Some(text) => text.split_whitespace().map_while(|word| word.parse().ok()).collect(),
                None => ["x0", "y0", "x1", "y1", "x2", "y2"]
                    .iter()
                    .map_while(|&key| response[key].as_i64())
                    .collect(),
            };
            if player["verdict"] == "TLE" {
                draft.reason = Some(Reason::Time);
                continue;
            }
            let unreadable = |_| {
                Spelling::Unreadable(format!(
                    "the response {} is not a move",
                    quoted(&response.to_string())
                ))
            };
            draft.steps.push(Step::new(
                numbers.try_into().map_or_else(unreadable, botzone_move),
                draft.line,
            ));
        }
    }
    draft.reason = draft.reason.filter(|_| !draft.winners.is_empty());
    Ok(())
}

/// An OpenSpiel playthrough: the lines `action: N`.
pub(super) fn read_playthrough(text: &str, reader: &mut Reader) -> Result<(), Problem> {
    let (mut draft, mut actions) = (Draft::at(1), Vec::new());
    for (number, line) in numbered_lines(text) {
        let Some((key, value)) = line.trim().split_once(':') else { continue };
        if key == "game" && !actions.is_empty() {
            add_actions(&mut draft, &std::mem::take(&mut actions));
            reader.take(std::mem::replace(&mut draft, Draft::at(number)))?;
        } else if key == "action" {
            match value.trim().parse() {
                Ok(id) => actions.push((id, number)),
                Err(_) => draft.fail(number, format!("{} is not an action", quoted(value))),
            }
        }
    }
    add_actions(&mut draft, &actions);
    reader.take(draft)
}
