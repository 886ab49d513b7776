"""A network as an engine."""

from __future__ import annotations

import dataclasses
import time
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from .. import _core
from .._networks.driving import Evaluate, drive
from .._networks.model import Model, kind_of
from .._values.board import Board
from .searching import Found, Limits, Query

# A small network on a CPU is near its best rate with this many rows.
LEAVES = 32
# About how many of the engine's own nodes cost as much as one row.
_NODES_FOR_A_ROW = 150
_SECONDS_BETWEEN_LINES = 0.02


class Effort(NamedTuple):
    """As the core reads it. The nodes of `limits` are rows."""

    simulations: int | None
    limits: Limits
    leaves: int
    strict: bool = False
    lines: int = 1
    only: Sequence[_core.Move] = ()
    temperature: float = 0.0


@dataclasses.dataclass(frozen=True)
class NetworkEvaluator:
    """An `Evaluator`. `leaves` is the most rows that one game puts in one call."""

    model: Model
    leaves: int = LEAVES

    # A module has threads of its own.
    most_at_once = 1

    def check(self, board: Board) -> None:
        self.model.for_board(board)

    def engine(self, threads: int = 1, seed: int = 0) -> NetworkEngine:
        return NetworkEngine(self)

    def as_costly(self, nodes: int) -> int:
        return nodes // _NODES_FOR_A_ROW

    def contents(self) -> Iterator[bytes]:
        return self.model.contents()


class NetworkEngine:
    """An `Engine`, for one thread at a time."""

    def __init__(self, evaluator: NetworkEvaluator) -> None:
        self._evaluator = evaluator
        self._kept: tuple[object, _core.NetworkEngine] | None = None

    def search(self, board: Board, query: Query) -> NetworkSearch:
        leaves = self._evaluator.leaves
        effort = Effort(None, query.limits, leaves, query.strict, query.lines, query.only)
        return self.begin([board], [0], effort)

    def begin(
        self, boards: Sequence[Board], seeds: Sequence[int], effort: Effort, soonest: int = 0
    ) -> NetworkSearch:
        """A search in each game.

        The network may have learned since the last one. So what that found is kept only for a
        single board that is from `soonest` to two turns later in its game.
        """
        evaluate, territory = self._evaluator.model.for_board(first := boards[0])
        if not self._kept or self._kept[0] != kind_of(first):
            made = _core.NetworkEngine(first._history, territory, self._evaluator.leaves)
            self._kept = kind_of(first), made
        native = self._kept[1]
        continues = len(boards) == 1 and native.turns_since(first._history) in range(soonest, 3)
        games = [(board._history, seed, 0) for board, seed in zip(boards, seeds, strict=True)]
        native.begin(games, effort, continues)
        return NetworkSearch(native, evaluate, effort.lines)


class NetworkSearch:
    """A `Search`. Only the thread that runs it may touch `native`."""

    def __init__(self, native: _core.NetworkEngine, evaluate: Evaluate, lines: int) -> None:
        self.native, self._evaluate, self._lines = native, evaluate, lines
        self._found: Found = [], 0
        self._stopped, self._due = False, time.monotonic() + _SECONDS_BETWEEN_LINES

    def run(self, poll: Callable[[], None]) -> None:
        def tick() -> None:
            if self._stopped:
                self.native.stop()
            if time.monotonic() >= self._due:
                self._found = self.native.found(self._lines, 1)[0]
                self._due = time.monotonic() + _SECONDS_BETWEEN_LINES
            poll()

        tick()
        self.native.advance()
        drive(self.native, self._evaluate, tick)
        self._found = self.native.found(self._lines, 1)[0]

    def stop(self) -> None:
        self._stopped = True

    def found(self) -> Found:
        return self._found
