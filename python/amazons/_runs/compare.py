"""The learning curves of several runs, as means across seeds."""

import dataclasses
import math
import os
import statistics
from collections.abc import Hashable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._games import elo
from .._pictures import html
from .._pictures.curve import Point, curves
from .._pictures.svg import Svg
from .._support import checks, terminal
from .._support.files import StrPath
from .._support.pickles import Result
from .curve import points
from .folder import WORDS, Folder

# Runs that a clock ended differ by about this fraction in their steps, and count as ending
# together.
_SAME_END = 0.1
_MOST_PRINTED = 30


@dataclasses.dataclass(frozen=True, repr=False)
class Comparison(Result):
    """The mean of a column over each label's runs, as they learn.

    Attributes:
        rows: A dict for each ``label`` and value of the column `x`: the independent ``runs`` that
            got so far, their mean of the column `y`, and the ``low`` and ``high`` ends of its 95%
            interval across them. With one run those ends are NaN. With ``elo``, ``search`` says how
            the ratings were played, and if one is only a bound, the mean is infinite.
        notes: What to know when reading them.
        x, y: The names of the two columns.
        kinds: For each label, what sets its figures apart in kind from another label's, if
            anything.
    """

    rows: list[dict[str, Any]]
    notes: list[str]
    x: str = "steps"
    y: str = "elo"
    kinds: Mapping[str, str] | None = None

    def _label(self, row: dict[str, Any]) -> str:
        kind = (self.kinds or {}).get(row["label"])
        return f"{row['label']} ({kind})" if kind else str(row["label"])

    def svg(self, logarithmic: bool = False) -> str:
        """The curves and their intervals, as SVG text. `logarithmic` is for the x axis."""
        series: dict[str, list[Point]] = {}
        for row in self.rows:
            point = Point(*(row[key] for key in (self.x, self.y, "low", "high")))
            series.setdefault(self._label(row), []).append(point)
        title = (
            "Mean Elo across runs, with greedy at 0"
            if self.y == "elo"
            else f"Mean {self.y} across runs"
        )
        unit = _title(self.x) + " (the curves differ in kind)" * bool(self.kinds)
        return Svg(curves(series, title, unit, logarithmic))

    def _table(self, rows: Iterable[dict[str, Any]]) -> list[tuple[str, ...]]:
        def cell(value: float, low: float, high: float) -> str:
            interval = f" ({low:.4g} to {high:.4g})" * (not math.isnan(low))
            return elo.in_words(value, low, high) if self.y == "elo" else f"{value:.4g}{interval}"

        titles = "Label", _title(self.x), "Runs", f"{_title(self.y)} (95% interval)"
        cells = (
            (
                self._label(r),
                f"{r[self.x]:,.10g}",
                str(r["runs"]),
                cell(r[self.y], r["low"], r["high"]),
            )
            for r in rows
        )
        return [titles, *cells]

    def __repr__(self) -> str:
        rows = []
        for label in dict.fromkeys(row["label"] for row in self.rows):
            own = [row for row in self.rows if row["label"] == label]
            rows += own[:: -math.ceil(len(own) / _MOST_PRINTED)][::-1]
        return terminal.lines(*terminal.table(self._table(rows), "<>><"), *self.notes)

    def _repr_html_(self) -> str:
        titles, *last = self._table({row["label"]: row for row in self.rows}.values())
        picture = self.svg(), f"{_title(self.y)} against {self.x}"
        return html.beside(*picture, html.table(last, titles), *map(html.note, self.notes))


def _title(column: str) -> str:
    return column.title() if column in ("steps", "seconds", "elo") else column


class _Run(NamedTuple):
    """`curve` has rows of x, y, low and high. Runs with the same `seed` are not independent."""

    curve: NDArray[np.float64]
    seed: Hashable
    search: str
    step: str | None


