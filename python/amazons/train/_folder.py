"""The folder of an AlphaZero run, kept so that a kill at any moment can be resumed.

Every file is replaced in one step. A generation counts once its row is in the curve, and that is
written after its shards and its checkpoint.
"""

import csv
import io
import json
from pathlib import Path
from typing import Any

from .._nn.network import Network
from .._support.files import StrPath, replacing

VERSION = 1
COLUMNS = [
    "generation",
    "games",
    "steps",
    "seconds",
    "policy_loss",
    "value_loss",
    "ownership_loss",
    "elo",
]


class Folder:
    def __init__(self, path: StrPath) -> None:
        self.path = Path(path)
        self.rows: list[dict[str, Any]] = []

    def create(self, settings: dict[str, Any]) -> None:
        self.path.mkdir(parents=True, exist_ok=True)
        if any(file.suffix != ".part" for file in self.path.iterdir()):
            raise FileExistsError(f"{self.path} is not empty: choose another folder, or resume it")
        self.write_settings(settings)

    def write_settings(self, settings: dict[str, Any]) -> None:
        with replacing(self.path / "settings.json") as file:
            file.write(json.dumps({"version": VERSION, **settings}, indent=2).encode())

    def reopen(self) -> dict[str, Any]:
        """Read the curve so far, and return the settings."""
        if not (self.path / "settings.json").exists():
            raise FileNotFoundError(f"there is no AlphaZero run to resume in {self.path}")
        settings: dict[str, Any] = json.loads((self.path / "settings.json").read_text())
        if settings.pop("version") > VERSION:
            raise ValueError(f"a later release wrote the run in {self.path}: upgrade amazons")
        if (self.path / "curve.csv").exists():
            with (self.path / "curve.csv").open(newline="") as file:
                self.rows = list(csv.DictReader(file))
        for draft in self.path.rglob(".*.part"):
            draft.unlink()
        return settings

    def total(self, column: str) -> float:
        """A running total as of the last generation."""
        return float(self.rows[-1][column]) if self.rows else 0.0

    def data(self, generation: int) -> Path:
        return self.path / "data" / f"{generation:05}"

    def checkpoint(self, generation: int) -> Path:
        return self.path / "checkpoints" / f"{generation:05}.safetensors"

    def commit(self, network: Network, row: dict[str, Any]) -> None:
        self.checkpoint(0).parent.mkdir(exist_ok=True)
        network.save(self.checkpoint(row["generation"]))
        network.save(self.path / "model.safetensors")
        text = io.StringIO()
        writer = csv.DictWriter(text, COLUMNS)
        writer.writeheader()
        writer.writerows([*self.rows, row])
        with replacing(self.path / "curve.csv") as file:
            file.write(text.getvalue().encode())
        self.rows.append(row)
