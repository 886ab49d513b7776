"""What every engine has in common: its limits, and a search that can be watched and stopped."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from .. import _core
from .._support import checks
from .._values.board import Board
from .._values.clock import Clock

# A small network on a CPU is near its best rate with batches of this size.
LEAVES = 32


class Limits(NamedTuple):
    """A search stops at the first of these that it meets. With neither it goes on."""

    nodes: int | None = None
    seconds: float | None = None

    @staticmethod
    def checked(nodes: object, seconds: object) -> Limits:
        return Limits(
            None if nodes is None else checks.integer("nodes", nodes),
            None if seconds is None else checks.positive("seconds", seconds),
        )

    @staticmethod
    def on_clock(board: Board, clock: Clock | None) -> Limits:
        """This turn's part of the time that is left."""
        if clock is None:
            return Limits()
        left = clock.remaining(board.turn)
        return Limits(seconds=_core.seconds_on_clock(board._history, left, clock.increment))

    def within(self, other: Limits) -> Limits:
        nodes = (limit for limit in (self.nodes, other.nodes) if limit is not None)
        seconds = (limit for limit in (self.seconds, other.seconds) if limit is not None)
        return Limits(min(nodes, default=None), min(seconds, default=None))

    def or_a_second(self) -> Limits:
        return Limits(seconds=1.0) if self == Limits() else self


class Query(NamedTuple):
    """What one search is asked for. The core reads the fields by name.

    Attributes:
        limits: They come on top of an agent's own, unless the search is `endless`.
        only: If there are any, no other move is considered.
        strict: Whether to keep to the time even if a network is too slow to choose a move in it.
        simulations, leaves, temperature: For a network. With 0 simulations it does not search.
    """

    limits: Limits = Limits()
    lines: int = 1
    only: Sequence[_core.Move] = ()
    endless: bool = False
    strict: bool = False
    simulations: int | None = None
    leaves: int = LEAVES
    temperature: float = 0.0


class Search(Protocol):
    """One search of one position. Its time runs from when it is made."""

    def run(self, poll: Callable[[], None]) -> None:
        """Search on this thread. `poll` is called now and then, and may raise."""

    def stop(self) -> None:
        """From any thread. It then ends soon, with lines."""

    def found(self) -> _core.Found | None:
        """From any thread. There are no lines in the first milliseconds."""
