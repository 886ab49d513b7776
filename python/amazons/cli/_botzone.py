"""The bot's side of Botzone's plain protocol."""

import re
from collections.abc import Iterable, Iterator

from .._core import from_botzone, to_botzone
from .._values.board import Board
from .._values.color import Color
from ..agents import RESIGN, Agent, Search
from ..agents._protocol import dismiss, for_game

_NO_MOVE = "-1 -1 -1 -1 -1 -1"
# Botzone allows a second a turn, for starting too.
_SECONDS = 0.5


def serve(agent: Agent, seed: int, stream: Iterable[str], one_shot: bool) -> None:
    if isinstance(agent, Search) and (agent.nodes, agent.seconds) == (None, None):
        agent.seconds = _SECONDS
    # The two data lines after a request are empty, as this bot keeps no data.
    lines = (" ".join(line.split()) for line in stream if line.strip())
    if (turn := next(lines, None)) is None:
        return
    if not re.fullmatch(r"[1-9]\d?", turn):
        raise ValueError(f"a request starts with the number of the turn, not {turn[:60]!r}")
    board, player = Board("8x8", first=Color.BLACK), for_game(agent, seed)
    try:
        for _ in range(2 * int(turn) - 1):
            if not _follow(board, lines):
                raise ValueError(f"turn {turn} needs {2 * int(turn) - 1} lines of moves")
        while True:
            move = RESIGN if board.is_over else player.select(board.copy(), None)
            print(_NO_MOVE if move is RESIGN else to_botzone(move, Color.BLACK), flush=True)
            if one_shot or move is RESIGN:
                return
            print(">>>BOTZONE_REQUEST_KEEP_RUNNING<<<", flush=True)
            board.push(move)
            if not _follow(board, lines):
                return
    finally:
        dismiss(player, agent)


def _follow(board: Board, lines: Iterator[str]) -> bool:
    """Play the next line's move. Returns whether there was a line."""
    if (line := next(lines, None)) and line != _NO_MOVE:
        numbers = [*map(int, line.split())] if re.fullmatch(r"\d( \d){5}", line) else None
        if not (move := numbers and from_botzone(numbers, Color.BLACK)):
            raise ValueError(f"{line[:60]!r} is not a move: it needs six numbers from 0 to 7")
        board.push(move)
    return line is not None
