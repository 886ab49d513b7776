"""Which squares see each other along a queen's lines."""

import functools
import sys
from typing import Any

import numpy as np

from .. import _core
from .._support import checks
from .spec import PLANES

_EMPTY, _PICKED = 3, 4


def sight(obs: Any) -> Any:
    """Which squares see each other along a queen's line, for a `train.GraphLayer`.

    A line reaches as far as its first amazon or arrow, and includes that. The picked amazon blocks
    nothing, since it is about to leave. This exports to ONNX, for any size of board.

    Args:
        obs: ``(batch, planes, height, width)``: an array, or a tensor on any device.

    Returns:
        ``(batch, squares, squares)``, of the same type. It is 2 for neighbours, which always see
        each other, 1 for other squares that do, and else 0.
    """
    return sight_of(obs, check=True)


def sight_of(obs: Any, check: bool = False) -> Any:
    torch = sys.modules.get("torch")
    if not (isinstance(obs, np.ndarray) or (torch and isinstance(obs, torch.Tensor))):
        raise checks.wrong_type("obs", "an array or a tensor", obs)
    if obs.ndim != 4:
        raise ValueError(
            f"obs must be (batch, planes, height, width), not {(*obs.shape,)}. If the observations "
            "are packed, call arrays.unpack first"
        )
    if obs.shape[1] not in PLANES:
        counts = ", ".join(map(str, sorted(PLANES)))
        raise ValueError(f"obs has {obs.shape[1]} planes, and observations have one of {counts}")
    if isinstance(obs, np.ndarray) or not torch:
        return _core.sight(np.ascontiguousarray(obs[:, :5] != 0).view(np.uint8), check).astype(
            obs.dtype
        )
    if obs.is_cpu and type(obs) is torch.Tensor and not torch.compiler.is_compiling():
        marks = (obs[:, :5] != 0).contiguous().view(torch.uint8)
        return torch.from_numpy(_core.sight(marks.numpy(), check)).to(obs.dtype)
    return by_tensors(obs)


def by_tensors(obs: Any) -> Any:
    """The same in operations that any device has. Two squares on a line see each other if as many
    blockers come before the later as up to the earlier, and at it."""
    torch = sys.modules["torch"]
    is_traced = type(obs) is not torch.Tensor or torch.compiler.is_compiling()
    tables = (_tables.__wrapped__ if is_traced else _tables)(*obs.shape[2:], obs.device)
    before, earlier, later, marks = tables
    blocked = (obs[:, _EMPTY] + obs[:, _PICKED] == 0).flatten(1).float()
    counts = blocked @ before
    up_to = counts + blocked.repeat(1, 4)
    is_clear = up_to.index_select(1, earlier) == counts.index_select(1, later)
    return (is_clear.reshape(-1, *marks.shape) * marks).to(obs.dtype)


@functools.lru_cache(64)
def _tables(height: int, width: int, device: Any) -> tuple[Any, ...]:
    """Which squares come before each on its four lines; for each pair, the columns of that table
    for its two squares on the line that they share; and the pair's mark if nothing is between."""
    torch = sys.modules["torch"]
    square = torch.arange(height * width, device=device)
    # The exporter cannot divide by a width that varies.
    grid = torch.meshgrid(square[:height], square[:width], indexing="ij")
    row, column = (axis.flatten() for axis in grid)
    down, right = row[None] - row[:, None], column[None] - column[:, None]
    lines = [down == 0, right == 0, down == right, down == -right]
    a, b = square[:, None], square[None]
    before = torch.cat([(line & (a < b)).float() for line in lines], 1)
    first = sum(index * (line & (a != b)).long() for index, line in enumerate(lines)) * (
        height * width
    )
    aligned = (lines[0] | lines[1] | lines[2] | lines[3]) & (a != b)
    marks = aligned.float() * (1 + ((down.abs() <= 1) & (right.abs() <= 1)).float())
    return (
        before,
        (first + torch.minimum(a, b)).flatten(),
        (first + torch.maximum(a, b)).flatten(),
        marks,
    )