def compare(
    runs: Mapping[str, StrPath | Iterable[StrPath]], x: str = "steps", y: str = "elo"
) -> Comparison:
    """Compare settings by the mean of their runs' curves, with its interval across seeds.

    The result has ``rows`` and ``svg()``. A run is interpolated between its rows that have both
    columns, and counts as far as its last. Runs of one label that share a seed count as one.

    Args:
        runs: For each label, the folders of its runs. All must be of one game.
        x, y: Any logged columns, such as ``seconds``.
    """
    if not isinstance(runs, Mapping):
        raise checks.wrong_type("runs", "a dict from each label to its run folders", runs)
    if not runs:
        raise ValueError("runs has no label")
    for name in x, y:
        if (
            not isinstance(name, str)
            or name in (*WORDS, "label", "runs", "low", "high", "search")
            or x == y
        ):
            raise ValueError(f"x and y must name two columns of numbers, not {x!r} and {y!r}")
    rows, notes, games = list[dict[str, Any]](), list[str](), dict[str, Path]()
    searches, steps = dict[str, str](), dict[str, str]()
    for key, given in runs.items():
        label = str(key)
        found = [_read(folder, x, y, games) for folder in _folders(label, given)]
        searches[label] = " and ".join(sorted({run.search for run in found}))
        steps[label] = " and ".join(sorted({run.step for run in found if run.step}))
        search = {"search": searches[label]} if y == "elo" else {}
        for at in _grid([run.curve for run in found]):
            count, mean, low, high = _mean(found, at)
            rows.append(
                {"label": label, x: at, "runs": count, y: mean, "low": low, "high": high} | search
            )
        if (seeds := len({run.seed for run in found})) < len(found):
            notes.append(
                f"{label} has {len(found)} runs, which share seeds, so they count as {seeds}."
            )
        if seeds == 1:
            notes.append(f"{label} has one run, so it has no interval across seeds.")
    if len(games) > 1:
        (a, one), (b, other), *_ = games.items()
        raise ValueError(f"the runs are of different games: {one} is of {a}, and {other} of {b}")
    if y == "elo" and any(not math.isfinite(row["elo"]) for row in rows):
        notes.append("A rating in which a run won every game, or none, is only a bound.")

    kinds: dict[str, list[str]] = {label: [] for label in searches}
    for applies, found_kinds, words, note in [
        (
            y == "elo",
            searches,
            "{}",
            "The ratings differ in kind: they were played with different search.",
        ),
        (
            "steps" in (x, y),
            steps,
            "a step is {}",
            'The steps differ in kind, so compare by x="seconds" too.',
        ),
    ]:
        known = {label: kind for label, kind in found_kinds.items() if kind}
        if applies and len({part for kind in known.values() for part in kind.split(" and ")}) > 1:
            notes.append(note)
            for label, kind in known.items():
                kinds[label].append(words.format(kind))
    return Comparison(rows, notes, x, y, {k: "; ".join(v) for k, v in kinds.items() if v} or None)


def _folders(label: str, given: Any) -> list[Path]:
    if not isinstance(given, (Iterable, os.PathLike)):
        raise checks.wrong_type(f"the runs of {label!r}", "a list of folders", given)
    folders = [*map(Path, [given] if isinstance(given, (str, os.PathLike)) else given)]
    if not folders:
        raise ValueError(f"the label {label!r} has no run")
    if len({folder.resolve() for folder in folders}) < len(folders):
        raise ValueError(f"the label {label!r} names a run twice")
    return folders


def _read(folder: Path, x: str, y: str, games: dict[str, Path]) -> _Run:
    """Its game is added to `games`."""
    settings, rows = Folder(folder).read_settings(), Folder(folder).read_rows()
    if not (settings or rows):
        raise FileNotFoundError(f"there is no run in {folder}")
    if not (found := [point for point in points(rows, x, y) if math.isfinite(point.x)]):
        columns = ", ".join(dict.fromkeys(name for row in rows for name in row))
        lack = (
            "ratings"
            if y == "elo" and any(x in row for row in rows)
            else f"row with {x!r} and {y!r}"
        )
        raise ValueError(f"the run in {folder} has no {lack}: its columns are {columns or 'none'}")
    if settings and settings.start:
        games.setdefault(repr(settings.start), folder)
    config, curve = (
        settings.config if settings else {},
        np.array(sorted({p.x: p for p in found}.values()), float),
    )
    search = next((row["elo_search"] for row in reversed(rows) if "elo_search" in row), "unknown")
    seed = repr(config["seed"]) if config.get("seed") is not None else curve.tobytes()
    return _Run(curve, seed, search, config.get("step") and str(config["step"]))


def _grid(runs: list[NDArray[np.float64]]) -> list[float]:
    """The x of the run with the most points, and of longer runs beyond its end."""
    grid: list[float] = []
    for run in sorted(runs, key=len, reverse=True):
        grid += [at for at in run[:, 0].tolist() if not grid or at > grid[-1]]
    ends = [float(run[-1, 0]) for run in runs]
    kept = (at for at in grid + ends if not any(end < at <= end * (1 + _SAME_END) for end in ends))
    return sorted({int(at) if at.is_integer() else at for at in kept})


def _mean(runs: list[_Run], at: float) -> tuple[int, float, float, float]:
    """The independent runs that reach `at`, their mean there, and the ends of its interval."""
    by_seed, below, above = dict[Hashable, list[float]](), False, False
    for run in (run for run in runs if run.curve[0, 0] <= at <= run.curve[-1, 0]):
        # Only the two points around `at` matter.
        index = int(np.searchsorted(run.curve[:, 0], at))
        xs, values, low, high = run.curve[max(0, index - 1) : index + 1].T
        known = np.where(np.isfinite(values), values, np.where(values < 0, high, low))
        by_seed.setdefault(run.seed, []).append(float(np.interp(at, xs, known)))
        below |= bool(np.interp(at, xs, values == -np.inf) > 0)
        above |= bool(np.interp(at, xs, values == np.inf) > 0)
    means = [statistics.fmean(own) for own in by_seed.values()]
    mean, margin = statistics.fmean(means), math.nan
    if len(means) > 1:
        margin = elo.student(len(means) - 1) * float(np.std(means, ddof=1)) / len(means) ** 0.5
    least, most = mean - margin, mean + margin
    if below or above:
        # The true ratings lie beyond the bounds that stood in for them.
        least = -math.inf if below else mean if math.isnan(least) else least
        most = math.inf if above else mean if math.isnan(most) else most
        mean = least + most
    return len(means), mean, least, most
