"""Symmetries, for augmenting data."""

import functools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core
from ._packing import board_shape, pack, unpack


class Transformed(NamedTuple):
    """The images of what `transform` was given, with ``None`` for the rest."""

    obs: NDArray[Any]
    mask: Any
    action: Any
    policy: Any


def transform(
    obs: ArrayLike,
    symmetry: ArrayLike,
    *,
    mask: ArrayLike | None = None,
    action: ArrayLike | None = None,
    policy: ArrayLike | None = None,
    whole_turns: bool | None = None,
    shape: tuple[int, int] | None = None,
) -> Transformed:
    """Reflect or rotate observations, and whatever goes with them.

    Args:
        obs: ``(..., planes, height, width)``.
        symmetry: One number for all, or ``(...)``. Bit 0 mirrors left and right, bit 1 mirrors
            top and bottom, and bit 2 then swaps rows with columns. So a square board has 0 to 7,
            and any other 0 to 3.
        mask, policy: ``(..., actions)``, of any dtype.
        action: ``(...)``.
        whole_turns: Whether the ids are those of ``actions="turn"``. A mask or policy shows that
            by its width; with an action alone the default is no.
        shape: For packed observations, the board's height and width. They stay packed. A mask
            must be unpacked first.

    Returns:
        A named tuple of new arrays: ``obs``, ``mask``, ``action`` and ``policy``.
    """
    planes = np.asarray(obs)
    if is_packed := shape is not None and planes.shape[-2:] != board_shape(shape):
        planes = unpack(planes, shape)
    elif planes.ndim < 3 or (shape is None and _looks_packed(planes)):
        raise ValueError(
            f"obs must be (..., planes, height, width), not {planes.shape}: "
            "if they are packed, pass shape=(height, width)"
        )
    *batch, depth, height, width = planes.shape
    cells = planes.reshape(int(np.prod(batch)), depth, height * width)
    squares = _core.symmetry_squares(width, height)
    chosen = _ids("symmetry", symmetry, batch, len(squares), f"on a {width}x{height} board")

    given = {"mask": mask, "policy": policy}
    rows = {name: np.asarray(row) for name, row in given.items() if row is not None}
    size = next((row.shape[-1] for row in rows.values() if row.ndim), None)
    if whole_turns is None:
        whole_turns = size is not None and size != height * width
    images = _turn_images(cells, chosen, width, height, size) if whole_turns else squares[chosen]

    moved: dict[str, Any] = {"mask": None, "action": None, "policy": None}
    for name, row in rows.items():
        if row.shape != (*batch, images.shape[1]):
            raise ValueError(f"{name} must be {(*batch, images.shape[1])}, not {row.shape}")
        flat = np.empty(images.shape, row.dtype)
        np.put_along_axis(flat, images, row.reshape(images.shape), axis=1)
        moved[name] = flat.reshape(row.shape)
    if action is not None:
        ids = _ids("action", action, batch, images.shape[1], f"with whole_turns={whole_turns}")
        moved["action"] = images[np.arange(len(ids)), ids].astype(np.int64).reshape(batch)

    turned = np.empty(cells.shape, cells.dtype)
    for index in np.unique(chosen):
        turned[chosen == index] = cells[chosen == index].take(np.argsort(squares[index]), axis=2)
    if is_packed:
        return Transformed(pack(turned).reshape(np.shape(obs)), **moved)
    return Transformed(turned.reshape(planes.shape), **moved)


def _looks_packed(obs: NDArray[Any]) -> bool:
    """Whether its rows are planes of bits, of which the first four cover a board exactly once."""
    if obs.dtype != np.uint8 or obs.shape[-2] not in (7, 10, 11, 14) or not obs.size:
        return False
    four = obs.reshape(-1, *obs.shape[-2:])[:64, :4]
    covered = four.sum(axis=1)
    whole = (covered[:, :-1] == 255).all() and covered.max() > 1
    return bool(whole and (covered == np.bitwise_or.reduce(four, axis=1)).all())


def _ids(name: str, ids: ArrayLike, batch: list[int], limit: int, where: str) -> NDArray[np.int64]:
    array = np.asarray(ids)
    if array.dtype.kind not in "iu":
        raise TypeError(f"{name} must be integers, not {array.dtype}")
    if array.shape not in ((), tuple(batch)):
        raise ValueError(f"{name} must be one number or {tuple(batch)}, not {array.shape}")
    if ((array < 0) | (array >= limit)).any():
        raise ValueError(f"{name} must be from 0 to {limit - 1} {where}")
    return np.broadcast_to(array, batch).astype(np.int64).ravel()


_turn_table = functools.lru_cache(maxsize=4)(_core.TurnImages)


def _turn_images(
    cells: NDArray[Any], chosen: NDArray[np.int64], width: int, height: int, size: int | None
) -> NDArray[Any]:
    """Each board's permutation of whole-turn ids."""
    table, own = _turn_table(width, height), cells[:, 0] != 0
    least = int(own.sum(axis=1).max(initial=1)) * table.block_size
    if size is not None and size not in range(
        least, width * height * table.block_size + 1, table.block_size
    ):
        raise ValueError(f"{size} is not a number of actions for these observations")
    return table.of(own, chosen.tolist(), size or least)
