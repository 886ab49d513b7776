"""From shards to training batches."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._support import checks
from .._support.files import StrPath
from ._shards import Shard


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
    territory: bool = False,
    augment: bool = True,
    buffer_size: int = 200_000,
    shard: tuple[int, int] = (0, 1),
) -> Iterator[Batch]:
    """Go once through some shards, in shuffled batches. Only a buffer and a shard are in memory.

    Args:
        source: A shard, a folder with shards anywhere below it, or a list of those.
        batch_size: Rows in each batch but the last.
        seed: Decides the order and the symmetries.
        territory: Whether observations have the territory planes.
        augment: Whether each row gets a random symmetry.
        buffer_size: The rows among which each is drawn, at about 300 bytes a row.
        shard: ``(index, count)``: take only that part of the games, for one of `count` workers.

    Yields:
        Named tuples: ``obs`` ``(rows, planes, height, width)``; ``mask`` and ``policy``
        ``(rows, squares)``; ``value``, the game's result, and ``search_value`` ``(rows,)``; and
        ``ownership`` ``(rows, height, width)``, which is 1 where the side ended up with an amazon
        or nearer by queen moves, and -1 where the other side did.
    """
    rows = checks.integer("batch_size", batch_size)
    least = checks.integer("buffer_size", buffer_size) + rows
    options = checks.flag("territory", territory), checks.flag("augment", augment)
    if not isinstance(shard, (tuple, list)) or len(shard) != 2:
        raise checks.wrong_type("shard", "a pair, index and count", shard)
    count = checks.integer("shard's count", shard[1])
    index = checks.integer("shard's index", shard[0], 0, count - 1)
    paths, stream = _shard_paths(source), _core.Rng(checks.seed(seed), 1 + index)
    paths.sort(key=lambda _: stream.seed())

    def batches() -> Iterator[Batch]:
        replay = None
        for file in (Shard.read(path).part(index, count) for path in paths):
            if replay is None and (start := next(file.starts(), None)):
                replay = _core.Replay(start._history, *options, stream.seed())
            if replay is not None:
                file.pour(replay)
                while len(replay) >= least:
                    yield Batch(*replay.draw(rows))
        while replay:
            yield Batch(*replay.draw(rows))

    return batches()


def _shard_paths(source: StrPath | Iterable[StrPath]) -> list[Path]:
    paths = []
    for path in map(Path, [source] if isinstance(source, (str, os.PathLike)) else source):
        found = [path] if path.is_file() else sorted(path.rglob("*.parquet"))
        if not found:
            raise FileNotFoundError(f"there is no shard at {path}")
        paths += found
    return paths
