"""The folder of a run, kept so that a kill at any moment can be resumed.

Every file is replaced in one step. Data and checkpoints are numbered by their row of the curve, and
count only once that row is written, which comes last.
"""

import csv
import io
import json
from pathlib import Path
from typing import Any, Protocol

from .._pictures.curve import curve
from .._support.files import StrPath, replacing

VERSION = 2
_SETTINGS = "settings.json"


class Model(Protocol):
    def save(self, path: StrPath) -> None: ...


def read_settings(folder: Path) -> dict[str, Any]:
    """Those of the run in a folder, with its algorithm. There are none if it holds no run."""
    if not (path := folder / _SETTINGS).exists():
        return {}
    settings = json.loads(path.read_text())
    if settings.pop("version") > VERSION:
        raise ValueError(f"a later release wrote the run in {folder}: upgrade amazons")
    # Version 1 names no algorithm, because only AlphaZero wrote it.
    return {"algorithm": "alphazero", **settings}


class Folder:
    def __init__(self, path: StrPath, algorithm: str, columns: list[str]) -> None:
        self.path, self._algorithm, self._columns = Path(path), algorithm, columns
        self.model, self.curve = self.path / "model.safetensors", self.path / "curve.csv"
        self.picture = self.curve.with_suffix(".svg")
        self.rows: list[dict[str, Any]] = []
        self._reopened = False

    def reopen(self) -> dict[str, Any]:
        """Read the curve so far, and return the settings."""
        settings = read_settings(self.path)
        if settings.pop("algorithm", None) != self._algorithm:
            raise FileNotFoundError(f"there is no {self._algorithm} run to resume in {self.path}")
        if self.curve.exists():
            self.rows = list(csv.DictReader(self.curve.read_text().splitlines()))
        for draft in self.path.rglob(".*.part"):
            draft.unlink()
        self._reopened = True
        return settings

    def begin(self, settings: dict[str, Any]) -> None:
        self.path.mkdir(parents=True, exist_ok=True)
        if not self._reopened and any(file.suffix != ".part" for file in self.path.iterdir()):
            raise FileExistsError(f"{self.path} is not empty: choose another folder for a new run")
        about = {"version": VERSION, "algorithm": self._algorithm, **settings}
        with replacing(self.path / _SETTINGS) as file:
            file.write(json.dumps(about, indent=2).encode())

    def data(self, row: int) -> Path:
        return self.path / "data" / f"{row:05}"

    def checkpoint(self, row: int) -> Path:
        return self.path / "checkpoints" / f"{row:05}.safetensors"

    def commit(self, model: Model, row: dict[str, Any]) -> None:
        self.checkpoint(0).parent.mkdir(exist_ok=True)
        model.save(self.checkpoint(len(self.rows) + 1))
        model.save(self.model)
        writer = csv.DictWriter(text := io.StringIO(), self._columns)
        writer.writeheader()
        writer.writerows([*self.rows, row])
        with replacing(self.curve) as file:
            file.write(text.getvalue().encode())
        self.rows.append(row)
        if row["elo"] != "":
            rated = [(float(r["seconds"]), float(r["elo"])) for r in self.rows if r["elo"] != ""]
            with replacing(self.picture) as file:
                file.write(curve(rated, "Elo against greedy").encode())
