"""A PyTorch module as an evaluator. Whoever has one has imported PyTorch, so this does not."""

import dataclasses
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._values.board import Board


def is_module(network: object) -> bool:
    return bool(torch := sys.modules.get("torch")) and isinstance(network, torch.nn.Module)  # type: ignore[union-attr]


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
        torch = sys.modules["torch"]
        learning = [part for part in self.module.modules() if part.training]
        weight = next(self.module.parameters(), torch.zeros(()))
        try:
            for part in learning:
                part.training = False
            with torch.inference_mode():
                answer = self.module(torch.from_numpy(obs).to(weight.device).to(weight.dtype))
        finally:
            for part in learning:
                part.training = True
        return answer[:2] if isinstance(answer, (tuple, list)) else None


def evaluator_for(network: Any, board: Board, territory: bool) -> tuple[Any, bool]:
    """The function to call, and whether it wants the territory planes.

    A function is taken at its word. A module gets the planes that it can read.
    """
    if not is_module(network):
        return network, territory
    if hasattr(network, "_wants_territory"):
        return network.evaluate, network._wants_territory(board)
    evaluate, errors = ModuleEvaluator(network), []
    for wanted in territory, not territory:
        try:
            evaluate(obs := board.observation(wanted)[None])
        except (RuntimeError, ValueError, AssertionError, IndexError) as error:
            errors.append(f"with observations of {obs.shape[1:]} it raised {error!r}")
        else:
            return evaluate, wanted
    raise ValueError(f"{type(network).__name__} cannot read this board: {'; '.join(errors)}")
