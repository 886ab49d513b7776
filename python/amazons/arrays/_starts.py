"""From whatever is given as ``starts=`` to what the core takes."""

import hashlib
from collections.abc import Iterable
from typing import Any

from .. import _core
from .._support import checks
from .._values.board import Board
from ._positions import Positions

Starts = Board | str | Positions | Iterable[Board | str | Positions]


def as_starts(starts: Any, like: Board) -> Positions | None:
    """Raises unless there are some, and a game like `like` can start from each."""
    if starts is None:
        return None
    parts = as_parts(starts if is_many(starts) else [starts], like)
    _core.check_starts(like._history, parts)
    if not any(isinstance(part, _core.History) or len(part) for part in parts):
        raise _core.InvalidPositionError("starts holds no position")
    return Positions._of(_core.Positions(parts, (None, None, None)))


def as_parts(items: Any, like: Board) -> list[_core.History | _core.Positions]:
    """Text does not say whether play is misère, so it takes the variant of `like`."""
    parts: list[_core.History | _core.Positions] = []
    for index, item in enumerate([items] if isinstance(items, Positions) else items):
        if not isinstance(item, (Positions, Board, str)):
            raise checks.wrong_type(f"start {index}", "a Board, a FEN or Positions", item)
        try:
            if isinstance(item, str):
                item = Board(item, misere=like.misere, teams=like.teams or None)
        except _core.InvalidPositionError as error:
            raise _core.InvalidPositionError(f"start {index}: {error}") from None
        parts.append(item._batch if isinstance(item, Positions) else item._history)
    return parts


def is_many(setup: Any) -> bool:
    return isinstance(setup, Iterable) and not isinstance(setup, (str, bytes))


def fingerprint(starts: Positions | None) -> str | None:
    return None if starts is None else hashlib.sha256(starts.keys().tobytes()).hexdigest()[:12]
