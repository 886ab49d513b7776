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


class Staging:
    """Stands in for outputs whose memory could move while a step holds it.

    Only an array that numpy owns stays put for as long as it is held. A tensor's storage moves in
    ``share_memory_()``, and a mapping can be closed. So if other Python code will run before a step
    has written them, it writes here, and `deliver` copies that.
    """

    def __init__(self, out: Out, lent: tuple[Lent, Lent]) -> None:
        self._out = out[0], out[1]
        obs, mask = ((np.empty_like(array), given) for array, given in lent)
        self.lent = obs, mask

    def deliver(self) -> None:
        for (staged, _), (array, _) in zip(self.lent, as_outputs(self._out), strict=True):
            # An array from ``tensor.numpy()`` dangles once the tensor's storage has moved.
            if hasattr(owner := _owner(array), "untyped_storage"):
                storage = owner.untyped_storage()
                if not 0 <= array.ctypes.data - storage.data_ptr() < storage.nbytes():
                    raise ValueError("an array of out= is from a tensor whose memory has moved")
            np.copyto(array, staged)


def can_move(lent: tuple[Lent, Lent]) -> bool:
    return not all(
        isinstance(o := _owner(array), np.ndarray) and o.flags.owndata for array, _ in lent
    )


def _owner(array: Any) -> Any:
    while isinstance(array, np.ndarray) and array.base is not None:
        array = array.base
    return array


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
