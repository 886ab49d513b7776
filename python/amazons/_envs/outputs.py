"""From what a caller passes as ``out=`` to what the core writes into."""

import sys
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .._support import checks

#: Observations and masks: numpy arrays, or tensors on the CPU.
Out: TypeAlias = tuple[Any, Any]
Lent: TypeAlias = tuple[NDArray[Any], Any]


def as_outputs(out: Out) -> tuple[Lent, Lent]:
    """Each as an array on the same memory, with the object to return for it."""
    if not isinstance(out, (tuple, list)) or len(out) != 2:
        raise checks.wrong_type("out", "a pair: (observations, masks)", out)
    obs, mask = out
    return (_shared("observations", obs), obs), (_shared("masks", mask), mask)


def _shared(name: str, given: Any) -> NDArray[Any]:
    if isinstance(given, np.ndarray):
        return given
    name, torch = f"the {name} of out=", sys.modules.get("torch")
    if not (torch and isinstance(given, torch.Tensor)):
        raise checks.wrong_type(name, "a numpy array or a tensor", given)
    if not given.is_cpu:
        raise ValueError(
            f"{name} must be on the CPU, not on {given.device}: "
            "step into pinned memory, and copy that to the device"
        )
    try:
        array: NDArray[Any] = given.numpy()
    except (TypeError, RuntimeError) as error:
        raise TypeError(f"{name} cannot be written to: {error}") from None
    return array
