"""The games of `td`: the engine plays itself, and its positions become samples."""

import dataclasses
from collections.abc import Callable
from typing import Any

import numpy as np

from .. import _core
from .._analysis.evaluators import Weights
from .._nn.samples import Samples, played
from .._support.stopping import check_stop
from .._values.board import Board


@dataclasses.dataclass(frozen=True)
class TdGames:
    """A `Job` of `games` games in each shard. They depend on the seed and the weights alone."""

    starts: list[Board]
    recipe: dict[str, Any]
    seed: int
    games: int
    threads: int = _core.CORES

    def play(self, shard: int, weights: Weights, report: Callable[[int], object]) -> Samples:
        def poll() -> None:
            check_stop()
            report(0)

        found, work = [], (self.threads, poll)
        for index, start in enumerate(self.starts):
            first, end = (self.games * n // len(self.starts) for n in (index, index + 1))
            games = self.seed, shard * self.games + first, end - first
            found.append(played(weights.native, start._history, self.recipe, games, work))
        return np.concatenate(found)

    def on_one_thread(self) -> "TdGames":
        return dataclasses.replace(self, threads=1)
