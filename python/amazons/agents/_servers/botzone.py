"""The bot's side of Botzone's protocols: plain lines, and JSON."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from ..._analysis.results import as_analysis
from ..._core import Move
from ..._models.searching import Limits, Query
from ..._support.stopping import check_stop
from ..._values.board import Board
from ..._values.color import Color
from .. import RESIGN, Agent, Search
from .._botzone import KEEP_RUNNING, NO_MOVE, line_of, move_in
from .._protocol import Contract, Resign, dismiss, for_game

# Botzone allows a second a turn, for starting too.
_SECONDS = 0.5
_FIRST = Color.BLACK
_KEYS = "x0", "y0", "x1", "y1", "x2", "y2"


def serve(agent: Agent, seed: int, stream: Iterable[str], one_shot: bool) -> None:
    # The two data lines after a request are empty, as this bot keeps no data.
    lines = (" ".join(line.split()) for line in stream if line.strip())
    if (first := next(lines, None)) is None:
        return
    is_json = first.startswith("{")
    board, player = Board("8x8", first=_FIRST), for_game(agent, seed)
    try:
        played: Iterable[str] | None = _json_request(first) if is_json else _request(first, lines)
        while played is not None:
            for line in played:
                _follow(board, line)
            move = RESIGN if board.is_over else _choose(player, board)
            answer = NO_MOVE if move is RESIGN else line_of(move, _FIRST)
            if is_json:
                numbers = map(int, answer.split())
                answer = json.dumps({"response": dict(zip(_KEYS, numbers, strict=True))})
            print(answer, flush=True)
            if one_shot or move is RESIGN:
                return
            print(KEEP_RUNNING, flush=True)
            board.push(move)
            if (reply := next(lines, None)) is None:
                return
            played = _json_request(reply)[-1:] if is_json else [reply]
    finally:
        dismiss(player, agent)


def _choose(player: Agent, board: Board) -> Move | Resign:
    has_no_limit = isinstance(player, Search) and (player.nodes, player.seconds) == (None, None)
    if not (has_no_limit and (begin := Contract.of(player).search)):
        return player.select(board.copy(), None)
    (search := begin(board, Query(Limits(seconds=_SECONDS)))).run(check_stop)
    return as_analysis(board, search.found()).best


def _request(turn: str, lines: Iterator[str]) -> Iterator[str]:
    if not re.fullmatch(r"[1-9][0-9]?", turn):
        raise ValueError(f"a request starts with the number of the turn, not {turn[:60]!r}")
    for _ in range(2 * int(turn) - 1):
        if (line := next(lines, None)) is None:
            raise ValueError(f"turn {turn} needs {2 * int(turn) - 1} lines of moves")
        yield line


def _json_request(text: str) -> list[str]:
    """The moves as lines. A bot that keeps running is sent only the last."""
    try:
        request: Any = json.loads(text)
        theirs, ours = request.get("requests", [request]), request.get("responses", [])
        moves = [move for pair in zip(theirs[:-1], ours, strict=True) for move in pair]
        return [" ".join(str(move[key]) for key in _KEYS) for move in [*moves, theirs[-1]]]
    except (AttributeError, LookupError, RecursionError, TypeError, ValueError):
        raise ValueError(
            f"{text[:60]!r} is not a request: it needs requests, and one fewer responses, "
            f"each with {', '.join(_KEYS)}"
        ) from None


def _follow(board: Board, line: str) -> None:
    if line != NO_MOVE:
        if not (move := move_in(line, _FIRST)):
            raise ValueError(f"{line[:60]!r} is not a move: it needs six numbers from 0 to 7")
        board.push(move)
