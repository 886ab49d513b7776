"""The files of a run's folder, and reading those of every version."""

import contextlib
import csv
import dataclasses
import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .._games import elo
from .._support.files import replacing
from .._support.formats import Format
from .._values.board import Board

FORMAT = Format("run folder", 4)
# The columns that hold text.
WORDS = "elo_search", "checkpoint"
# What a step is in the trainers that wrote versions 1 to 3.
_OLD_STEPS = {"ppo": "one action", "alphazero": "one searched action", "td": "one turn"}
# Before version 3, a rating was this many games against `greedy`, and half a win and half a loss.
_OLD_GAMES = 64

Row = dict[str, Any]


@dataclasses.dataclass(frozen=True)
class Settings:
    """What ``settings.json`` holds. `start` is ``None`` only in a file that does not say."""

    start: Board | None
    config: dict[str, Any]


@dataclasses.dataclass(frozen=True)
class Folder:
    path: Path

    def __truediv__(self, name: str) -> Path:
        return self.path / name

    def checkpoint(self, number: int) -> Path:
        return self.path / "checkpoints" / f"{number:05}.safetensors"

    def state(self, number: int) -> Path:
        return self.path / f"state-{number:05}.safetensors"

    def old_optimiser(self, number: int) -> Path:
        return self.path / f"optimiser-{number:05}.safetensors"

    def read_settings(self) -> Settings | None:
        """``None`` if the folder holds no run."""
        return read_settings(path) if (path := self / "settings.json").exists() else None

    def write_settings(self, start: Board, config: dict[str, Any], package: str) -> None:
        about = FORMAT.stamped(
            amazons=package, start=start.fen(), misere=start.misere, config=config
        )
        write(self / "settings.json", json.dumps(about, indent=2) + "\n")

    def read_rows(self) -> list[Row]:
        """The curve, with one row for each number of steps."""
        names = "progress.jsonl", "progress.json", "curve.csv"
        if not (path := next(filter(Path.exists, (self / name for name in names)), None)):
            return []
        rows: dict[int, Row] = {}
        for number, entry in enumerate(_entries(path), 1):
            row = _typed(entry, f"{path} is damaged: row {number}")
            # Up to version 2, a checkpoint had the number of its row.
            if path.name != "progress.jsonl" and "checkpoint" not in entry:
                row["checkpoint"] = self.checkpoint(number).relative_to(self.path).as_posix()
            rows.setdefault(row["steps"], {}).update(row)
        for row in rows.values():
            if path.name != "progress.jsonl":
                _add_old_interval(row)
            if "checkpoint" in row and not _is_checkpoint(self, row["checkpoint"]):
                del row["checkpoint"]
        return list(rows.values())


def _is_checkpoint(folder: Folder, name: str) -> bool:
    """Whether it is one of the folder's own, and has not been pruned."""
    number = Path(name).stem
    return (
        number.isdigit()
        and folder / name == folder.checkpoint(int(number))
        and (folder / name).exists()
    )


def read_settings(path: Path) -> Settings:
    about = _parsed(path, path.read_bytes())
    version = FORMAT.check(about, path)
    try:
        start = Board(about["start"], misere=about.get("misere")) if "start" in about else None
        return Settings(start, dict(about["config"]) if version >= 4 else _old_config(about))
    except (KeyError, TypeError, ValueError) as error:
        raise ValueError(f"{path} is damaged: {error}") from None


def _old_config(about: dict[str, Any]) -> dict[str, Any]:
    # Version 1 names no algorithm, because only AlphaZero wrote it.
    config = {"algorithm": "alphazero"} | about
    del config["version"]
    if "start" in config:
        config["setup"] = [config.pop("start"), *config.pop("others", ())]
    return config | {"step": _OLD_STEPS.get(config["algorithm"])}


def _parsed(path: Path, content: bytes) -> Any:
    try:
        return json.loads(content)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is damaged: {error}") from None


def _entries(path: Path) -> Iterator[Any]:
    """A last line that a kill has cut short does not count."""
    if path.suffix == ".csv":
        lines = path.read_text("utf-8-sig", errors="replace").splitlines(keepends=True)
        rows = (row for row in csv.DictReader(lines) if None not in row.values())
        yield from (
            {str(name).removeprefix("'"): cell for name, cell in row.items()} for row in rows
        )
    elif path.suffix == ".json":
        yield from found if isinstance(found := _parsed(path, path.read_bytes()), list) else [found]
    else:
        *whole, last = path.read_bytes().split(b"\n")
        yield from (_parsed(path, line) for line in whole if line.strip())
        with contextlib.suppress(ValueError):
            yield _parsed(path, last)


def _typed(entry: Any, place: str) -> Row:
    """With numbers for the text that stands for them, and without blanks."""
    if not isinstance(entry, dict) or entry.get("steps", "") == "":
        raise ValueError(f"{place} has no column 'steps'")
    row: Row = {}
    for name, cell in entry.items():
        try:
            if cell != "":
                row[name] = str(cell) if name in WORDS else _number(cell)
            row["steps"] = int(row.get("steps", 0))
        except (OverflowError, TypeError, ValueError):
            raise ValueError(f"{place}, column {name!r}, has {cell!r:.40}, not a number") from None
    return row


def _number(cell: Any) -> float:
    with contextlib.suppress(ValueError):
        return int(str(cell))
    return float(cell)


def _add_old_interval(row: Row) -> None:
    if "elo" in row and "elo_low" not in row:
        wins = round((_OLD_GAMES + 1) * elo.score(row["elo"]) - 0.5)
        interval = elo.interval(min(max(wins / _OLD_GAMES, 0), 1), _OLD_GAMES)
        row["elo_low"], row["elo_high"] = (round(e) if math.isfinite(e) else e for e in interval)


def write(path: Path, content: str | bytes) -> None:
    with replacing(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)
