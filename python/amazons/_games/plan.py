"""Which games a tournament has. Each depends on this and on its index alone."""

import dataclasses
import functools
import itertools

from .. import _core
from .._values.clock import Clock
from .._values.game import Game
from ..agents import Agent
from .openings import Opener
from .referee import Referee


@dataclasses.dataclass(frozen=True)
class Plan:
    """Games go round by round, so that an interrupted tournament has some of every match.

    Within a match, games 2n and 2n + 1 share an opening, with colours swapped.
    """

    names: list[str]
    sides: list[list[Agent]]
    opener: Opener
    clock: Clock | None
    games: int
    seed: int

    @functools.cached_property
    def pairings(self) -> list[tuple[int, int]]:
        return list(itertools.combinations(range(len(self.sides)), 2))

    @property
    def total(self) -> int:
        return self.games * len(self.pairings)

    def order(self, index: int) -> tuple[int, ...]:
        """White and Black, among the agents."""
        number, pairing = divmod(index, len(self.pairings))
        return self.pairings[pairing][:: -1 if number % 2 else 1]

    def opening(self, index: int) -> Game:
        """With the players' names."""
        opening = self.opener(self.seed, index // len(self.pairings) // 2)
        white, black = (self.names[side] for side in self.order(index))
        return Game(opening.start, opening.moves, headers={"white": white, "black": black})

    def begin(self, index: int) -> Referee:
        opening, number = self.opening(index), index // len(self.pairings)
        start, seed = opening.start, _core.Rng(self.seed, 2 * number + 1).seed()
        white, black = (
            self.sides[i] if start.teams else self.sides[i][0] for i in self.order(index)
        )
        game = Referee(white, black, start, self.clock, seed)
        game.headers.update(opening.headers)
        for move in opening.moves:
            game.impose(move)
        return game

    def in_order(self, played: dict[int, Game]) -> list[int]:
        """Match by match."""
        return sorted(played, key=lambda index: (index % len(self.pairings), index))
