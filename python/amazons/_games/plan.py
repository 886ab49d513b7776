"""Which games a tournament has. Each depends on this and on its index alone."""

import dataclasses
import functools
import hashlib
import itertools
import os
from collections.abc import Mapping, Sequence
from typing import Any

from .. import _core
from .._support import checks
from .._values.clock import Clock, optional_clock
from .._values.game import Game
from ..agents import Agent
from ..agents._protocol import Contract, fingerprint, members
from .openings import Opener
from .referee import Referee, as_side, side_name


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
    # Whether the seed is known to be the match's own, and not just drawn.
    seeded: bool

    @staticmethod
    def of(agents: Any, opener: Opener, clock: Any, games: Any, seed: Any) -> "Plan":
        if isinstance(agents, str) or not isinstance(agents, (Sequence, Mapping)):
            raise checks.wrong_type("agents", "a list or a dict", agents)
        if len(agents) < 2:
            raise ValueError("a tournament needs at least two agents")
        given, teams = agents, opener(0, 0).start.teams
        if isinstance(agents, Mapping):
            given = list(agents.values())
        sides = [as_side(side, teams) for side in given]
        names = list(map(side_name, sides) if given is agents else map(str, agents))
        names = [
            f"{name} #{i}" if names.count(name) > 1 else name for i, name in enumerate(names, 1)
        ]
        count = checks.integer("games", games, most=10**7)
        return Plan(
            names, sides, opener, optional_clock(clock), count, checks.seed(seed), seed is not None
        )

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

    def index(self, number: int, white: str | None, black: str | None) -> int | None:
        """Of a game in the match between two names, if they have one."""
        pairing = self._pairing_of.get(frozenset((white, black)))
        return None if pairing is None else number * len(self.pairings) + pairing

    @functools.cached_property
    def _pairing_of(self) -> dict[frozenset[str | None], int]:
        pairs = (frozenset((self.names[a], self.names[b])) for a, b in self.pairings)
        return {pair: pairing for pairing, pair in enumerate(pairs)}

    def opening(self, index: int) -> Game:
        """With the players' names."""
        opening = self.opener(self.seed, index // len(self.pairings) // 2)
        white, black = (self.names[side] for side in self.order(index))
        return Game(opening.start, opening.moves, headers={"white": white, "black": black})

    def terms(self, index: int) -> dict[str, str]:
        """All that decides a game, beside the moves of its opening."""
        white, black = (self._digests[side] for side in self.order(index))
        number = index // len(self.pairings)
        return {
            "number": str(number),
            "seed": str(self.seed),
            "clock": f"{self.clock.seconds}+{self.clock.increment}" if self.clock else "none",
            "opening": str(len(self.opener(self.seed, number // 2).moves)),
            "white": white,
            "black": black,
        }

    @functools.cached_property
    def _digests(self) -> list[str]:
        sides = (
            repr([side_name(side), *(fingerprint(Contract.of(agent).contents()) for agent in side)])
            for side in self.sides
        )
        return [hashlib.sha256(side.encode()).hexdigest()[:12] for side in sides]

    def programs(self, index: int) -> list[str]:
        """A digest of each file that a game's players run or read.

        One that has been written to since the match began is taken for a log, and left out.
        """
        return [
            digest
            for side in self.order(index)
            for path, (stamp, digest) in self._files[side].items()
            if _stamp(path) == stamp
        ]

    @functools.cached_property
    def _files(self) -> list[dict[str, tuple[object, str]]]:
        everyone = ([one for agent in side for one in members(agent)] for side in self.sides)
        paths = ([path for one in side for path in Contract.of(one).files] for side in everyone)
        return [{path: (_stamp(path), _file_digest(path)) for path in own} for own in paths]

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


def _stamp(path: str) -> object:
    return os.path.exists(path) and os.stat(path).st_mtime_ns


def _file_digest(path: str) -> str:
    with open(path, "rb") as file:
        return (fingerprint(iter(lambda: file.read(1 << 20), b"")) or "empty")[:12]
