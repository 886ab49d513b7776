"""From shards to training batches."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from .. import _core
from .._records.shards import Shard, shard_paths
from .._support import checks
from .._support.files import StrPath
from ._replay import Batch, add_samples

_PARTS = "train", "validation"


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
        batch_size: Samples in each batch but the last of each size. A batch has one size.
        seed: Decides the order and the symmetries.
        territory: As for `Env`.
        augment: Whether each sample gets a random symmetry.
        buffer_size: The samples among which each is drawn, at about 200 bytes each.
        shard: ``(index, count)``: take only that part of the games, for one of `count` workers.
        part: ``"train"`` or ``"validation"``. Each game is in one of them, whatever the seed.
        validation: About this fraction of the games is for validation.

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
    paths, stream = shard_paths(source), _core.Rng(checks.seed(seed), 1 + index)
    paths.sort(key=lambda _: stream.seed())
    share = checks.between("validation", validation, 0, 1)
    if part is not None:
        checks.choice("part", part, _PARTS)
        _check_parts(paths, share)

    def batches() -> Iterator[Batch]:
        buffer = _core.Replay(None, *options, stream.seed())
        for file in (Shard.read(path).part(index, count) for path in paths):
            kept = file.only(file.held_out(share) == (part != "train")) if part else file
            add_samples(buffer, [kept.samples()], file.path)
            while len(buffer) >= least and (batch := buffer.draw(rows, rows)):
                yield Batch(*batch)
        while batch := buffer.draw(rows, rows) or buffer.draw(rows, 1):
            yield Batch(*batch)

    return batches()


def count(source: StrPath | Iterable[StrPath]) -> tuple[int, int]:
    """The games in some shards, and the samples that `load` gives for them. No game is replayed."""
    games = rows = 0
    for shard in (Shard.read(path, "value") for path in shard_paths(source)):
        games, rows = games + len(shard.table), rows + shard.searched_actions()
    return games, rows


def _check_parts(paths: list[Path], share: float) -> None:
    missing = set(_PARTS)
    for path in paths:
        held_out = Shard.read(path, "start", "moves").held_out(share)
        if not (missing := missing - {_PARTS[int(one)] for one in held_out}):
            return
    raise ValueError(f"validation={share:g} leaves no game in the part {min(missing)!r}")
