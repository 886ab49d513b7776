"""A model's engine, which lives as long as its game and keeps what it has found."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Sequence
from typing import Any

from .. import _core
from .._support.stopping import check_stop
from .._values.board import Board
from .driving import Evaluate, answer_batch
from .model import Model
from .searching import Query

_SECONDS_BETWEEN_LINES = 0.02

# A board, what is asked of it, and a seed for any random draws.
Request = tuple[Board, Query, int]


def open_engine(
    model: Model, threads: int = 1, seed: int = 0, solver: bool = True
) -> NativeEngine | NetworkEngine:
    return NetworkEngine(model) if model.is_network else NativeEngine(model, threads, seed, solver)


class NativeEngine:
    """The best-first search. `parameters` replace its constants, for the tuner."""

    def __init__(
        self, model: Model, threads: int, seed: int, solver: bool, parameters: Sequence[float] = ()
    ) -> None:
        self._settings = model.native(), threads, solver, parameters
        self._native = _core.Engine(*self._settings, (seed, 0, []))

    def search(self, board: Board, query: Query, seed: int = 0) -> _core.Search:
        return _core.Search(self._native, board._history, query.limits, query.lines, query.only)

    @staticmethod
    def moves(
        engines: Sequence[Any], requests: Sequence[Request], threads: int
    ) -> list[_core.Move]:
        """Each engine's move, with several searching at once."""
        searches = [
            (engine._native, board._history, query.limits)
            for engine, (board, query, _) in zip(engines, requests, strict=True)
        ]
        threads //= max(engine._settings[1] for engine in engines)
        return _core.best_moves(searches, (threads, check_stop))

    def save(self) -> dict[str, Any]:
        """This game's searches, from which its tree and tables can be had again."""
        seed, games, searches = self._native.state()
        plain = [(history.fen(), history.misere, nodes) for history, nodes in searches]
        return {"seed": seed, "games": games, "searches": plain}

    def load(self, saved: dict[str, Any]) -> None:
        searches = [(Board(fen, misere=misere)._history, n) for fen, misere, n in saved["searches"]]
        self._native = _core.Engine(*self._settings, (saved["seed"], saved["games"], searches))


class NetworkEngine:
    """The tree search that a network guides. Each thread plays one game at a time, in its own."""

    def __init__(self, model: Model) -> None:
        self._model, self._threads = model, threading.local()

    def search(self, board: Board, query: Query, seed: int = 0) -> NetworkSearch:
        return self._begin([(board, query, seed)], least_turns=0)

    @staticmethod
    def moves(
        engines: Sequence[Any], requests: Sequence[Request], threads: int
    ) -> list[_core.Move]:
        """A move for each of some boards of one kind, whose leaves share batches."""
        (search := engines[0]._begin(requests, least_turns=1)).run(check_stop)
        return [found.best for found in search.native.found(1, len(requests))]

    def _begin(self, requests: Sequence[Request], least_turns: int) -> NetworkSearch:
        first, query, _ = requests[0]
        reader = self._model.reader(first)
        if getattr(self._threads, "reader", None) is not reader:
            self._threads.native = _core.NetworkEngine(
                first._history, reader.territory, query.leaves
            )
            self._threads.reader = reader
        games = [(board._history, seed, 0) for board, _, seed in requests]
        self._threads.native.begin(games, query, least_turns)
        return NetworkSearch(self._threads.native, reader.evaluate, query)

    def save(self) -> None:
        """It keeps nothing that a move depends on, unless time is the limit."""

    def load(self, saved: object) -> None:
        pass


class NetworkSearch:
    """A `Search`. Only the thread that runs it may touch `native`."""

    def __init__(self, native: _core.NetworkEngine, evaluate: Evaluate, query: Query) -> None:
        self.native, self._evaluate, self._query = native, evaluate, query
        self._found: _core.Found | None = None
        self._stopped = False

    def run(self, poll: Callable[[], None]) -> None:
        due, searches = time.monotonic() + _SECONDS_BETWEEN_LINES, self._query.simulations != 0
        self._check(poll)
        self.native.advance()
        while answer_batch(self.native, self._evaluate, needs_value=searches):
            self._check(poll)
            if time.monotonic() >= due:
                self._found = self.native.found(self._query.lines, 1)[0]
                due = time.monotonic() + _SECONDS_BETWEEN_LINES
        self._found = self.native.found(self._query.lines, 1)[0]

    def _check(self, poll: Callable[[], None]) -> None:
        if self._stopped:
            self.native.stop()
        poll()

    def stop(self) -> None:
        self._stopped = True

    def found(self) -> _core.Found | None:
        return self._found
