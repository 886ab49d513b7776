"""The parts of a board's picture as SVG, each drawn around the origin, for a page to move about."""

import dataclasses
from collections.abc import Iterable
from typing import Any

from .. import _core
from . import overlays, palette, pieces
from .board import TRAIL_OPACITY, draw, empty_board
from .layout import SQUARE
from .scene import SEATS, Scene
from .shapes import Point
from .svg import as_svg, markup

_ORIGIN = 0, 0


def board(history: _core.History) -> dict[str, Any]:
    """An empty board of that size, and a sprite for each letter of a FEN and for the last arrow."""
    drawing, layout = draw(Scene(history, caption=False))
    empty = dataclasses.replace(drawing, layers=empty_board(layout), title="An Amazons board")
    layers = {letter: pieces.amazons([_ORIGIN], n, history.teams) for n, letter in enumerate(SEATS)}
    layers |= {"*": pieces.arrows([_ORIGIN]), "fresh": pieces.arrows([_ORIGIN], palette.LAST_MOVE)}
    return {
        "empty": as_svg(empty),
        "width": layout.width,
        "height": layout.height,
        "corner": layout.cell(0, 0),
        "square": SQUARE,
        "pieces": {letter: markup(own) for letter, own in layers.items()},
    }


def trails(ways: Iterable[Point], flights: Iterable[Point]) -> dict[str, dict[str, str]]:
    """A sprite for each of some offsets in squares, of amazons and of arrows."""
    paint = palette.LAST_MOVE, TRAIL_OPACITY
    return {
        name: {
            f"{x},{y}": markup([stamp(_ORIGIN, (SQUARE * x, SQUARE * y), *paint)])
            for x, y in sorted(offsets)
        }
        for name, stamp, offsets in [
            ("ways", overlays.way, ways),
            ("flights", overlays.flight, flights),
        ]
    }
