"""The positions of the engine's games against itself, with their targets."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core

# As `Sample` in the core.
SAMPLE = np.dtype([("sets", "V64"), ("target", "f4"), ("size", "u8"), ("awaits_arrow", "u4")])
Samples = NDArray[np.void]


def played(
    evaluator: _core.Evaluator,
    start: _core.History,
    recipe: dict[str, Any],
    games: tuple[int, int, int],
    work: tuple[int, Callable[[], None]],
) -> Samples:
    """`games` are a seed, the first of its streams, and a count."""
    return np.frombuffer(_core.td_games(evaluator, start, json.dumps(recipe), games, work), SAMPLE)
