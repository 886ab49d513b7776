"""Driving native searches with a Python evaluator."""

import dataclasses
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core
from .._support import checks
from .._support.stopping import check_stop

# From observations (batch, planes, height, width) to logits (batch, squares) and values (batch,).
Evaluate = Callable[[NDArray[np.uint8]], tuple[ArrayLike, ArrayLike]]

_MOST_SIMULATIONS = 1_000_000


@dataclasses.dataclass(frozen=True)
class Settings:
    """How to search, as the core reads it."""

    simulations: int
    _: dataclasses.KW_ONLY
    territory: bool
    # Whole games with noise, or else one turn without.
    training: bool
    batch_size: int
    algorithm: str = "gumbel"
    threads: int = 1


def simulation_count(simulations: Any, least: int) -> int:
    return checks.integer("simulations", simulations, least, _MOST_SIMULATIONS)


def drive(pool: _core.Pool, evaluate: Evaluate, tick: Callable[[], object] = check_stop) -> None:
    """Evaluate leaves until every game of the pool is over."""
    while pool.leaves:
        obs = pool.observe()
        shape = len(obs), obs.shape[2] * obs.shape[3]
        try:
            answer = evaluate(obs)
        except Exception as error:
            raise RuntimeError(f"the evaluator raised {error!r}") from error
        pool.apply(*checked_answer(answer, shape))
        tick()


def checked_answer(
    answer: Any, shape: tuple[int, int]
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Flat private copies of an evaluator's logits and values."""
    try:
        logits, value = (np.asarray(part).astype(np.float32, order="C") for part in answer)
    except (TypeError, ValueError, RuntimeError) as error:
        raise TypeError(
            f"the evaluator must return two arrays, logits and value: {error}"
        ) from None
    if logits.shape != shape:
        raise ValueError(f"the evaluator's logits must be {shape}, not {logits.shape}")
    if value.shape not in (shape[:1], (shape[0], 1)):
        raise ValueError(f"the evaluator's value must be {shape[:1]}, not {value.shape}")
    # A logit of minus infinity is a usual way to mask an action.
    if not (logits.max() < np.inf and np.isfinite(value).all()):
        raise ValueError("the evaluator returned NaN or infinity")
    return logits.ravel(), value.ravel()
