"""Games as one HTML page, which shows them with no server and no network, and holds them as SGF."""

import itertools
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from .. import _core
from .._pictures import sprites
from .._pictures.assets import asset
from .._pictures.scores import graph
from .._support.formats import Format
from .._values.game import Game, score_in

FORMAT = Format("page", 1)
_DATA = re.compile(r"""<script[^<>]{0,99} id=["']?amazons-games[^<>]{0,99}>([^<]*)""")
_LETTERS_OF_A_NAME = 30


def shortened(text: str, letters: int) -> str:
    return text if len(text) <= letters else f"{text[: letters - 1].rstrip()}…"


def names(game: Game) -> list[str]:
    return [game.headers.get(side) or side.title() for side in ("white", "black")]


def players(game: Game) -> str:
    return " against ".join(shortened(name, _LETTERS_OF_A_NAME) for name in names(game))


def label(index: int, game: Game) -> str:
    return f"{index + 1}. {players(game)}: {game._result()}"


def sgf_of(game: Game) -> str:
    return _core.write_record(game._whole(), "sgf")


def page(games: Iterable[Game]) -> str:
    shown, records, boards, moves = [], [], dict[str, Any](), set[str]()
    for index, game in enumerate(games):
        start = game.start._history
        if (kind := f"{start.width}x{start.height}{'t' * start.teams}") not in boards:
            boards[kind] = sprites.board(start)
        records.append(sgf_of(game))
        shown.append(_shown(game, moves) | {"label": label(index, game), "board": kind})
    halves = [re.split(r"\W", move) for move in moves]
    ways, flights = ({_offset(*three[n : n + 2]) for three in halves} for n in (0, 1))
    data = FORMAT.stamped(sgf="".join(records), games=shown, boards=boards)
    # Without a "<", no text can end the script that holds it.
    text = _json(data | sprites.trails(ways, flights)).replace("<", "\\u003c")
    return asset("viewer.html").replace("<!-- data -->", text)


def sgf_in(text: str) -> str | None:
    """That of a page of games. Other text gives ``None``."""
    if not (re.match(r"\s*<", text) and (found := _DATA.search(text))):
        return None
    try:
        data = json.loads(found[1])
    except (ValueError, RecursionError):
        raise ValueError("the page is damaged or cut short") from None
    FORMAT.check(data, "the page")
    if not isinstance(data.get("sgf"), str):
        raise ValueError("the page is damaged: it has no games")
    return str(data["sgf"])


def _json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def _offset(start: str, end: str) -> tuple[int, int]:
    return ord(end[0]) - ord(start[0]), int(start[1:]) - int(end[1:])


def _shown(game: Game, moves: set[str]) -> dict[str, Any]:
    start, properties, marks = game.start, game._properties, game.marks
    turns = range(len(game._record.history) + 1) if properties else ()
    scores = [score_in(properties.get(turn, {})) for turn in turns]
    about = [f"{k}: {v}" for k, v in game.headers.items() if k not in ("white", "black")]
    is_scored = any(score is not None for score in scores)
    return {
        "squares": "".join(letter for _, letter in start._history.letters()),
        "first": int(start.turn),
        "names": names(game),
        "result": game._result().replace("unfinished", "No result") + ", misère" * start.misere,
        "about": "\n".join(about),
        "graph": graph(scores, [marks[turn] for turn in turns], 0) if is_scored else "",
        "tree": _json(_lines(game, None, itertools.count(), moves)[0]),
    }


def _lines(game: Game, after: int | None, ids: Iterator[int], seen: set[str]) -> list[Any]:
    """As `moves.js` lists them: a game, or a variation `after` some turns and its own first rivals.

    A row has a position's id, turn, move, mark, the comments before and after the move, and the
    lines that could replace the move.
    """
    moves, comments, marks, variations = game.moves, game.comments, game.marks, game.variations
    rows: list[list[Any]] = [[next(ids), 0, "", "", "", comments[0], []]] if after is None else []
    rivals = []
    for n, move in enumerate([*map(str, moves), ""]):
        turn = (after or 0) + n
        asides = [line for other in variations[n] for line in _lines(other, turn, ids, seen)]
        if not rows:
            rivals, asides = asides, []
        if move or asides:
            notes = marks[n + 1], "" if rows else comments[0], comments[n + 1]
            rows.append([next(ids), turn + 1, move, *notes, asides])
    seen.update(row[2] for row in rows if row[2])
    return [rows, *rivals]
