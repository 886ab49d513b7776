"""The learning curves of several runs, as means across seeds. It needs no PyTorch."""

import dataclasses
import math
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._games import elo
from .._pictures import html
from .._pictures.curve import Point, curves
from .._pictures.svg import Svg
from .._support import checks, terminal
from .._support.files import StrPath
from .._support.pickles import Result
from .._values.board import Board
from ._folder import rated_points, read_rows, read_settings

# Runs that a clock ended differ by about this share in their steps, and count as ending together.
_SAME_END = 0.1


@dataclasses.dataclass(frozen=True, repr=False)
class Comparison(Result):
    """The mean Elo of each label's runs, as they learn.

    Attributes:
        rows: A dict for each ``label`` and number of ``steps``: the ``runs`` that got so far,
            their mean ``elo``, and the ``low`` and ``high`` ends of its 95% interval across them.
            With one run those ends are NaN. If a rating is only a bound, the mean is infinite.
        notes: What to know when reading them.
    """

    rows: list[dict[str, Any]]
    notes: list[str]

    def svg(self) -> str:
        """The curves with their intervals as bands, as SVG text."""
        series: dict[str, list[Point]] = {}
        for row in self.rows:
            point = Point(*(row[key] for key in ("steps", "elo", "low", "high")))
            series.setdefault(row["label"], []).append(point)
        return Svg(curves(series, "Mean Elo across runs, with greedy at 0", "Steps"))

    def _table(self, rows: Iterable[dict[str, Any]]) -> list[tuple[str, ...]]:
        return [
            (
                r["label"],
                f"{r['steps']:,}",
                str(r["runs"]),
                elo.in_words(r["elo"], r["low"], r["high"]),
            )
            for r in rows
        ]

    def __repr__(self) -> str:
        table = [("Label", "Steps", "Runs", "Elo (95% interval)"), *self._table(self.rows)]
        return terminal.lines(*terminal.table(table, "<>><"), *self.notes)

    def _repr_html_(self) -> str:
        last = self._table({row["label"]: row for row in self.rows}.values())
        table = html.table(last, ["Label", "Steps", "Runs", "Elo (95% interval)"])
        return html.beside(self.svg(), "Elo against steps", table, *map(html.note, self.notes))


def compare(runs: Mapping[str, StrPath | Iterable[StrPath]]) -> Comparison:
    """Compare settings by the mean Elo of their runs, with its interval across seeds.

    The result has ``rows`` and ``svg()``. A run is interpolated between the steps at which it was
    rated, and counts as far as its last rating.

    Args:
        runs: For each label, the folders of its runs. All must be of one game.
    """
    if not isinstance(runs, Mapping):
        raise checks.wrong_type("runs", "a dict from each label to its run folders", runs)
    if not runs:
        raise ValueError("runs has no label")
    rows, notes, games = list[dict[str, Any]](), list[str](), dict[str, Path]()
    for label, given in runs.items():
        if not isinstance(given, (Iterable, os.PathLike)):
            raise checks.wrong_type(f"the runs of {label!r}", "a list of folders", given)
        folders = [*map(Path, [given] if isinstance(given, (str, os.PathLike)) else given)]
        if not folders:
            raise ValueError(f"the label {label!r} has no run")
        if len({folder.resolve() for folder in folders}) < len(folders):
            raise ValueError(f"the label {label!r} names a run twice")
        found = [_read(folder, games) for folder in folders]
        rows += [_row(str(label), steps, found) for steps in _steps(found)]
        if len(found) == 1:
            notes.append(f"{label} has one run, so it has no interval across seeds.")
    if len(games) > 1:
        (a, one), (b, other), *_ = games.items()
        raise ValueError(f"the runs are of different games: {one} is of {a}, and {other} of {b}")
    if any(not math.isfinite(row["elo"]) for row in rows):
        notes.append("A rating in which a run won every game, or none, is only a bound.")
    return Comparison(rows, notes)


def _read(folder: Path, games: dict[str, Path]) -> NDArray[np.float64]:
    """A run's ratings, in rows of steps, Elo, low and high. Its game is added to `games`."""
    settings, rows = read_settings(folder), read_rows(folder)
    if not (settings or rows):
        raise FileNotFoundError(f"there is no run in {folder}")
    if not (points := rated_points(rows, "steps")):
        raise ValueError(f"the run in {folder} has no ratings")
    if "start" in settings:
        games.setdefault(repr(Board(settings["start"], misere=settings.get("misere"))), folder)
    return np.array(sorted({point.x: point for point in points}.values()))


def _steps(runs: list[NDArray[np.float64]]) -> list[int]:
    """Those of the run with the most ratings, and of longer runs beyond its end."""
    steps: list[float] = []
    for run in sorted(runs, key=len, reverse=True):
        steps += [at for at in run[:, 0] if not steps or at > steps[-1]]
    ends = [run[-1, 0] for run in runs]
    kept = (at for at in steps + ends if not any(end < at <= end * (1 + _SAME_END) for end in ends))
    return sorted(set(map(int, kept)))


def _row(label: str, steps: int, runs: list[NDArray[np.float64]]) -> dict[str, Any]:
    found = [_at(run, steps) for run in runs if run[0, 0] <= steps <= run[-1, 0]]
    values, (below, above) = [value for value, *_ in found], np.any(found, axis=0)[1:]
    mean = float(np.mean(values))
    margin = math.nan
    if len(values) > 1:
        margin = elo.student(len(values) - 1) * float(np.std(values, ddof=1)) / len(values) ** 0.5
    low, high = mean - margin, mean + margin
    if below or above:
        # The true ratings lie beyond the bounds that stood in for them.
        low = -math.inf if below else mean if math.isnan(low) else low
        high = math.inf if above else mean if math.isnan(high) else high
        mean = low + high
    return {
        "label": label,
        "steps": steps,
        "runs": len(found),
        "elo": mean,
        "low": low,
        "high": high,
    }


def _at(run: NDArray[np.float64], steps: int) -> tuple[float, bool, bool]:
    """The rating or its bound, and whether the truth may be far below that, or far above."""
    at, rating, low, high = run.T
    known = np.where(np.isfinite(rating), rating, np.where(rating < 0, high, low))
    below, above = (np.interp(steps, at, rating == way * np.inf) > 0 for way in (-1, 1))
    return float(np.interp(steps, at, known)), bool(below), bool(above)
