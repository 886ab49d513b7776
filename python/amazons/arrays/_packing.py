"""Observations and masks as bits."""

import math
import sys
from typing import Any

import numpy as np

from .._support import checks


def library_of(array: Any) -> Any:
    """PyTorch for a tensor, and numpy for anything else."""
    torch = sys.modules.get("torch")
    return torch if torch and isinstance(array, torch.Tensor) else np


def as_own(array: Any) -> Any:
    """A tensor as it is, and anything else as an array."""
    return np.asarray(array) if library_of(array) is np else array


def unpack(packed: Any, shape: tuple[int, int] | int) -> Any:
    """Undo an environment's ``packed=True`` or ``packed_mask=True``.

    Args:
        packed: ``(..., bytes)`` of ``uint8``. Cell ``i`` is bit ``i % 8`` of byte ``i // 8``. A
            PyTorch tensor is unpacked on its own device.
        shape: For observations, the board's height and width. For masks, the number of actions.

    Returns:
        ``(..., height, width)`` of ``uint8``, or ``(..., actions)`` of ``int8``: a tensor for a
        tensor, and else an array.
    """
    is_mask = isinstance(shape, (int, np.integer))
    sides = (checks.integer("shape", shape),) if is_mask else board_shape(shape)
    packed, library = as_own(packed), library_of(packed)
    if packed.dtype != library.uint8:
        raise TypeError(f"packed must be uint8, not {packed.dtype}")
    area = math.prod(sides)
    if packed.shape[-1:] != (length := -(-area // 8),):
        raise ValueError(f"packed must be (..., {length}) for that shape, not {(*packed.shape,)}")
    if library is np:
        cells = np.unpackbits(packed, axis=-1, count=area, bitorder="little")
    else:
        places = library.arange(8, dtype=packed.dtype, device=packed.device)
        cells = (packed[..., None] >> places & 1).flatten(-2)[..., :area]
    cells = cells.reshape(*packed.shape[:-1], *sides)
    return cells.view(library.int8) if is_mask else cells


def board_shape(shape: Any) -> tuple[int, ...]:
    if not isinstance(shape, (tuple, list)) or len(shape) != 2:
        raise checks.wrong_type("shape", "a pair, height and width", shape)
    return tuple(checks.integer("shape", side, most=16) for side in shape)


def pack(cells: Any) -> Any:
    if (torch := library_of(cells)) is np:
        return np.packbits(cells, axis=-1, bitorder="little")
    eights = torch.nn.functional.pad(cells, (0, -cells.shape[-1] % 8)).unflatten(-1, (-1, 8))
    return (eights << torch.arange(8, device=cells.device)).sum(-1).to(torch.uint8)
