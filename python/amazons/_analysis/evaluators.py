"""From whatever ``evaluation=`` is given to the core's evaluator, and its engine."""

from __future__ import annotations

import dataclasses
import functools
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from .. import _core
from .._networks.model import Model, model_file
from .._support import checks
from .._support.files import StrPath
from .._trained import CHECKPOINTS, EVALUATIONS, GUIDE
from .._values.board import Board
from .networks import NetworkEvaluator
from .searching import Evaluator, Query

# Ten times the largest that `train.Evaluation` writes.
LARGEST_FILE = 32 << 20
# Of the largest board that the solver's own guide has learned.
_GUIDED_SQUARES = 30


@runtime_checkable
class Module(Protocol):
    """`train.Evaluation`, which lies in a later layer."""

    def _evaluation_file(self) -> bytes: ...


class Holder(Protocol):
    """`agents.Neural`, which does too."""

    def __evaluator__(self) -> Evaluator: ...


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

    @property
    def most_at_once(self) -> int:
        return _core.CORES

    def check(self, board: Board) -> None:
        self.for_position(board._history)

    def as_costly(self, nodes: int) -> int:
        return nodes

    def contents(self) -> Iterator[bytes]:
        if self.content is not None:
            yield self.content
        elif self.name is None:
            yield from (path.read_bytes() for path in EVALUATIONS)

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
# The same, or whatever `Neural` takes, or a `Neural`.
EvaluatorLike = EvaluationLike | Callable[..., Any] | Holder | Evaluator
DEFAULT, CLASSIC = Weights(None), Weights("classic")


def guide(board: Board) -> _core.Evaluator:
    """What steers the solver. The default evaluation costs more time than its guesses save."""
    is_learned = board.width * board.height <= _GUIDED_SQUARES and not (board.misere or board.teams)
    return _learned_guide() if is_learned else CLASSIC.native


@functools.cache
def _learned_guide() -> _core.Evaluator:
    return _core.Evaluator.read(GUIDE.read_bytes())


def as_evaluator(evaluation: Any) -> Evaluator:
    if hasattr(type(evaluation), "__evaluator__"):
        evaluation = evaluation.__evaluator__()
    if isinstance(evaluation, NetworkEvaluator):
        return evaluation
    if isinstance(evaluation, (str, os.PathLike)):
        is_network = evaluation != "classic" and holds_network(os.fspath(evaluation))
    else:
        is_network = callable(evaluation) and not isinstance(evaluation, (Module, type))
    return NetworkEvaluator(Model(evaluation)) if is_network else as_weights(evaluation)


def as_weights(evaluation: EvaluationLike) -> Weights:
    if evaluation is None or isinstance(evaluation, Weights):
        return evaluation or DEFAULT
    if isinstance(evaluation, (str, os.PathLike)):
        weights = CLASSIC if evaluation == "classic" else _read(model_file(os.fspath(evaluation)))
    elif isinstance(evaluation, Module) and not isinstance(evaluation, type):
        weights = Weights("module", evaluation._evaluation_file())
    else:
        raise checks.wrong_type("evaluation", '"classic", a path or a train.Evaluation', evaluation)
    _ = weights.native
    return weights


def _read(path: str) -> Weights:
    if path in CHECKPOINTS or path.lower().endswith(".onnx"):
        raise ValueError(f"{path} is a network, which agents.Neural plays, and not an evaluation")
    if not os.path.isfile(path):
        raise FileNotFoundError(f'there is no evaluation {path!r}: give "classic" or a saved one')
    if os.path.getsize(path) > LARGEST_FILE:
        raise ValueError(f"{path} is not an evaluation: none is over {LARGEST_FILE >> 20} MB")
    return Weights(path, Path(path).read_bytes())


def holds_network(path: str) -> bool:
    """Whether it names a network on the planes, and not an evaluation."""
    if path in CHECKPOINTS or (path := model_file(path)).lower().endswith(".onnx"):
        return True
    is_small = os.path.isfile(path) and os.path.getsize(path) <= LARGEST_FILE
    return os.path.isfile(path) and not (is_small and _core.is_evaluation(Path(path).read_bytes()))
