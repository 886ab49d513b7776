"""The folder of a run, kept so that a kill at any moment can be resumed.

Every file is replaced in one step. Checkpoints and the optimiser's state are numbered by their row
of the curve, and count only once ``progress.json`` has that row. ``curve.csv`` is a copy of it,
which people may edit or delete.
"""

import contextlib
import csv
import io
import json
import math
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from .._games import elo
from .._pictures.curve import Point, curves
from .._support.files import StrPath, own_folder, replacing

VERSION = 3
_SETTINGS, _PROGRESS = "settings.json", "progress.json"

# Before version 3, a rating was this many games against `greedy`, and half a win and half a loss.
_OLD_GAMES = 64

Row = dict[str, Any]


def _read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is damaged: {error}") from None


def _write(path: Path, content: str | bytes) -> None:
    with replacing(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)


def _write_copy(path: Path, text: str) -> None:
    # On Windows, a file that is open in a spreadsheet or a viewer cannot be replaced.
    with contextlib.suppress(PermissionError):
        _write(path, text)


def read_settings(folder: Path) -> dict[str, Any]:
    """Those of the run in a folder, with its algorithm. There are none if it holds no run."""
    if not (path := folder / _SETTINGS).exists():
        return {}
    settings = _read_json(path)
    if not isinstance(settings, dict) or type(version := settings.pop("version", None)) is not int:
        raise ValueError(f"{path} is damaged: it has no version")
    if version > VERSION:
        raise ValueError(f"a later release wrote the run in {folder}: upgrade amazons")
    # Version 1 names no algorithm, because only AlphaZero wrote it.
    return {"algorithm": "alphazero", **settings}


def read_rows(folder: Path) -> list[Row]:
    """The rows of a run's curve. There are none if the folder holds no run."""
    rows: list[Row] = []
    if (path := folder / _PROGRESS).exists():
        rows = _read_json(path)
    elif (path := folder / "curve.csv").exists():
        # Version 1 has only the curve. A last line that is cut short does not count.
        lines = path.read_text("utf-8-sig", errors="replace").splitlines()
        rows = [row for row in csv.DictReader(lines) if None not in row.values()]
    try:
        _ = (
            [(int(row["steps"]), float(row["seconds"])) for row in rows],
            rated_points(rows, "steps"),
        )
    except (KeyError, OverflowError, TypeError, ValueError) as error:
        raise ValueError(f"{path} is damaged: a row has no usable {error}") from None
    return rows


def rated_points(rows: list[Row], across: str) -> list[Point]:
    """The ratings, against the column `across`."""
    points = []
    for row in (row for row in rows if row.get("elo", "") != ""):
        rating = float(row["elo"])
        if row.get("elo_low", "") != "":
            interval = float(row["elo_low"]), float(row["elo_high"])
        else:
            wins = round((_OLD_GAMES + 1) * elo.score(rating) - 0.5)
            score = min(max(wins / _OLD_GAMES, 0), 1)
            rating = rating if 0 < score < 1 else elo.elo(score)
            interval = elo.interval(score, _OLD_GAMES)
        points.append(Point(float(row[across]), rating, *interval))
    return points


class Folder:
    """`settings` and `rows` are those of the run that is resumed, if one is."""

    def __init__(self, path: StrPath, algorithm: str, resume: bool) -> None:
        self.path, self._algorithm = Path(path), algorithm
        self.model, self.curve = self.path / "model.safetensors", self.path / "curve.csv"
        self.picture, self.export = self.curve.with_suffix(".svg"), self.path / "model.onnx"
        self.settings: dict[str, Any] | None = None
        self.rows: list[Row] = []
        if resume:
            self.settings = read_settings(self.path)
            if not self.settings and self.model.exists():
                # Release 0.1.0's PPO wrote none.
                raise FileNotFoundError(
                    f"{self.path} has no settings to resume from: start a new run from {self.model}"
                )
            if self.settings.pop("algorithm", None) != algorithm:
                raise FileNotFoundError(f"there is no {algorithm} run to resume in {self.path}")
            self.rows = self._read_rows()

    def _read_rows(self) -> list[Row]:
        rows = read_rows(self.path)
        # A kill can leave one checkpoint beyond the last row.
        if self.checkpoint(len(rows) + 2).exists():
            raise ValueError(
                f"{self.path / _PROGRESS} is missing or cut short, and going on would overwrite "
                f"checkpoints: restore it, or start a new run from {self.model}"
            )
        return rows

    @contextlib.contextmanager
    def owned(self, settings: dict[str, Any]) -> Iterator[None]:
        resumed = self.settings is not None
        with own_folder(self.path, None if resumed else "choose another folder for a new run"):
            if resumed and self._read_rows() != self.rows:
                raise FileExistsError(f"another job has just written to {self.path}")
            about = {"version": VERSION, "algorithm": self._algorithm, **settings}
            _write(self.path / _SETTINGS, json.dumps(about, indent=2))
            if self.rows:
                self._write_curve()
            yield

    def data(self, generation: int, setup: int = 0) -> Path:
        return self.path / "data" / (f"{generation:05}" + f"-{setup}" * bool(setup))

    def checkpoint(self, row: int) -> Path:
        return self.path / "checkpoints" / f"{row:05}.safetensors"

    def optimiser(self, row: int) -> Path:
        return self.path / f"optimiser-{row:05}.safetensors"

    def commit(self, row: Row, model: bytes, save_optimiser: Callable[[Path], None]) -> Row:
        """Returns the row with its checkpoint's path."""
        number = len(self.rows) + 1
        checkpoint = self.checkpoint(number)
        checkpoint.parent.mkdir(exist_ok=True)
        _write(checkpoint, model)
        save_optimiser(self.optimiser(number))
        self.export.unlink(missing_ok=True)
        _write(self.model, model)
        row = row | {"checkpoint": checkpoint.relative_to(self.path).as_posix()}
        # JSON has no infinity.
        plain = [
            {name: str(v) if v in (math.inf, -math.inf) else v for name, v in one.items()}
            for one in [*self.rows, row]
        ]
        _write(self.path / _PROGRESS, json.dumps(plain))
        self.rows.append(row)
        for old in set(self.path.glob("optimiser-*.safetensors")) - {self.optimiser(number)}:
            old.unlink()
        self._write_curve()
        return row

    def _write_curve(self) -> None:
        columns = dict.fromkeys(name for row in reversed(self.rows) for name in row)
        writer = csv.DictWriter(text := io.StringIO(), list(columns))
        writer.writeheader()
        writer.writerows(self.rows)
        _write_copy(self.curve, text.getvalue())
        if points := rated_points(self.rows, "seconds"):
            search = next((s for row in reversed(self.rows) if (s := row.get("elo_search"))), "")
            title = "Elo, with greedy at 0" + f" ({search})" * bool(search)
            _write_copy(self.picture, curves({"": points}, title, "Seconds"))
