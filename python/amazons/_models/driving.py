"""Driving a native search with a network that Python calls."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from .._support import checks
from .modules import as_array

# From observations (batch, planes, height, width) to logits (batch, squares) and values (batch,).
# The logits alone are enough to play without search.
Evaluate = Callable[[NDArray[np.uint8]], Any]

_MOST_SIMULATIONS = 1_000_000


class Answer(NamedTuple):
    logits: NDArray[np.float32]
    value: NDArray[np.float32]


class Asker(Protocol):
    """Native searches that wait for evaluations, each with `width` logits."""

    @property
    def width(self) -> int: ...
    def use_turn_logits(self, width: int) -> bool: ...
    def observe(self) -> NDArray[np.uint8]: ...
    def answer(self, answer: tuple[NDArray[np.float32], NDArray[np.float32]]) -> None: ...


def simulation_count(simulations: Any, least: int) -> int:
    return checks.integer("simulations", simulations, least, _MOST_SIMULATIONS)


def answer_batch(asker: Asker, evaluate: Evaluate, needs_value: bool = True, pad: int = 0) -> bool:
    """Evaluate the next batch, filled up to `pad` observations. Returns whether there was one."""
    if not (count := len(obs := asker.observe())):
        return False
    if count < pad:
        obs = np.pad(obs, [(0, pad - count), (0, 0), (0, 0), (0, 0)], mode="edge")
    logits, value = answer_of(evaluate, obs, needs_value)
    if logits.shape[1] == asker.width:
        asker.answer((logits[:count].ravel(), value[:count]))
    elif not asker.use_turn_logits(logits.shape[1]):
        raise ValueError(
            f"the evaluator's logits must be {(len(obs), obs[0, 0].size)}, or have one for "
            f"each whole turn, not {logits.shape}"
        )
    return True


def answer_of(evaluate: Evaluate, obs: NDArray[np.uint8], needs_value: bool = True) -> Answer:
    """Private copies of a network's outputs. If it gives no values, they are 0."""
    try:
        answer = evaluate(obs)
    except Exception as error:
        raise RuntimeError(f"the evaluator raised {error!r}") from error
    try:
        if answer is None:
            raise TypeError("it gave None")
        logits, *others = map(
            as_array, answer[:2] if isinstance(answer, (tuple, list)) else [answer]
        )
    except (TypeError, ValueError, RuntimeError) as error:
        raise TypeError(f"the evaluator must return arrays, logits and value: {error}") from None
    if logits.ndim != 2 or len(logits) != len(obs) or not logits.size:
        expected = len(obs), obs[0, 0].size
        raise ValueError(f"the evaluator's logits must be {expected}, not {logits.shape}")
    if others and others[0].shape in ((len(obs),), (len(obs), 1)):
        value = others[0].ravel()
    elif needs_value:
        found = f"not {others[0].shape}" if others else "and it gave only logits"
        raise ValueError(f"for a search, the evaluator's value must be {(len(obs),)}, {found}")
    else:
        value = np.zeros(len(obs), np.float32)
    # A logit of minus infinity is a usual way to mask an action.
    if not (logits.max() < np.inf and np.isfinite(value).all()):
        raise ValueError("the evaluator returned NaN or infinity")
    return Answer(logits, value)
