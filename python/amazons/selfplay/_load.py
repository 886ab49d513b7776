"""From shards to training batches."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._support import checks
from .._support.files import StrPath, visible
from .._values.board import Board
from ._shards import Shard

_PARTS = "train", "validation"


class Batch(NamedTuple):
    """One row for each searched action. Values and ownership are for the side that acts."""

    obs: NDArray[np.uint8]
    mask: NDArray[np.int8]
    policy: NDArray[np.float32]
    value: NDArray[np.float32]
    search_value: NDArray[np.float32]
    ownership: NDArray[np.float32]


def load(
    source: StrPath | Iterable[StrPath],
    *,
    batch_size: int = 256,
    seed: int | None = None,
    territory: checks.Territory = False,
    augment: bool = True,
    buffer_size: int = 200_000,
    shard: tuple[int, int] = (0, 1),
    part: str | None = None,
    validation: float = 0.05,
) -> Iterator[Batch]:
    """Go once through some shards, in shuffled batches. Only a buffer and a shard are in memory.

    Args:
        source: A shard, a folder with shards anywhere below it, or a list of those. They may
            mix sizes of board, but not variants.
        batch_size: Rows in each batch but the last of each size. A batch has one size.
        seed: Decides the order and the symmetries.
        territory: As for `Env`.
        augment: Whether each row gets a random symmetry.
        buffer_size: The rows among which each is drawn, at about 300 bytes a row.
        shard: ``(index, count)``: take only that part of the games, for one of `count` workers.
        part: ``"train"`` or ``"validation"``. Each game is in one of them, whatever the seed.
        validation: About this share of the games is for validation.

    Yields:
        Named tuples: ``obs`` ``(rows, planes, height, width)``; ``mask`` and ``policy``
        ``(rows, squares)``; ``value``, the game's result, and ``search_value`` ``(rows,)``; and
        ``ownership`` ``(rows, height, width)``, which is 1 where the side ended up with an amazon
        or nearer by queen moves, and -1 where the other side did.
    """
    rows = checks.integer("batch_size", batch_size)
    least = checks.integer("buffer_size", buffer_size) + rows
    options = checks.territory(territory), checks.flag("augment", augment)
    if not isinstance(shard, (tuple, list)) or len(shard) != 2:
        raise checks.wrong_type("shard", "a pair, index and count", shard)
    count = checks.integer("shard's count", shard[1])
    index = checks.integer("shard's index", shard[0], 0, count - 1)
    paths, stream = _shard_paths(source), _core.Rng(checks.seed(seed), 1 + index)
    paths.sort(key=lambda _: stream.seed())
    share = checks.between("validation", validation, 0, 1)
    if part is not None:
        checks.choice("part", part, _PARTS)
        _check_parts(paths, share)

    def batches() -> Iterator[Batch]:
        buffer = _Buffer(*options, stream)
        for file in (Shard.read(path).part(index, count) for path in paths):
            (file.only(file.held_out(share) == (part != "train")) if part else file).pour(buffer.of)
            while len(buffer) >= least and (batch := buffer.draw(rows, rows)):
                yield batch
        while batch := buffer.draw(rows, rows) or buffer.draw(rows, 1):
            yield batch

    return batches()


def count(source: StrPath | Iterable[StrPath]) -> tuple[int, int]:
    """The games in some shards, and the rows that `load` gives for them. No game is replayed."""
    games = rows = 0
    for shard in (Shard.read(path, "value") for path in _shard_paths(source)):
        games, rows = games + len(shard.table), rows + shard.searched_actions()
    return games, rows


class _Buffer:
    """A shuffle buffer for each size of board."""

    def __init__(self, territory: checks.Territory, augment: bool, stream: _core.Rng) -> None:
        self._options, self._stream = (territory, augment), stream
        self._replays: dict[tuple[int, int], _core.Replay] = {}
        self._variant: tuple[bool, bool] | None = None

    def __len__(self) -> int:
        return sum(map(len, self._replays.values()))

    def of(self, start: Board) -> _core.Replay:
        self._variant = self._variant or (start.misere, start.teams)
        if self._variant != (start.misere, start.teams):
            raise ValueError("its variant is not that of the other games")
        if (size := (start.width, start.height)) not in self._replays:
            self._replays[size] = _core.Replay(start._history, *self._options, self._stream.seed())
        return self._replays[size]

    def draw(self, rows: int, least: int) -> Batch | None:
        """From a size that has at `least` so many rows, with a chance in proportion to its rows."""
        if not (ready := [replay for replay in self._replays.values() if len(replay) >= least]):
            return None
        return Batch(*ready[self._stream.weighted([*map(len, ready)])].draw(rows))


def _check_parts(paths: list[Path], share: float) -> None:
    missing = set(_PARTS)
    for path in paths:
        held_out = Shard.read(path, "start", "moves").held_out(share)
        if not (missing := missing - {_PARTS[int(one)] for one in held_out}):
            return
    raise ValueError(f"validation={share:g} leaves no game in the part {min(missing)!r}")


def _shard_paths(source: StrPath | Iterable[StrPath]) -> list[Path]:
    """Each file once, however often it is named."""
    paths: dict[Path, Path] = {}
    for path in map(Path, [source] if isinstance(source, (str, os.PathLike)) else source):
        if not (found := [path] if path.is_file() else visible(path, "**/*.parquet")):
            raise FileNotFoundError(f"there is no shard at {path}")
        paths |= {file.resolve(): file for file in found}
    return list(paths.values())
