"""A PyTorch module as an evaluator. Whoever has one has imported PyTorch, so this does not."""

import dataclasses
import sys
import threading
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._support.checks import Territory
from .._values.board import Board

# What `territory=` can be.
TERRITORIES: tuple[Territory, ...] = False, True, "lookahead"
# Held while a module that is in training mode is switched out of it.
_SWITCHING = threading.RLock()


def is_module(network: object) -> bool:
    return bool(torch := sys.modules.get("torch")) and isinstance(network, torch.nn.Module)  # type: ignore[union-attr]


def unwrapped(network: Any) -> Any:
    """The module inside ``torch.compile``, ``DataParallel`` and ``DistributedDataParallel``."""
    if not is_module(network):
        return network
    parallel = sys.modules["torch"].nn.parallel
    if isinstance(network, (parallel.DataParallel, parallel.DistributedDataParallel)):
        return unwrapped(network.module)
    return unwrapped(network._orig_mod) if "_orig_mod" in network._modules else network


def as_array(answer: Any) -> NDArray[np.float32]:
    """A private copy of an array, or of a tensor on any device."""
    if hasattr(answer, "detach"):
        answer = answer.detach().float().cpu()
    return np.asarray(answer).astype(np.float32, order="C")


@dataclasses.dataclass(frozen=True)
class ModuleEvaluator:
    """Calls a module on ``float32`` observations, in evaluation mode and without gradients."""

    module: Any

    def __call__(self, obs: NDArray[np.uint8]) -> Any:
        with _SWITCHING:
            if learning := [part for part in self.module.modules() if part.training]:
                try:
                    for part in learning:
                        part.training = False
                    return self._forward(obs)
                finally:
                    for part in learning:
                        part.training = True
        return self._forward(obs)

    def _forward(self, obs: NDArray[np.uint8]) -> Any:
        torch = sys.modules["torch"]
        weight = next(self.module.parameters(), torch.zeros(()))
        with torch.inference_mode():
            answer = self.module(torch.from_numpy(obs).to(weight.device).to(weight.dtype))
        return answer[:2] if isinstance(answer, (tuple, list)) else None


def evaluator_for(network: Any, board: Board, territory: Territory) -> tuple[Any, Territory]:
    """The function to call, and the planes that it wants.

    A function is taken at its word. A module gets the planes that it can read.
    """
    evaluate, inner = (
        ModuleEvaluator(network) if is_module(network) else network,
        unwrapped(network),
    )
    # Ours say what they read.
    if hasattr(inner, "_territory_for"):
        own = getattr(network, "evaluate", evaluate) if inner is network else evaluate
        return own, inner._territory_for(board)
    if not is_module(network):
        return network, territory
    errors = []
    for wanted in sorted(TERRITORIES, key=lambda kind: kind != territory):
        try:
            evaluate(obs := board.observation(wanted)[None])
        except (RuntimeError, ValueError, AssertionError, IndexError) as error:
            errors.append(f"with observations of {obs.shape[1:]} it raised {error!r}")
        else:
            return evaluate, wanted
    raise ValueError(f"{type(inner).__name__} cannot read this board: {'; '.join(errors)}")
