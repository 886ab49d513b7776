"""The games of `td`: the engine plays itself, and its positions become samples."""

import dataclasses
import json
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._analysis.evaluators import Weights
from .._support.stopping import check_stop
from .._values.board import Board

# Rows of features, and each one's target for the side to move.
Samples = tuple[NDArray[np.float32], NDArray[np.float32]]


@dataclasses.dataclass(frozen=True)
class TdGames:
    """A `Job` of `games` games in each shard. They depend on the seed and the weights alone."""

    start: Board
    recipe: dict[str, Any]
    seed: int
    games: int
    threads: int = _core.CORES

    def play(self, shard: int, weights: Weights, report: Callable[[int], object]) -> list[Samples]:
        """The samples of whole positions, one for each turn, and those before an arrow."""

        def poll() -> None:
            check_stop()
            report(0)

        games = self.seed, shard * self.games, self.games
        recipe, work = json.dumps(self.recipe), (self.threads, poll)
        found = _core.td_games(weights.native, self.start._history, recipe, games, work)
        widths = len(_core.FEATURES), len(_core.FEATURES) + _core.ARROW_FEATURES
        return [
            (rows.reshape(-1, n), targets) for n, (rows, targets) in zip(widths, found, strict=True)
        ]

    def on_one_thread(self) -> "TdGames":
        return dataclasses.replace(self, threads=1)
