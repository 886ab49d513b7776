"""From the seeds, options and starts that a caller passes to what the core takes."""

import warnings
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np

from .. import _core
from .._analysis.positions import Positions
from .._support import checks
from .._values.board import Board

Starts = Board | str | Positions | Iterable[Board | str | Positions]


def as_seed(seed: Any) -> int:
    """Gymnasium allows a seed of any size. One above 64 bits is hashed."""
    if type(seed) is int and seed >> 64 > 0:
        return int(np.random.SeedSequence(seed).generate_state(1, np.uint64)[0])
    return checks.seed(seed)


def as_options(options: Any, known: Collection[str]) -> Mapping[str, Any]:
    """An unknown key only warns, as libraries pass their own."""
    if options is None:
        return {}
    if not isinstance(options, Mapping):
        raise checks.wrong_type("options", "a dict", options)
    if unknown := [key for key in options if key not in known]:
        message = f"reset() ignores the option {unknown[0]!r}: it knows {' and '.join(known)}"
        warnings.warn(message, stacklevel=3)
    return options


def as_setups(
    setup: Any, like: Board
) -> _core.History | list[_core.History | _core.Positions] | None:
    """One start for all the boards of a reset, or a list with one for each."""
    if setup is None:
        return None
    return as_parts(setup, like) if _is_many(setup) else Board(setup)._history


def as_starts(starts: Any, like: Board) -> Positions | None:
    """A copy that pickles. The core checks them, when they can be `Positions` at all."""
    if starts is None or isinstance(starts, Positions):
        return starts
    parts = as_parts(starts if _is_many(starts) else [starts], like)
    _core.check_starts(like._history, parts)
    return Positions._of(_core.Positions(parts, (None, None, None))) if parts else Positions([])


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


def _is_many(setup: Any) -> bool:
    return isinstance(setup, Iterable) and not isinstance(setup, (str, bytes))
