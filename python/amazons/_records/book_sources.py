"""From whatever a `Book` is given to its games."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

from .._support import checks, terminal
from .._support.files import StrPath
from .._values.game import Game
from . import read
from .shards import Shard, shard_paths

Source = Game | StrPath | IO[Any]


def games_in(given: Source | Iterable[Source]) -> Iterator[Game]:
    is_one = isinstance(given, (Game, str, os.PathLike)) or hasattr(given, "read")
    if not is_one and not isinstance(given, Iterable):
        raise checks.wrong_type("games", "a Game, a file, or a list of those", given)
    sources: Any = [given] if is_one else given
    seen: set[Path] = set()

    def is_new(path: StrPath) -> bool:
        count = len(seen)
        seen.add(Path(path).resolve())
        return len(seen) > count

    for source in sources:
        if isinstance(source, Game):
            yield source
        elif isinstance(source, (str, os.PathLike)):
            if os.path.isdir(source) or Path(source).suffix == ".parquet":
                yield from _selfplay([*filter(is_new, shard_paths(source))])
            elif is_new(source):
                yield from read(source)
        elif hasattr(source, "read"):
            yield from read(source)
        else:
            raise checks.wrong_type("each of the games", "a Game or a file", source)


def _selfplay(paths: list[Path]) -> Iterator[Game]:
    for path in terminal.bar(paths, desc="reading", unit="shard", delay=2, leave=False):
        shard = Shard.read(path)
        columns = (shard.table[name].to_pylist() for name in ("moves", "winner"))
        try:
            for start, moves, winner in zip(shard.starts(), *columns, strict=True):
                yield Game(start, moves, winner=winner)
        except (TypeError, ValueError) as error:
            raise ValueError(f"cannot use a game of the shard {path}: {error}") from error
