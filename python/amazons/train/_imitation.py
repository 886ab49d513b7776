"""Shards that the engine plays, for a network to imitate."""

import dataclasses
from collections.abc import Callable
from typing import Any

from .. import _core
from .._analysis.evaluators import DEFAULT
from ..selfplay._guided import Evaluate
from ..selfplay._plan import Plan
from ..selfplay._shards import Played

# For each turn. The games then cost less than the learning from them.
NODES = 2000
ALGORITHM = "engine"


@dataclasses.dataclass(frozen=True)
class Imitation(Plan):
    """A plan whose targets are the engine's opinions. It never calls the evaluator."""

    def identity(self) -> dict[str, Any]:
        return {**super().identity(), "algorithm": ALGORITHM, "simulations": NODES}

    def _games(
        self,
        starts: list[_core.History],
        first: int,
        evaluate: Evaluate,
        report: Callable[[int], object],
    ) -> list[Played]:
        games = []
        for number, start in enumerate(starts, first):
            games.append(_core.demonstrate(DEFAULT.native, start, NODES, self.seed, number))
            report(len(games))
        return games
