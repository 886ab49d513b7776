"""Symmetries, for augmenting data."""

import functools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core
from ._packing import as_own, board_shape, library_of, pack, unpack

# How many an observation can have.
_PLANES = 7, 10, 11, 14, 23, 26


class Transformed(NamedTuple):
    """The images of what `transform` was given, with ``None`` for the rest."""

    obs: Any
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
        A named tuple of new arrays: ``obs``, ``mask``, ``action`` and ``policy``. A PyTorch tensor
        gives a tensor, on its own device.
    """
    planes = as_own(obs)
    if is_packed := shape is not None and planes.shape[-2:] != board_shape(shape):
        planes = unpack(planes, shape)
    elif planes.ndim < 3 or (shape is None and _looks_packed(planes)):
        raise ValueError(
            f"obs must be (..., planes, height, width), not {(*planes.shape,)}: "
            "if they are packed, pass shape=(height, width)"
        )
    *batch, depth, height, width = planes.shape
    cells = planes.reshape(int(np.prod(batch)), depth, height * width)
    squares = _core.symmetry_squares(width, height)
    chosen = _ids("symmetry", symmetry, batch, len(squares), f"on a {width}x{height} board")

    given = {"mask": mask, "policy": policy}
    rows = {name: as_own(row) for name, row in given.items() if row is not None}
    size = next((row.shape[-1] for row in rows.values() if row.ndim), None)
    if whole_turns is None:
        whole_turns = size is not None and size != height * width
    images = _turn_images(cells, chosen, width, height, size) if whole_turns else squares[chosen]

    moved: dict[str, Any] = {"mask": None, "action": None, "policy": None}
    sources = np.empty(images.shape if rows else (0, 0), np.int64)
    if rows:
        np.put_along_axis(sources, images, np.arange(images.shape[1]), axis=1)
    for name, row in rows.items():
        if row.shape != (*batch, images.shape[1]):
            raise ValueError(f"{name} must be {(*batch, images.shape[1])}, not {(*row.shape,)}")
        moved[name] = _taken(row.reshape(images.shape), sources).reshape(row.shape)
    if action is not None:
        ids = _ids("action", action, batch, images.shape[1], f"with whole_turns={whole_turns}")
        found = images[np.arange(len(ids)), ids].astype(np.int64).reshape(batch)
        moved["action"] = _beside(action, found)

    turned = library_of(cells).empty_like(cells)
    for index in np.unique(chosen):
        some, order = np.flatnonzero(chosen == index), np.argsort(squares[index])
        turned[_beside(cells, some)] = cells[_beside(cells, some)][..., _beside(cells, order)]
    if is_packed:
        return Transformed(pack(turned).reshape(as_own(obs).shape), **moved)
    return Transformed(turned.reshape(planes.shape), **moved)


def _on_host(array: Any) -> NDArray[Any]:
    return np.asarray(array if library_of(array) is np else array.detach().cpu())


def _beside(like: Any, ids: NDArray[Any]) -> Any:
    """Some ids as `like` is: an array, or a tensor on its device."""
    return ids if (torch := library_of(like)) is np else torch.as_tensor(ids, device=like.device)


def _taken(rows: Any, sources: NDArray[np.int64]) -> Any:
    if library_of(rows) is np:
        return np.take_along_axis(rows, sources, axis=1)
    return rows.gather(1, _beside(rows, sources))


def _looks_packed(obs: Any) -> bool:
    """Whether its rows are planes of bits, of which the first four cover a board exactly once."""
    if obs.dtype != library_of(obs).uint8 or obs.shape[-2] not in _PLANES or 0 in obs.shape:
        return False
    # A tensor on the device `meta` has no cells to look at.
    if getattr(obs, "is_meta", False):
        return False
    four = _on_host(obs.reshape(-1, *obs.shape[-2:])[:64, :4])
    covered = four.sum(axis=1)
    whole = (covered[:, :-1] == 255).all() and covered.max() > 1
    return bool(whole and (covered == np.bitwise_or.reduce(four, axis=1)).all())


def _ids(name: str, ids: ArrayLike, batch: list[int], limit: int, where: str) -> NDArray[np.int64]:
    array = _on_host(ids)
    if array.dtype.kind not in "iu":
        raise TypeError(f"{name} must be integers, not {array.dtype}")
    if array.shape not in ((), tuple(batch)):
        raise ValueError(f"{name} must be one number or {tuple(batch)}, not {array.shape}")
    if ((array < 0) | (array >= limit)).any():
        raise ValueError(f"{name} must be from 0 to {limit - 1} {where}")
    return np.broadcast_to(array, batch).astype(np.int64).ravel()


_turn_table = functools.lru_cache(maxsize=4)(_core.TurnImages)


def _turn_images(
    cells: Any, chosen: NDArray[np.int64], width: int, height: int, size: int | None
) -> NDArray[Any]:
    """Each board's permutation of whole-turn ids."""
    table, own = _turn_table(width, height), _on_host(cells[:, 0] != 0)
    least = int(own.sum(axis=1).max(initial=1)) * table.block_size
    if size is not None and size not in range(
        least, width * height * table.block_size + 1, table.block_size
    ):
        raise ValueError(f"{size} is not a number of actions for these observations")
    return table.of(own, chosen.tolist(), size or least)
