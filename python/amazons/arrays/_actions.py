"""From whatever a caller passes as actions to what the core takes."""

import operator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._core import IllegalActionError

_BOUND = 2**63


def as_action(action: Any) -> int:
    try:
        number = operator.index(action)
    except TypeError:
        if getattr(action, "shape", ()):
            shape = tuple(action.shape)
            raise IllegalActionError(f"an action is one integer, not of shape {shape}") from None
        raise TypeError(f"an action must be an integer, not {action!r:.40}") from None
    if type(action) is bool:
        raise TypeError(f"an action must be an integer, not {action}")
    if not -_BOUND <= number < _BOUND:
        raise IllegalActionError(f"action {number} is outside the action space")
    return number


def as_actions(actions: Any, count: int) -> NDArray[np.int64]:
    """A new array, in the one form that the core reads."""
    try:
        array = np.asarray(actions)
    except ValueError:
        raise IllegalActionError(f"actions must have shape ({count},), but are ragged") from None
    if array.shape != (count,):
        raise IllegalActionError(f"actions must have shape ({count},), not {array.shape}")
    if array.dtype.kind != "i" and count:
        if array.dtype.kind not in "uO":
            raise TypeError(f"actions must be integers, not {array.dtype}")
        if array.dtype.kind == "O" or array.max() >= _BOUND:
            return np.array([as_action(action) for action in array], np.int64)
    return array.astype(np.int64)
