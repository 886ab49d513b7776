"""The Parquet files that hold self-play games, one row a game."""

import dataclasses
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from .._core import History, Move, Replay
from .._support.extras import needs
from .._values.board import Board
from .._values.color import Color

VERSION = 1
_KEY = b"amazons"

# A game's moves, its winner, and the policy and value of each action.
Played = tuple[list[Move], int | None, list[list[float]], list[float]]


def _arrow() -> Any:
    with needs("selfplay"):
        import pyarrow.parquet
    return pyarrow


def _schema() -> Any:
    pa = _arrow()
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


def require() -> None:
    """Fail now, and not after the first games, if the extra is missing."""
    _arrow()


def encode(
    starts: Sequence[History], first: int, played: Sequence[Played], settings: dict[str, Any]
) -> bytes:
    """The file for some games that are numbered from `first`."""
    pa = _arrow()
    moves, winners, policies, values = zip(*played, strict=True)
    columns = [
        range(first, first + len(played)),
        [start.fen() for start in starts],
        [start.misere for start in starts],
        [list(map(str, game)) for game in moves],
        [str(Color(winner)) for winner in winners],
        policies,
        values,
    ]
    about = json.dumps({"version": VERSION, "settings": settings})
    table = pa.table(columns, schema=_schema().with_metadata({_KEY: about}))
    sink = pa.BufferOutputStream()
    pa.parquet.write_table(table, sink, compression="zstd", write_page_checksum=True)
    return bytes(sink.getvalue())


@dataclasses.dataclass(frozen=True)
class Shard:
    """A file that has been opened, and whose version is known to be readable."""

    path: Path
    settings: dict[str, Any]
    table: Any

    @staticmethod
    def read(path: Path) -> "Shard":
        pa = _arrow()
        try:
            with pa.parquet.ParquetFile(path, page_checksum_verification=True) as file:
                about = json.loads((file.schema_arrow.metadata or {})[_KEY])
                if about["version"] > VERSION:
                    raise ValueError(f"it has version {about['version']}, so upgrade amazons")
                table = file.read(use_threads=False).cast(_schema())
            return Shard(path, about["settings"], table)
        except (pa.ArrowException, OSError, KeyError, TypeError, ValueError) as error:
            why = "it is not from amazons" if isinstance(error, KeyError) else error
            raise ValueError(f"cannot read the shard {path}: {why}") from error

    def part(self, index: int, count: int) -> "Shard":
        """Every `count`th game."""
        if count == 1:
            return self
        rows = np.flatnonzero(self.table["game"].to_numpy() % count == index)
        return dataclasses.replace(self, table=self.table.take(rows))

    def starts(self) -> Iterator[Board]:
        fens, variants = (self.table[name].to_pylist() for name in ("start", "misere"))
        return (Board(fen, misere=misere) for fen, misere in zip(fens, variants, strict=True))

    def searched_actions(self) -> int:
        return int(np.isfinite(self.table["value"].combine_chunks().values.to_numpy()).sum())

    def pour(self, replay: Replay) -> None:
        """Add every game to a shuffle buffer, checking each."""
        policy, value = (self.table[name].combine_chunks() for name in ("policy", "value"))
        ends, offsets = np.array(policy.offsets), np.array(policy.values.offsets)
        chances, values = np.array(policy.values.values), np.array(value.values)
        rows = self.starts(), self.table["moves"].to_pylist(), self.table["winner"].to_pylist()
        try:
            for row, (start, moves, winner) in enumerate(zip(*rows, strict=True)):
                first, last = ends[row], ends[row + 1]
                targets = offsets[first : last + 1], chances, values[first:last]
                replay.add(start._history, moves, ["white", "black"].index(winner), *targets)
        except (TypeError, ValueError) as error:
            raise ValueError(f"cannot use a game of the shard {self.path}: {error}") from error
