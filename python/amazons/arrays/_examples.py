"""Games as data for imitation learning."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._support import checks
from .._support.stopping import watching
from .._values.game import Game, each_game


class Examples(NamedTuple):
    """One row for each action, as `Env` would show and take it."""

    obs: NDArray[np.uint8]
    mask: NDArray[np.int8]
    action: NDArray[np.int64]
    outcome: NDArray[np.float32]


def from_games(
    games: Game | Iterable[Game], *, actions: str = "phase", territory: checks.Territory = False
) -> Examples:
    """Turn games of one size and variant into arrays, with one row for each action in order.

    Args:
        games: At least one.
        actions, territory: As for `Env`.

    Returns:
        A named tuple: ``obs`` ``(rows, planes, height, width)``, ``mask`` ``(rows, actions)``,
        ``action`` ``(rows,)``, and ``outcome`` ``(rows,)``, which is 1 if the side that acts went
        on to win, -1 if it lost, and 0 if the game is unfinished.
    """
    whole_turns = checks.choice("actions", actions, ("phase", "turn")) == "turn"
    records = [game._record for game in each_game(games)]
    with watching("encoding") as poll:
        arrays = _core.examples(records, whole_turns, checks.territory(territory), poll)
    return Examples(*arrays)
