"""The ways to run a model, other than through PyTorch and onnxruntime."""

import dataclasses
import functools
from collections.abc import Iterator
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core
from .spec import Spec
from .trained import EVALUATIONS

_LEGAL_PLANE = 6


class Backend(Protocol):
    """A way to run a network on observations."""

    @property
    def source(self) -> Any:
        """What it was made from, which pickles."""

    @property
    def spec(self) -> Spec: ...

    def contents(self) -> Iterator[bytes]:
        """Its weights, if it has any to show."""

    def __call__(self, obs: NDArray[np.uint8]) -> Any: ...


class Policy(Protocol):
    """An object that picks an action on each of many boards at once."""

    def act(self, obs: NDArray[Any], mask: NDArray[Any]) -> ArrayLike: ...


@dataclasses.dataclass(frozen=True)
class FunctionNetwork:
    """A function of arrays."""

    source: Any
    spec = Spec()

    def contents(self) -> Iterator[bytes]:
        return iter(())

    def __call__(self, obs: NDArray[np.uint8]) -> Any:
        return self.source(obs)


class PolicyNetwork(FunctionNetwork):
    """A `Policy`, whose action gets the only logit that is not minus infinity."""

    def __call__(self, obs: NDArray[np.uint8]) -> Any:
        mask = obs[:, _LEGAL_PLANE].reshape(len(obs), -1).astype(np.int8)
        actions = np.asarray(self.source.act(obs, mask.copy()))
        if actions.shape != (len(obs),) or actions.dtype.kind not in "iu":
            raise ValueError(f"act() must return {len(obs)} integers, not {actions!r:.60}")
        chosen = np.arange(mask.shape[1]) == actions[:, None]
        if not (is_legal := (chosen & mask).any(1)).all():
            raise ValueError(f"act() chose the illegal action {actions[~is_legal][0]}")
        return np.where(chosen, 0.0, -np.inf)


@dataclasses.dataclass(frozen=True)
class NativeWeights:
    """A native evaluation: a file's content, ``"classic"``, or ``None`` for the best."""

    source: bytes | str | None = dataclasses.field(repr=False)

    @property
    def evaluator(self) -> _core.Evaluator:
        return _evaluator(self.source)

    def contents(self) -> Iterator[bytes]:
        if isinstance(self.source, bytes):
            yield self.source
        elif self.source is None:
            yield from (path.read_bytes() for path in EVALUATIONS)


# The copies of an agent then share their weights.
@functools.lru_cache(16)
def _evaluator(source: bytes | str | None) -> _core.Evaluator:
    if isinstance(source, bytes):
        return _core.Evaluator.read(source)
    if source == "classic":
        return _core.Evaluator.classic()
    return _core.Evaluator.shipped(*(path.read_bytes() for path in EVALUATIONS))
