"""A thermograph as SVG. By custom, White's side of the scale is on the left."""

from collections.abc import Sequence
from fractions import Fraction

from . import palette
from .chart import BOTTOM, LEFT, RIGHT, TOP, chart, line, rule, text

Wall = Sequence[tuple[Fraction, Fraction]]

# In pixels, between two labels.
_ACROSS, _DOWN = 44, 14


def thermograph(left: Wall, right: Wall) -> str:
    """Each wall is its corners ``(stop, tax)``, and both end at the foot of the mast."""
    (mean, foot), width = left[-1], left[0][0] - right[0][0]
    middle, span, height = right[0][0] + width / 2, (width or 1) * 1.2, (foot or 1) * 1.3

    def place(stop: Fraction, tax: Fraction | float) -> tuple[int, int]:
        across = (LEFT + RIGHT) / 2 - (RIGHT - LEFT) * (stop - middle) / span
        return round(across), round(BOTTOM - (BOTTOM - TOP) * tax / height)

    parts = [
        rule(BOTTOM, palette.INK),
        text((LEFT + RIGHT) // 2, BOTTOM + 40, "Value"),
        text(LEFT - 8, TOP, "Tax", "end"),
    ]
    columns: list[int] = []
    rows: list[int] = []
    for stop, tax in [(mean, foot), *left, *right]:
        x, y = place(stop, tax)
        if all(abs(x - other) >= _ACROSS for other in columns):
            columns.append(x)
            parts.append(text(x, BOTTOM + 20, str(stop)))
        if all(abs(y - other) >= _DOWN for other in rows):
            rows.append(y)
            parts += [rule(y, palette.DARK_SQUARE)] * bool(tax)
            parts.append(text(LEFT - 8, y + 4, str(tax), "end"))
    for wall, ink in [(left, palette.POSITIVE), (right, palette.NEGATIVE)]:
        parts.append(line([place(*corner) for corner in wall], ink))
    parts.append(line([place(mean, foot), place(mean, height)], palette.INK))
    return chart(f"Mean {mean}, with the mast from a tax of {foot}", parts)
