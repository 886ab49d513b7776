"""What every engine has in common: its limits, and a search that can be watched and stopped."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, Protocol

from .. import _core
from .._core import Move
from .._support import checks
from .._support.stopping import check_stop
from .._values.board import Board
from .._values.clock import Clock
from .._values.color import Color
from .results import Analysis, Line

# Seconds between two looks at a search. The first comes soon, for a person who waits.
_FIRST_WAIT, _WAIT = 0.03, 0.1

# For each line its moves, its score for the side to move, its proof and its visits; and the nodes.
Found = tuple[list[tuple[list[Move], float, bool, int]], int]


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
    """`limits` come on top of an agent's own, unless the search is `endless`.

    A `strict` time is kept even if a network is too slow to choose a move in it.
    """

    limits: Limits = Limits()
    lines: int = 1
    only: Sequence[Move] = ()
    endless: bool = False
    strict: bool = False


class Search(Protocol):
    """One search of one position. Its time runs from when it is made."""

    def run(self, poll: Callable[[], None]) -> None:
        """Search on this thread. `poll` is called now and then, and may raise."""

    def stop(self) -> None:
        """From any thread. It then ends soon, with lines."""

    def found(self) -> Found:
        """From any thread. There are no lines in the first milliseconds."""


class Engine(Protocol):
    """It lives as long as its game, and keeps what it has found."""

    def search(self, board: Board, query: Query) -> Search: ...


class Evaluator(Protocol):
    """What ``evaluation=`` becomes: the engine's weights, or a network."""

    @property
    def most_at_once(self) -> int:
        """The searches that are worth running at a time."""

    def check(self, board: Board) -> None:
        """Raises if it cannot play there."""

    def engine(self, threads: int = 1, seed: int = 0) -> Engine: ...

    def as_costly(self, nodes: int) -> int:
        """Its nodes that take about as long as so many of the default engine's."""

    def contents(self) -> Iterator[bytes]:
        """Its weights, to tell it from another of the same name."""


def as_analysis(board: Board, result: Found) -> Analysis:
    (found, nodes), sign = result, 1 if board.turn is Color.WHITE else -1
    lines = (Line(tuple(moves), sign * score, *rest) for moves, score, *rest in found)  # type: ignore[arg-type]
    return Analysis(board.copy(), tuple(lines), nodes)


class Thinking:
    """Runs a search on another thread, until it ends or the `with` block does."""

    def __init__(self, board: Board, search: Search) -> None:
        self._board, self._search, self.stop = board.copy(), search, search.stop
        self._error: BaseException | None = None
        self._thread = threading.Thread(target=self._run, name="amazons search", daemon=True)
        self._thread.start()

    def _run(self) -> None:
        try:
            self._search.run(check_stop)
        except BaseException as error:
            self._error = error

    def __enter__(self) -> Thinking:
        return self

    def __exit__(self, *_: object) -> None:
        # In a forked child, Python knows that the thread is not there.
        self.stop()
        self._thread.join()

    def improving(self) -> Iterator[Analysis]:
        """What is known, now and then, and at the end. The search's error is raised here."""
        wait, running = _FIRST_WAIT, True
        while running:
            self._thread.join(wait)
            wait, running = _WAIT, self._thread.is_alive()
            check_stop()
            if self._error:
                raise self._error
            if (analysis := as_analysis(self._board, self._search.found())).lines:
                yield analysis
