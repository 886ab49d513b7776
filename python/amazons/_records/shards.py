"""The Parquet files that hold self-play games, one row a game."""

import dataclasses
import hashlib
import itertools
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._support import checks, parquet
from .._support.files import StrPath, visible
from .._support.formats import Format
from .._values.board import Board
from .._values.color import Color

FORMAT = Format("shard", 1)


def shard_paths(source: StrPath | Iterable[StrPath]) -> list[Path]:
    """The shards that some files and folders hold, each once."""
    paths: dict[Path, Path] = {}
    for given in [source] if isinstance(source, (str, os.PathLike)) else source:
        if not isinstance(given, (str, os.PathLike)):
            raise checks.wrong_type("source", "the paths of shards or of their folders", given)
        path = Path(given)
        if not (found := [path] if path.is_file() else visible(path, "**/*.parquet")):
            raise FileNotFoundError(f"there is no shard at {path}")
        paths |= {file.resolve(): file for file in found}
    return list(paths.values())


def _schema() -> Any:
    pa = parquet.arrow()
    return pa.schema(
        [
            ("game", pa.int64()),
            ("start", pa.string()),
            ("misere", pa.bool_()),
            ("moves", pa.list_(pa.string())),
            ("winner", pa.string()),
            ("policy", pa.list_(pa.list_(pa.float32()))),
            ("value", pa.list_(pa.float32())),
        ]
    )


def encode(games: _core.Episodes, first: int, settings: dict[str, Any]) -> bytes:
    """The file for some games that are numbered from `first`."""
    pa, moves, (policies, lengths, values) = parquet.arrow(), games.moves(), games.targets()

    def nested(lengths: Any, items: Any) -> Any:
        offsets = np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])
        return pa.ListArray.from_arrays(pa.array(offsets, pa.int32()), items)

    actions = [3 * len(game) for game in moves]
    columns = [
        range(first, first + len(moves)),
        games.starts(),
        [settings["misere"]] * len(moves),
        moves,
        [str(Color(winner)) for winner in games.winners()],
        nested(actions, nested(lengths, policies)),
        nested(actions, values),
    ]
    return parquet.encoded(pa.table(columns, schema=_schema()), FORMAT.stamped(settings=settings))


@dataclasses.dataclass(frozen=True)
class Shard:
    """A file that has been opened, and whose version is known to be readable."""

    path: Path
    settings: dict[str, Any]
    table: Any

    @staticmethod
    def read(path: Path, *columns: str) -> "Shard":
        """With all its columns, or only those that are named."""
        schema = parquet.arrow().schema([f for f in _schema() if f.name in columns or not columns])
        with parquet.opened(path, FORMAT) as (file, about):
            table = file.read(schema.names, use_threads=False).cast(schema)
            return Shard(path, about["settings"], table)

    def part(self, index: int, count: int) -> "Shard":
        """Every `count`th game."""
        return self if count == 1 else self.only(self.table["game"].to_numpy() % count == index)

    def only(self, chosen: NDArray[np.bool_]) -> "Shard":
        return dataclasses.replace(self, table=self.table.take(np.flatnonzero(chosen)))

    def held_out(self, share: float) -> NDArray[np.bool_]:
        """Whether each game is for validation. Its moves decide, so no copy of it is trained on."""
        games = zip(self.table["start"].to_pylist(), self.table["moves"].to_pylist(), strict=True)
        digests = (hashlib.sha256(repr(game).encode()).digest()[:4] for game in games)
        return np.array([int.from_bytes(one, "big") < share * 2**32 for one in digests], bool)

    def starts(self) -> Iterator[Board]:
        fens, variants = (self.table[name].to_pylist() for name in ("start", "misere"))
        return (Board(fen, misere=misere) for fen, misere in zip(fens, variants, strict=True))

    def searched_actions(self) -> int:
        return int(np.isfinite(self.table["value"].combine_chunks().values.to_numpy()).sum())

    def samples(self) -> _core.Samples:
        """One for each searched action. Every game is replayed and checked."""
        policy, value = (self.table[name].combine_chunks() for name in ("policy", "value"))
        ends = policy.offsets.to_pylist()
        arrays = policy.values.offsets, policy.values.values, value.values
        try:
            if value.offsets.to_pylist() != ends:
                raise ValueError("it does not have a value for each policy")
            winners = map(["white", "black"].index, self.table["winner"].to_pylist())
            starts = (start._history for start in self.starts())
            moves, actions = self.table["moves"].to_pylist(), itertools.pairwise(ends)
            games = list(zip(starts, moves, winners, actions, strict=True))
            return _core.Samples(games, *map(np.array, arrays))
        except (TypeError, ValueError) as error:
            raise ValueError(f"cannot use a game of the shard {self.path}: {error}") from error
