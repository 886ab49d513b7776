"""From the seeds, options and starts that a caller passes to what the core takes."""

import warnings
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from .. import _core
from .._support import checks
from .._values.board import Board
from ..arrays._starts import as_parts, is_many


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
    return as_parts(setup, like) if is_many(setup) else Board(setup)._history
