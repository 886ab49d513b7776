"""The frame and the strokes of a small chart, as SVG."""

from collections.abc import Iterable
from html import escape

from .._support.terminal import printable
from . import palette

_WIDTH, _HEIGHT = 560, 320
LEFT, RIGHT, TOP, BOTTOM = 60, 536, 48, 268


def text(x: int, y: int, words: str, anchor: str = "middle") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(printable(words))}</text>'


def rule(y: int, ink: str) -> str:
    return f'<path d="M{LEFT} {y}H{RIGHT}" stroke="{ink}"/>'


def line(places: Iterable[tuple[int, int]], ink: str, dashes: str = "none") -> str:
    points = " ".join(f"{x},{y}" for x, y in places)
    look = f'fill="none" stroke="{ink}" stroke-width="2.5" stroke-dasharray="{dashes}"'
    return f'<polyline points="{points}" {look}/>'


def chart(title: str, parts: Iterable[str], taller: int = 0) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {_HEIGHT + taller}" '
        f'width="{_WIDTH}" role="img" aria-label="{escape(title)}" font-size="13" '
        f'font-family="system-ui,Helvetica,Arial,sans-serif" fill="{palette.INK}">'
        f'<rect width="100%" height="100%" rx="8" fill="{palette.PAPER}"/>'
        f"{text(_WIDTH // 2, 26, title)}{''.join(parts)}</svg>"
    )
