"""Observations as bits."""

import sys
from typing import Any

import numpy as np

from .._support import checks


def unpack(packed: Any, shape: tuple[int, int]) -> Any:
    """Turn the observations of an environment with ``packed=True`` into the usual planes.

    Args:
        packed: ``(..., planes, bytes)`` of ``uint8``. Square ``i`` is bit ``i % 8`` of byte
            ``i // 8``. A PyTorch tensor is unpacked on its own device.
        shape: The board's height and width.

    Returns:
        ``(..., planes, height, width)`` of ``uint8``: a tensor for a tensor, and else an array.
    """
    if not isinstance(shape, (tuple, list)) or len(shape) != 2:
        raise checks.wrong_type("shape", "a pair, height and width", shape)
    height, width = (checks.integer("shape", side, most=16) for side in shape)
    torch = sys.modules.get("torch")
    library = torch if torch and isinstance(packed, torch.Tensor) else np
    packed = np.asarray(packed) if library is np else packed
    if packed.dtype != library.uint8:
        raise TypeError(f"packed must be uint8, not {packed.dtype}")
    area = height * width
    if packed.shape[-1:] != (length := -(-area // 8),):
        raise ValueError(f"packed must be (..., {length}) for that board, not {(*packed.shape,)}")
    if library is np:
        cells = np.unpackbits(packed, axis=-1, count=area, bitorder="little")
    else:
        places = library.arange(8, dtype=packed.dtype, device=packed.device)
        cells = (packed[..., None] >> places & 1).flatten(-2)[..., :area]
    return cells.reshape(*packed.shape[:-1], height, width)
