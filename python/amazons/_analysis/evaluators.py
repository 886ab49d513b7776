"""From whatever ``evaluation=`` is given to the evaluator that the core is handed."""

from __future__ import annotations

import dataclasses
import functools
import os
from pathlib import Path
from typing import Protocol, runtime_checkable

from .. import _core
from .._support import checks
from .._support.files import StrPath
from .._trained import EVALUATIONS

# Ten times the largest that `train.Evaluation` writes.
LARGEST_FILE = 32 << 20


@runtime_checkable
class Module(Protocol):
    """`train.Evaluation`, which lies in a later layer."""

    def _file(self) -> bytes: ...


@dataclasses.dataclass(frozen=True)
class Weights:
    """An evaluation as it was when it was handed over. Those that ship have no `content`."""

    name: str | None
    content: bytes | None = dataclasses.field(default=None, repr=False)

    @functools.cached_property
    def native(self) -> _core.Evaluator:
        if self.content is None:
            if self.name == "classic":
                return _core.Evaluator.classic()
            return _core.Evaluator.shipped([path.read_bytes() for path in EVALUATIONS])
        try:
            return _core.Evaluator.read(self.content)
        except ValueError as error:
            raise ValueError(f"cannot use the evaluation {self.name}: {error}") from None

    def __reduce__(self) -> tuple[type[Weights], tuple[str | None, bytes | None]]:
        return Weights, (self.name, self.content)

    def for_position(self, history: _core.History) -> _core.Evaluator:
        """Raises if it is for another variant."""
        self.native.check(history)
        return self.native


EvaluationLike = StrPath | Module | Weights | None
DEFAULT, CLASSIC = Weights(None), Weights("classic")


def as_weights(evaluation: EvaluationLike) -> Weights:
    if evaluation is None or isinstance(evaluation, Weights):
        return evaluation or DEFAULT
    if isinstance(evaluation, (str, os.PathLike)):
        weights = CLASSIC if evaluation == "classic" else _read(os.fspath(evaluation))
    elif isinstance(evaluation, Module) and not isinstance(evaluation, type):
        weights = Weights("module", evaluation._file())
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
