"""Learning curves as SVG."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from . import palette
from .chart import BOTTOM, LEFT, RIGHT, TOP, chart, line, rule, text

_LONGEST_LABEL = 68
_MOST_MARKERS = 60
_LEGEND_ROW = 20
_DASHES = "none", "7 4", "2 3"


class Point(NamedTuple):
    """A value and its interval. An infinite one is drawn at its bound, as a triangle."""

    x: float
    y: float
    low: float
    high: float

    @property
    def drawn(self) -> float:
        return self.high if self.y == -math.inf else self.low if self.y == math.inf else self.y


def curves(
    series: Mapping[str, Sequence[Point]], title: str, unit: str, logarithmic: bool = False
) -> str:
    """Each series with a band for its intervals, and a key to those that have labels."""

    def is_shown(point: Point) -> bool:
        return math.isfinite(point.drawn + point.x) and (point.x > 0 or not logarithmic)

    series = {label: [*filter(is_shown, own)] for label, own in series.items()}
    points = [point for own in series.values() for point in own] or [Point(1, 0, 0, 0)]
    levels = _ticks(min(p.drawn for p in points), max(p.drawn for p in points), margin=0.05)
    low, high = levels[0], levels[-1]
    first, last = min(point.x for point in points), max(point.x for point in points)
    scale = math.log if logarithmic else float
    marks = _decades(first, last) if logarithmic else _ticks(min(first, 0), last)
    start, end = scale(min(first, marks[0])), scale(last)

    def across(x: float) -> int:
        return round(LEFT + (RIGHT - LEFT) * (scale(x) - start) / (end - start or 1))

    def down(y: float) -> int:
        return round(BOTTOM - (BOTTOM - TOP) * (min(max(y, low), high) - low) / (high - low))

    def drawing(own: Sequence[Point], ink: str, dashes: str) -> Iterator[str]:
        banded = [point for point in own if not (math.isnan(point.low) or math.isnan(point.high))]
        edge = [(p.x, p.high) for p in banded] + [(p.x, p.low) for p in reversed(banded)]
        corners = " ".join(f"{across(x)},{down(y)}" for x, y in edge)
        yield f'<polygon points="{corners}" fill="{ink}" opacity=".16"/>'
        yield line([(across(point.x), down(point.drawn)) for point in own], ink, dashes)
        marked = (p for p in own if len(own) <= _MOST_MARKERS or math.isinf(p.y))
        yield from (_marker(across(p.x), down(p.drawn), p.y, ink) for p in marked)

    parts = [text((LEFT + RIGHT) // 2, BOTTOM + 40, unit)]
    for y in levels:
        parts.append(rule(down(y), palette.INK if y == 0 else palette.DARK_SQUARE))
        parts.append(text(LEFT - 8, down(y) + 4, _short(y), "end"))
    parts += [text(across(x), BOTTOM + 20, _short(x)) for x in marks if x <= last]
    labels = [label for label in series if label]
    columns = 2 if all(len(label) <= _LONGEST_LABEL // 2 for label in labels) else 1
    looks = zip(itertools.cycle(palette.SERIES), itertools.cycle(_DASHES))
    for index, ((label, own), look) in enumerate(zip(series.items(), looks, strict=False)):
        parts += drawing(own, *look)
        if label:
            row, column = divmod(index, columns)
            x, y = LEFT + column * (RIGHT - LEFT) // 2, BOTTOM + 62 + row * _LEGEND_ROW
            short = label if len(label) <= _LONGEST_LABEL else f"{label[: _LONGEST_LABEL - 1]}…"
            parts += [line([(x, y - 4), (x + 24, y - 4)], *look), text(x + 30, y, short, "start")]
    return chart(title, parts, taller=_LEGEND_ROW * math.ceil(len(labels) / columns))


def _ticks(least: float, most: float, margin: float = 0) -> list[float]:
    """About six round numbers that span a range."""
    span = most - least or abs(most) or 1
    step = _round_step(span / 5)
    first, last = (
        math.floor((least - margin * span) / step),
        math.ceil((most + margin * span) / step),
    )
    return [step * count for count in range(first, last + 1)]


def _decades(least: float, most: float) -> list[float]:
    powers = range(math.floor(math.log10(least)), math.ceil(math.log10(most)) + 1)
    marks = (factor * 10.0**power for power in powers for factor in (1, 3))
    return [mark for mark in marks if mark >= least] or [least]


def _marker(x: int, y: int, value: float, ink: str) -> str:
    if math.isfinite(value):
        return f'<circle cx="{x}" cy="{y}" r="3" fill="{ink}"/>'
    return f'<path d="M{x - 5} {y}h10l-5 {-9 if value > 0 else 9}z" fill="{ink}"/>'


def _round_step(least: float) -> float:
    """One, two or five times a power of ten."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)


def _short(number: float) -> str:
    scale, suffix = (
        (1e6, "M") if abs(number) >= 1e6 else (1e3, "k") if abs(number) >= 1e4 else (1, "")
    )
    return f"{number / scale:g}{suffix}"
