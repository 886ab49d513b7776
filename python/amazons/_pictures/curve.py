"""A learning curve as SVG."""

import math
from collections.abc import Sequence

from . import palette
from .chart import BOTTOM, LEFT, RIGHT, TOP, chart, line, rule, text


def curve(points: Sequence[tuple[float, float]], title: str) -> str:
    """Elo against seconds. There must be a point."""
    low = 200 * math.floor(min(0, *(elo for _, elo in points)) / 200)
    high = 200 * math.ceil(max(1, *(elo for _, elo in points)) / 200)
    end = max(points[-1][0], 0.1)

    def across(seconds: float) -> int:
        return round(LEFT + (RIGHT - LEFT) * seconds / end)

    def down(elo: float) -> int:
        return round(BOTTOM - (BOTTOM - TOP) * (elo - low) / (high - low))

    parts = [text((LEFT + RIGHT) // 2, BOTTOM + 40, "Seconds")]
    for elo in range(low, high + 1, 200):
        parts.append(rule(down(elo), palette.INK if elo == 0 else palette.DARK_SQUARE))
        parts.append(text(LEFT - 8, down(elo) + 4, f"{elo:+}" if elo else "0", "end"))
    for seconds in (end * quarter / 4 for quarter in range(5)):
        parts.append(text(across(seconds), BOTTOM + 20, f"{seconds:.{int(end < 8)}f}"))
    places, ink = [(across(seconds), down(elo)) for seconds, elo in points], palette.SUGGESTION
    parts.append(line(places, ink))
    parts += [f'<circle cx="{x}" cy="{y}" r="4" fill="{ink}"/>' for x, y in places]
    return chart(title, parts)
