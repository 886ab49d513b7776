"""The ladder: players of known strength, with `greedy` at 0.

Each anchor's Elo is the sum of the gaps from `greedy` to it, and each gap comes from a match
between two neighbours. Players far apart say little of each other, and Elo is least transitive
there.
"""

import functools
import itertools
import json
import math
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from .._support import terminal
from .._values.board import Board, playable
from .._values.color import Color
from . import elo
from .matches import whole_match

TABLES = Path(__file__).with_name("ladders.json")

# Who may be an anchor, in the order of their effort. Even `moves=2` is far above `random`.
_PLAYERS = [
    "random",
    *(f"greedy:moves=2,epsilon={epsilon}" for epsilon in (0.75, 0.5, 0.25)),
    *(f"greedy:moves={moves}" for moves in (2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 128, 256)),
    "greedy",
    *(f"search:nodes={nodes}" for nodes in (250, 350, 500, 700)),
    *(f"search:nodes={1000 << doublings}" for doublings in range(7)),
]
# These always are, from `greedy` downwards and upwards. Others fill gaps that are too wide.
_BELOW = ["greedy:moves=64", "greedy:moves=16", "greedy:moves=4", "greedy:moves=2", "random"]
_ABOVE = [f"search:nodes={nodes}" for nodes in (1000, 4000, 16_000, 64_000)]
_WIDEST_GAP = 380
_GAMES = 400


class Anchor(NamedTuple):
    """`error` is the standard error of its `elo`."""

    text: str
    elo: float
    error: float


class Ladder:
    """One game's anchors. It measures those that it lacks when they are first needed."""

    def __init__(self, start: Board, anchors: list[Anchor] | None = None) -> None:
        self._start, self._lock = start, threading.Lock()
        self._announced = False
        self._anchors = anchors or [Anchor("greedy", 0.0, 0.0)]

    def whole(self) -> list[Anchor]:
        """The weakest first."""
        self.reaching(-math.inf)
        return self.reaching(math.inf)

    def reaching(self, rating: float) -> list[Anchor]:
        """Its anchors, the weakest first, with some on each side of a rating if there are any."""
        with self._lock:
            for way, goals in (-1, _BELOW), (1, _ABOVE):
                for near, far in itertools.pairwise(["greedy", *goals]):
                    known = {anchor.text: anchor for anchor in self._anchors}
                    if far not in known and all(way * (rating - r.elo) > 0 for r in self._anchors):
                        self._announce()
                        self._anchors += list(self._climb(known[near], far))
            return sorted(self._anchors, key=lambda anchor: anchor.elo)

    def games(self, a: str, b: str) -> int:
        """For the gap between two players."""
        return _GAMES

    def _announce(self) -> None:
        if not (terminal.quiet or self._announced):
            terminal.tell(f"No ladder ships for {self._start!r}: measuring the anchors it needs.\n")
        self._announced = True

    def _climb(self, near: Anchor, far: str) -> Iterator[Anchor]:
        """The anchors after `near`, up to `far`."""
        ends = _PLAYERS.index(near.text), _PLAYERS.index(far)
        games = self.games(near.text, far)
        result = whole_match(far, near.text, self._start, games, sum(ends), progress=True)
        # Half a win and half a loss keep it finite.
        score = (result.wins + 0.5) / (games + 1)
        if abs(gap := elo.elo(score)) > _WIDEST_GAP and abs(ends[0] - ends[1]) > 1:
            *lower, middle = self._climb(near, _PLAYERS[sum(ends) // 2])
            yield from (*lower, middle, *self._climb(middle, far))
        else:
            error = elo.ELO_PER_LOGIT / math.sqrt(result._evidence() * score * (1 - score))
            yield Anchor(far, near.elo + gap, math.hypot(near.error, error))


def ladder_of(start: Board) -> Ladder:
    return _ladder_of(start.fen(), start.misere)


@functools.cache
def _ladder_of(fen: str, misere: bool) -> Ladder:
    start = Board(fen, misere=misere)
    for table in json.loads(TABLES.read_bytes())["tables"]:
        # Every preset treats both colours alike, so it does not matter which starts.
        if start == Board(table["setup"], misere=table["misere"], first=start.turn):
            return Ladder(start, [Anchor(*anchor) for anchor in table["anchors"]])
    return Ladder(start)


def ladder(
    setup: Board | str = "standard",
    *,
    misere: bool | None = None,
    teams: bool | None = None,
    first: Color | str | None = None,
) -> dict[str, float]:
    """Each anchor opponent's spec string and its Elo, the weakest first. ``greedy`` is at 0.

    Tables ship for the presets, and for misère on ``standard`` and ``6x6``. Any other game's is
    measured once in each process, which takes minutes on a large board.

    Args:
        setup, misere, teams, first: As for `Board`.
    """
    start = playable(Board(setup, misere=misere, teams=teams, first=first))
    return {anchor.text: float(round(anchor.elo)) for anchor in ladder_of(start).whole()}
