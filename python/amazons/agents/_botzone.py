"""The lines of Botzone's protocol, for both of its sides."""

import re

from .._core import Move, from_botzone, to_botzone
from .._values.color import Color

NO_MOVE = "-1 -1 -1 -1 -1 -1"
KEEP_RUNNING = ">>>BOTZONE_REQUEST_KEEP_RUNNING<<<"


def line_of(move: Move, first: Color) -> str:
    """`first` is the side that starts, which Botzone calls black."""
    return str(to_botzone(move, first))


def move_in(line: str, first: Color) -> Move | None:
    """``None`` unless it is six numbers from 0 to 7."""
    is_six = re.fullmatch(r"[0-9](\s+[0-9]){5}", line)
    return from_botzone([*map(int, line.split())], first) if is_six else None
