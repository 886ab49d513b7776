"""The folder of a run, kept so that a kill at any moment can be resumed.

Every file is replaced in one step. Data, checkpoints and the optimiser's state are numbered by
their row of the curve, and count only once ``progress.json`` has that row. ``curve.csv`` is a copy
of it, which people may edit or delete.
"""

import contextlib
import csv
import io
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from .._pictures.curve import curve
from .._support import checks
from .._support.files import StrPath, own_folder, replacing

VERSION = 2
_SETTINGS, _PROGRESS = "settings.json", "progress.json"

Row = dict[str, Any]


def _read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is damaged: {error}") from None


def _write(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode())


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


class Folder:
    """`settings` and `rows` are those of the run that is resumed, if one is."""

    def __init__(self, path: StrPath, algorithm: str, resume: bool) -> None:
        self.path, self._algorithm = Path(path), algorithm
        self.model, self.curve = self.path / "model.safetensors", self.path / "curve.csv"
        self.picture = self.curve.with_suffix(".svg")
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

    @staticmethod
    def of(out: StrPath | None, algorithm: str, resume: bool) -> "Folder | None":
        if checks.flag("resume", resume) and out is None:
            raise ValueError("resume=True needs out=, the folder of the run")
        return None if out is None else Folder(out, algorithm, resume)

    def _read_rows(self) -> list[Row]:
        rows: list[Row] = []
        if (path := self.path / _PROGRESS).exists():
            rows = _read_json(path)
        elif (path := self.curve).exists():
            # Version 1 has only the curve. A last line that is cut short does not count.
            lines = path.read_text("utf-8-sig", errors="replace").splitlines()
            rows = [row for row in csv.DictReader(lines) if None not in row.values()]
        try:
            for row in rows:
                _ = int(row["steps"]), float(row["seconds"]), float(row["elo"] or 0)
        except (KeyError, TypeError, ValueError) as error:
            raise ValueError(f"{path} is damaged: a row has no usable {error}") from None
        # A kill can leave one checkpoint beyond the last row.
        if self.checkpoint(len(rows) + 2).exists():
            raise ValueError(
                f"{path} is missing or cut short, and going on would overwrite checkpoints: "
                f"restore it, or start a new run from {self.model}"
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

    def data(self, row: int) -> Path:
        return self.path / "data" / f"{row:05}"

    def checkpoint(self, row: int) -> Path:
        return self.path / "checkpoints" / f"{row:05}.safetensors"

    def optimiser(self, row: int) -> Path:
        return self.path / f"optimiser-{row:05}.safetensors"

    def commit(
        self, row: Row, save_model: Callable[[Path], None], save_optimiser: Callable[[Path], None]
    ) -> None:
        number = len(self.rows) + 1
        self.checkpoint(number).parent.mkdir(exist_ok=True)
        save_model(self.checkpoint(number))
        save_optimiser(self.optimiser(number))
        save_model(self.model)
        _write(self.path / _PROGRESS, json.dumps([*self.rows, row]))
        self.rows.append(row)
        for old in set(self.path.glob("optimiser-*.safetensors")) - {self.optimiser(number)}:
            old.unlink()
        self._write_curve()

    def _write_curve(self) -> None:
        columns = dict.fromkeys(name for row in reversed(self.rows) for name in row)
        writer = csv.DictWriter(text := io.StringIO(), list(columns))
        writer.writeheader()
        writer.writerows(self.rows)
        _write_copy(self.curve, text.getvalue())
        if rated := [row for row in self.rows if row["elo"] != ""]:
            points = [(float(row["seconds"]), float(row["elo"])) for row in rated]
            search = rated[-1].get("elo_search")
            title = "Elo against greedy" + f", with {search}" * bool(search)
            _write_copy(self.picture, curve(points, title))
