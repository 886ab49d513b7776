"""Driving native searches with a Python evaluator."""

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._support import checks
from .._support.stopping import check_stop
from .modules import as_array

# From observations (batch, planes, height, width) to logits (batch, squares) and values (batch,).
Evaluate = Callable[[NDArray[np.uint8]], tuple[ArrayLike, ArrayLike]]

_MOST_SIMULATIONS = 1_000_000


class Asker(Protocol):
    """Native searches that wait for the evaluations of so many `rows`, each of `width` logits."""

    @property
    def rows(self) -> int: ...
    @property
    def width(self) -> int: ...
    def take_turns(self, width: int) -> bool: ...
    def observe(self) -> NDArray[np.uint8]: ...
    def answer(self, answer: tuple[NDArray[np.float32], NDArray[np.float32]]) -> None: ...


def simulation_count(simulations: Any, least: int) -> int:
    return checks.integer("simulations", simulations, least, _MOST_SIMULATIONS)


def drive(
    searches: Asker, evaluate: Evaluate, tick: Callable[[], object] = check_stop, pad: int = 0
) -> None:
    """Evaluate leaves until every search is over, in batches of at least `pad` rows."""
    while count := searches.rows:
        obs = searches.observe()
        if count < pad:
            obs = np.pad(obs, [(0, pad - count), (0, 0), (0, 0), (0, 0)], mode="edge")
        logits, value = answer_of(evaluate, obs)
        if logits.shape[1] == searches.width:
            searches.answer((logits[:count].ravel(), value[:count]))
        elif not searches.take_turns(logits.shape[1]):
            raise ValueError(
                f"the evaluator's logits must be {(len(obs), obs[0, 0].size)}, or have one for "
                f"each whole turn, not {logits.shape}"
            )
        tick()


def answer_of(
    evaluate: Evaluate, obs: NDArray[np.uint8]
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Private copies of an evaluator's logits ``(batch, actions)`` and values ``(batch,)``."""
    try:
        answer = evaluate(obs)
    except Exception as error:
        raise RuntimeError(f"the evaluator raised {error!r}") from error
    try:
        logits, value = map(as_array, answer)
    except (TypeError, ValueError, RuntimeError) as error:
        raise TypeError(
            f"the evaluator must return two arrays, logits and value: {error}"
        ) from None
    if logits.ndim != 2 or len(logits) != len(obs) or not logits.size:
        expected = len(obs), obs[0, 0].size
        raise ValueError(f"the evaluator's logits must be {expected}, not {logits.shape}")
    if value.shape not in ((len(obs),), (len(obs), 1)):
        raise ValueError(f"the evaluator's value must be {(len(obs),)}, not {value.shape}")
    # A logit of minus infinity is a usual way to mask an action.
    if not (logits.max() < np.inf and np.isfinite(value).all()):
        raise ValueError("the evaluator returned NaN or infinity")
    return logits, value.ravel()
