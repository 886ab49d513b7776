"""A learning curve as SVG."""

import math
from collections.abc import Sequence
from html import escape

from . import palette

_WIDTH, _HEIGHT = 560, 320
_LEFT, _RIGHT, _TOP, _BOTTOM = 60, 536, 48, 268


def curve(points: Sequence[tuple[float, float]], title: str) -> str:
    """Elo against seconds. There must be a point."""
    low = 200 * math.floor(min(0, *(elo for _, elo in points)) / 200)
    high = 200 * math.ceil(max(1, *(elo for _, elo in points)) / 200)
    end = max(points[-1][0], 0.1)

    def across(seconds: float) -> str:
        return f"{_LEFT + (_RIGHT - _LEFT) * seconds / end:.0f}"

    def down(elo: float) -> int:
        return round(_BOTTOM - (_BOTTOM - _TOP) * (elo - low) / (high - low))

    def text(x: object, y: int, words: str, anchor: str = "middle") -> str:
        return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(words)}</text>'

    parts = [text(_WIDTH // 2, 26, title), text((_LEFT + _RIGHT) // 2, _BOTTOM + 40, "Seconds")]
    for elo in range(low, high + 1, 200):
        ink = palette.INK if elo == 0 else palette.DARK_SQUARE
        parts.append(f'<path d="M{_LEFT} {down(elo)}H{_RIGHT}" stroke="{ink}"/>')
        parts.append(text(_LEFT - 8, down(elo) + 4, f"{elo:+}" if elo else "0", "end"))
    for seconds in (end * quarter / 4 for quarter in range(5)):
        parts.append(text(across(seconds), _BOTTOM + 20, f"{seconds:.{int(end < 8)}f}"))
    places, ink = [(across(seconds), down(elo)) for seconds, elo in points], palette.SUGGESTION
    line = " ".join(f"{x},{y}" for x, y in places)
    parts.append(f'<polyline points="{line}" fill="none" stroke="{ink}" stroke-width="2.5"/>')
    parts += [f'<circle cx="{x}" cy="{y}" r="4" fill="{ink}"/>' for x, y in places]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {_HEIGHT}" '
        f'width="{_WIDTH}" role="img" aria-label="{escape(title)}" font-size="13" '
        f'font-family="system-ui,Helvetica,Arial,sans-serif" fill="{palette.INK}">'
        f'<rect width="100%" height="100%" rx="8" fill="{palette.PAPER}"/>{"".join(parts)}</svg>'
    )
