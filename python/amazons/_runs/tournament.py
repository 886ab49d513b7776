"""A run's checkpoints against each other."""

import dataclasses
from collections.abc import Mapping
from typing import Any

from .._games.matches import whole_match
from .._games.results import TournamentResult
from .._support import checks, terminal
from .._values.board import Board
from ..agents import Agent


@dataclasses.dataclass(frozen=True, repr=False)
class CheckpointRatings(TournamentResult):
    """A tournament between checkpoints.

    Attributes:
        steps: Of each checkpoint. Its row has them too.
    """

    steps: list[int]

    @property
    def rows(self) -> list[dict[str, Any]]:
        """One dict for each checkpoint, in order, as a tournament's and with its ``steps``."""
        return [{"steps": steps} | row for steps, row in zip(self.steps, super().rows, strict=True)]


def neighbour_tournament(
    agents: Mapping[int, Agent], start: Board, games: int, neighbours: int
) -> CheckpointRatings:
    """`agents` are keyed by steps. Each pair has its own openings, so errors are independent."""
    games, reach = (
        checks.integer("games", games, most=10**7),
        checks.integer("neighbours", neighbours),
    )
    names, players = [f"{steps:,} steps" for steps in agents], list(agents.values())
    pairs = [(a, b) for b in range(len(players)) for a in range(max(0, b - reach), b)]
    matches = [
        dataclasses.replace(
            whole_match(players[a], players[b], start, games, seed), names=(names[a], names[b])
        )
        for seed, (a, b) in enumerate(terminal.bar(pairs, unit="match", delay=1, leave=False))
    ]
    return CheckpointRatings(names, matches, list(agents))
