"""From whatever ``evaluation=`` is given to the core's evaluator, and its engine."""

from __future__ import annotations

import dataclasses
import functools
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from .. import _core
from .._support import checks
from .._support.files import StrPath
from .._trained import EVALUATIONS
from .._values.board import Board
from .searching import Query

# Ten times the largest that `train.Evaluation` writes.
LARGEST_FILE = 32 << 20


@runtime_checkable
class Module(Protocol):
    """`train.Evaluation`, which lies in a later layer."""

    def _evaluation_file(self) -> bytes: ...


@dataclasses.dataclass(frozen=True)
class Weights:
    """An evaluation as it was when it was handed over. Those that ship have no `content`."""

    name: str | None
    content: bytes | None = dataclasses.field(default=None, repr=False)

    @functools.cached_property
    def native(self) -> _core.Evaluator:
        try:
            return _native(self.name if self.content is None else self.content)
        except ValueError as error:
            raise ValueError(f"cannot use the evaluation {self.name}: {error}") from None

    def __reduce__(self) -> tuple[type[Weights], tuple[str | None, bytes | None]]:
        return Weights, (self.name, self.content)

    def for_position(self, history: _core.History) -> _core.Evaluator:
        """Raises if it is for another variant."""
        self.native.check(history)
        return self.native

    def engine(self, threads: int = 1, seed: int = 0) -> NativeEngine:
        return NativeEngine(self, threads, seed)


# The copies of an agent then share their weights.
@functools.lru_cache(8)
def _native(source: bytes | str | None) -> _core.Evaluator:
    if isinstance(source, bytes):
        return _core.Evaluator.read(source)
    if source == "classic":
        return _core.Evaluator.classic()
    return _core.Evaluator.shipped(*(path.read_bytes() for path in EVALUATIONS))


class NativeEngine:
    """An `Engine` on some weights. `parameters` replace the search's constants, for the tuner."""

    def __init__(
        self,
        weights: Weights,
        threads: int,
        seed: int,
        solver: bool = True,
        parameters: Sequence[float] = (),
    ) -> None:
        self._settings = weights.native, threads, solver, parameters
        self.native = _core.Engine(*self._settings, (seed, 0, []))

    def search(self, board: Board, query: Query) -> _core.Search:
        return _core.Search(self.native, board._history, query.limits, query.lines, query.only)

    def save(self) -> dict[str, Any]:
        """This game's searches, from which its tree and tables can be had again."""
        seed, games, searches = self.native.state()
        plain = [(history.fen(), history.misere, nodes) for history, nodes in searches]
        return {"seed": seed, "games": games, "searches": plain}

    def load(self, saved: dict[str, Any]) -> None:
        searches = [(Board(fen, misere=misere)._history, n) for fen, misere, n in saved["searches"]]
        self.native = _core.Engine(*self._settings, (saved["seed"], saved["games"], searches))


EvaluationLike = StrPath | Module | Weights | None
DEFAULT, CLASSIC = Weights(None), Weights("classic")


def as_weights(evaluation: EvaluationLike) -> Weights:
    if evaluation is None or isinstance(evaluation, Weights):
        return evaluation or DEFAULT
    if isinstance(evaluation, (str, os.PathLike)):
        weights = CLASSIC if evaluation == "classic" else _read(os.fspath(evaluation))
    elif isinstance(evaluation, Module) and not isinstance(evaluation, type):
        weights = Weights("module", evaluation._evaluation_file())
    else:
        raise checks.wrong_type("evaluation", '"classic", a path or a train.Evaluation', evaluation)
    _ = weights.native
    return weights


def _read(path: str) -> Weights:
    if not os.path.isfile(path):
        raise FileNotFoundError(f'there is no evaluation {path!r}: give "classic" or a saved one')
    if os.path.getsize(path) > LARGEST_FILE:
        raise ValueError(f"{path} is not an evaluation: none is over {LARGEST_FILE >> 20} MB")
    return Weights(path, Path(path).read_bytes())


def holds_evaluation(path: str) -> bool:
    return os.path.getsize(path) <= LARGEST_FILE and _core.is_evaluation(Path(path).read_bytes())
