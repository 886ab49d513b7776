"""From whatever a `Book` is given to its games."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

from .._records import read
from .._support import checks, terminal
from .._support.files import StrPath
from .._values.game import Game
from ..selfplay._load import _shard_paths
from ..selfplay._shards import Shard

Source = Game | StrPath | IO[Any]


def games_in(given: Source | Iterable[Source]) -> Iterator[Game]:
    is_one = isinstance(given, (Game, str, os.PathLike)) or hasattr(given, "read")
    if not is_one and not isinstance(given, Iterable):
        raise checks.wrong_type("games", "a Game, a file, or a list of those", given)
    sources: Any = [given] if is_one else given
    for source in sources:
        if isinstance(source, Game):
            yield source
        elif isinstance(source, (str, os.PathLike)):
            is_selfplay = os.path.isdir(source) or Path(source).suffix == ".parquet"
            yield from _selfplay(source) if is_selfplay else read(source)
        elif hasattr(source, "read"):
            yield from read(source)
        else:
            raise checks.wrong_type("each of the games", "a Game or a file", source)


def _selfplay(source: StrPath) -> Iterator[Game]:
    paths = _shard_paths(source)
    for path in terminal.bar(paths, desc="reading", unit="shard", delay=2, leave=False):
        shard = Shard.read(path)
        columns = (shard.table[name].to_pylist() for name in ("moves", "winner"))
        try:
            for start, moves, winner in zip(shard.starts(), *columns, strict=True):
                yield Game(start, moves, winner=winner)
        except (TypeError, ValueError) as error:
            raise ValueError(f"cannot use a game of the shard {path}: {error}") from error
