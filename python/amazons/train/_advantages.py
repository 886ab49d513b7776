"""Advantage estimates for a game in which the side to act changes."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._models.modules import as_array
from .._support import checks


def advantages(
    rewards: ArrayLike,
    discounts: ArrayLike,
    values: ArrayLike,
    last_value: ArrayLike,
    *,
    gamma: float = 1.0,
    lam: float = 0.95,
) -> NDArray[np.float32]:
    """Generalised advantage estimation that follows ``info["discount"]``.

    The discount keeps a value's sign inside a turn, flips it when the other side acts next, and
    stops it at the end of a game. Add `values` to the result for the value targets.

    Args:
        rewards, discounts: ``(steps, ...)``, as each step returned them.
        values: ``(steps, ...)``, of the observation before each step, for the side to act.
        last_value: ``(...)``, of the observation after the last step.
        gamma: The usual discount for each step.
        lam: GAE's lambda.

    Returns:
        ``(steps, ...)``, each for the side that took that step.
    """
    gamma, lam = checks.real("gamma", gamma), checks.real("lam", lam)
    reward, discount, value, next_value = (
        as_array(array) for array in (rewards, discounts, values, last_value)
    )
    if not reward.ndim or not reward.shape == discount.shape == value.shape:
        shapes = f"{reward.shape}, {discount.shape} and {value.shape}"
        raise ValueError(f"rewards, discounts and values must all be (steps, ...), not {shapes}")
    if next_value.shape != value.shape[1:]:
        raise ValueError(f"last_value must be {value.shape[1:]}, not {next_value.shape}")

    result, later = np.empty_like(value), np.zeros_like(next_value)
    for step in reversed(range(len(value))):
        target = reward[step] + gamma * discount[step] * (next_value + lam * later)
        result[step] = later = target - value[step]
        next_value = value[step]
    return result
