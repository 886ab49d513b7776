"""The Parquet files that hold self-play games, one row a game."""

import dataclasses
import hashlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._core import History, Move, Replay
from .._support import parquet
from .._values.board import Board
from .._values.color import Color

VERSION = 1

# A game's moves, its winner, and the policy and value of each action.
Played = tuple[list[Move], int | None, list[list[float]], list[float]]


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


def encode(
    starts: Sequence[History], first: int, played: Sequence[Played], settings: dict[str, Any]
) -> bytes:
    """The file for some games that are numbered from `first`."""
    pa = parquet.arrow()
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
    table = pa.table(columns, schema=_schema())
    return parquet.encoded(table, {"version": VERSION, "settings": settings})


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
        with parquet.opened(path, "shard", VERSION) as (file, about):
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

    def pour(self, replay_for: Callable[[Board], Replay]) -> None:
        """Add every game to the shuffle buffer for its start, checking each."""
        policy, value = (self.table[name].combine_chunks() for name in ("policy", "value"))
        ends, offsets = np.array(policy.offsets), np.array(policy.values.offsets)
        chances, values = np.array(policy.values.values), np.array(value.values)
        rows = self.starts(), self.table["moves"].to_pylist(), self.table["winner"].to_pylist()
        try:
            for row, (start, moves, winner) in enumerate(zip(*rows, strict=True)):
                first, last = ends[row], ends[row + 1]
                targets = offsets[first : last + 1], chances, values[first:last]
                side = ["white", "black"].index(winner)
                replay_for(start).add(start._history, moves, side, *targets)
        except (TypeError, ValueError) as error:
            raise ValueError(f"cannot use a game of the shard {self.path}: {error}") from error
