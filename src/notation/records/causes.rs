//! Common reasons why a text is no record, so that a refusal can name the cause.

use super::draft::{Problem, Spelling, Step};
use super::lists::Starts;
use crate::notation::quoted;
use crate::rules::{Geometry, Name, NamedMove, Square};

pub(super) const GRID: &str = "this looks like a board of numbers, which is not read: give a \
    position as a FEN or as CGSuite's rows";

/// Whether rows of numbers picture a board, which has only four kinds of square.
pub(super) fn is_grid(rows: &[Vec<i64>]) -> bool {
    let width = rows.first().map_or(0, Vec::len);
    let mut kinds: Vec<_> = rows.iter().flatten().copied().collect();
    kinds.sort_unstable();
    kinds.dedup();
    // Botzone's moves are six or seven wide too, but every second one has a 5 or more.
    let unlike_moves =
        !(6..=7).contains(&width) || kinds.iter().all(|kind| (-1..=4).contains(kind));
    rows.len().min(width) >= 4
        && rows.iter().all(|row| row.len() == width)
        && (2..=4).contains(&kinds.len())
        && unlike_moves
}

/// The numbers of a line that has nothing else.
pub(super) fn numbers_in(line: &str) -> Option<Vec<i64>> {
    let words = line.split([' ', ',']).filter(|word| !word.is_empty());
    words.map(|word| word.parse().ok()).collect::<Option<Vec<_>>>().filter(|row| !row.is_empty())
}

/// Whether a text in lower case says that a move was not accepted.
fn rejects(text: &str) -> bool {
    ["reject", "illegal", "invalid", "not legal", "refused", "非法"]
        .iter()
        .any(|word| text.contains(word))
}

/// Why a line is refused, of which `rest` cannot be read.
pub(super) fn unreadable(line: &str, rest: &str) -> String {
    if let Some(count) = numbers_in(line).map(|numbers| numbers.len()) {
        let words = ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];
        let count = words.get(count.wrapping_sub(2)).map_or(count.to_string(), |&word| word.into());
        return format!("{} has {count} numbers, and a Botzone move has six", quoted(line));
    }
    let rank_0 = |mark: &[u8]| matches!(mark, [b'a'..=b'p', b'0']);
    let from_0 = rest.as_bytes().windows(2).take(8).any(rank_0);
    let hint = if from_0 { ": ranks count from 1, not from 0" } else { "" };
    let part = (!rest.eq_ignore_ascii_case(line)).then(|| format!("{} in ", quoted(rest)));
    let what = part.unwrap_or_default() + &quoted(line);
    format!("cannot account for {what}{}", rejection(line).unwrap_or(hint))
}

/// The end of a message about a line, if the line tells of a rejected move.
pub(super) fn rejection(line: &str) -> Option<&'static str> {
    rejects(&line.to_ascii_lowercase()).then_some(
        ": this looks like an engine's log that lists rejected moves; keep only the moves that \
         were played",
    )
}

/// From a square's row and column in the file, both from the top left, to those that were meant.
type Convention = fn(&Geometry, usize, usize) -> Option<(usize, usize)>;

const CONVENTIONS: [(&str, Convention); 4] = [
    ("rows and columns swapped", |_, row, column| Some((column, row))),
    ("rows counted from the other end", |board, row, column| {
        Some((board.height() - 1 - row, column))
    }),
    ("ranks counted from 0", |_, row, column| Some((row.checked_sub(1)?, column))),
    ("rows and columns counted from 1", |_, row, column| {
        row.checked_sub(1).zip(column.checked_sub(1))
    }),
];

/// Puts the cause in the place of an illegal move that is only its effect.
pub(super) fn explain(problem: Problem, starts: &Starts, steps: &[Step]) -> Problem {
    // A line that cannot be read to its end may have been cut into moves at the wrong places.
    let rest_of_line = steps.iter().skip(problem.turn).take_while(|step| step.line == problem.line);
    for step in rest_of_line.filter(|_| problem.illegal) {
        if let Spelling::Unreadable(why) = &step.spelling {
            return Problem { turn: problem.turn, ..Problem::at(step.line, why) };
        }
    }
    let is_legal = |convention: Convention| {
        starts.candidates.iter().any(|&start| {
            let board = start.geometry();
            let name = |square| -> Option<Name> {
                let (row, column) = board.place(square);
                let (row, column) = convention(board, row, column)?;
                Some(board.name(board.at(row, column)?))
            };
            let respelt = steps.iter().map(|step| {
                let [origin, destination, arrow] = step.locate(board)?.squares().map(name);
                let named = NamedMove([origin?, destination?, arrow?]);
                Some(Step::new(Spelling::Names(named), step.line))
            });
            let respelt: Option<Vec<_>> = respelt.collect();
            respelt.is_some_and(|steps| starts.run(start, &steps).1.is_none())
        })
    };
    // A game that begins well has a bad move, and no other convention.
    let suspect = problem.illegal && problem.turn <= 4 && steps.len() <= Square::LIMIT;
    let Some((how, _)) = CONVENTIONS.iter().find(|(_, rule)| suspect && is_legal(*rule)) else {
        return problem;
    };
    let why = format!("the game is legal only with {how}: rewrite its squares");
    // Of numbers, the illegal move is our own invention. One move alone may fit by chance.
    if steps.len() > 1 && matches!(steps[0].spelling, Spelling::Ids(_)) {
        Problem { illegal: true, ..Problem::at(steps[0].line, why) }
    } else {
        Problem { why: format!("{}; it would be legal with {how}", problem.why), ..problem }
    }
}
