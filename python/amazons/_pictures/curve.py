"""Learning curves as SVG."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from . import palette
from .chart import BOTTOM, LEFT, RIGHT, TOP, chart, line, rule, text

_LONGEST_LABEL = 34
_LEGEND_ROW = 20
_DASHES = "none", "7 4", "2 3"


class Point(NamedTuple):
    """A rating and its interval. An infinite one is drawn at its bound, as a triangle."""

    x: float
    elo: float
    low: float
    high: float

    @property
    def drawn(self) -> float:
        return (
            self.high if self.elo == -math.inf else self.low if self.elo == math.inf else self.elo
        )


def curves(series: Mapping[str, Sequence[Point]], title: str, unit: str) -> str:
    """Each series with a band for its intervals, and a key to those that have labels."""
    points = [point for own in series.values() for point in own if math.isfinite(point.drawn)]
    least = min([point.drawn for point in points], default=0) - 100
    most = max([point.drawn for point in points], default=0) + 100
    step = _round_step((most - least) / 6)
    low, high = step * math.floor(least / step), step * math.ceil(most / step)
    end = max([0.1, *(point.x for point in points)])

    def across(x: float) -> int:
        return round(LEFT + (RIGHT - LEFT) * x / end)

    def down(elo: float) -> int:
        return round(BOTTOM - (BOTTOM - TOP) * (min(max(elo, low), high) - low) / (high - low))

    def drawing(own: Sequence[Point], ink: str, dashes: str) -> Iterator[str]:
        own = [point for point in own if math.isfinite(point.drawn)]
        banded = [point for point in own if not math.isnan(point.low + point.high)]
        edge = [(p.x, p.high) for p in banded] + [(p.x, p.low) for p in reversed(banded)]
        corners = " ".join(f"{across(x)},{down(elo)}" for x, elo in edge)
        yield f'<polygon points="{corners}" fill="{ink}" opacity=".16"/>'
        yield line([(across(point.x), down(point.drawn)) for point in own], ink, dashes)
        yield from (_marker(across(p.x), down(p.drawn), p.elo, ink) for p in own)

    parts = [text((LEFT + RIGHT) // 2, BOTTOM + 40, unit)]
    for elo in range(round(low), round(high) + 1, round(step)):
        parts.append(rule(down(elo), palette.INK if elo == 0 else palette.DARK_SQUARE))
        parts.append(text(LEFT - 8, down(elo) + 4, f"{elo:+}" if elo else "0", "end"))
    tick = _round_step(end / 5)
    for x in (tick * count for count in range(int(end / tick) + 1)):
        parts.append(text(across(x), BOTTOM + 20, _short(x)))
    labels = [label for label in series if label]
    looks = zip(itertools.cycle(palette.SERIES), itertools.cycle(_DASHES))
    for index, ((label, own), look) in enumerate(zip(series.items(), looks, strict=False)):
        parts += drawing(own, *look)
        if label:
            x, y = LEFT + index % 2 * (RIGHT - LEFT) // 2, BOTTOM + 62 + index // 2 * _LEGEND_ROW
            short = label if len(label) <= _LONGEST_LABEL else f"{label[: _LONGEST_LABEL - 1]}…"
            parts += [line([(x, y - 4), (x + 24, y - 4)], *look), text(x + 30, y, short, "start")]
    return chart(title, parts, taller=_LEGEND_ROW * math.ceil(len(labels) / 2))


def _marker(x: int, y: int, elo: float, ink: str) -> str:
    if math.isfinite(elo):
        return f'<circle cx="{x}" cy="{y}" r="3" fill="{ink}"/>'
    return f'<path d="M{x - 5} {y}h10l-5 {-9 if elo > 0 else 9}z" fill="{ink}"/>'


def _round_step(least: float) -> float:
    """One, two or five times a power of ten."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)


def _short(number: float) -> str:
    scale, suffix = (1e6, "M") if number >= 1e6 else (1e3, "k") if number >= 1e4 else (1, "")
    return f"{number / scale:g}{suffix}"
