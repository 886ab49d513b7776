"""What is drawn under and over the pieces."""

import math
from collections.abc import Collection, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from .._core import Move
from . import palette, pieces
from .layout import SQUARE, Layout, shifted
from .scene import Region
from .shapes import Circle, Labels, Layer, Point, Stamp, box, pointer

_HEAT_LEVELS = 10
_DOT_SPACING = 12


def tint(places: Sequence[Point], color: str, opacity: float) -> Stamp:
    return Stamp(box(SQUARE), places, color, opacity=opacity)


def owned(places: Sequence[Point], side: int, numbered: Collection[Point]) -> Iterator[Layer]:
    """A side's squares, each with a small square of its colour, as Go marks territory.

    Where the middle has a number, that mark moves to a corner.
    """
    yield tint(places, palette.TINT[side], 0.45)
    marks = [(x + 19, y - 19) if (x, y) in numbered else (x, y) for x, y in places]
    yield Stamp(box(8), marks, palette.BODY[side], palette.INK, 1)


def plaque_places(
    layout: Layout, regions: Sequence[Region], moves: Sequence[Move]
) -> list[Point | None]:
    """The middle of each region in which a move can be made, away from the moves if it can be."""
    marked = {square for move in moves for square in (move.destination, move.arrow)}
    free = ([s for s in region.squares if s not in marked] or region.squares for region in regions)
    return [
        None if region.owner == "dead" else _middle(layout.centres(squares))
        for region, squares in zip(regions, free, strict=True)
    ]


def region_plaques(
    layout: Layout,
    regions: Sequence[Region],
    places: Sequence[Point | None],
    values: Sequence[tuple[str, str] | None],
) -> Iterator[Layer]:
    """Each region's count, or its value."""
    styles = {
        "white": palette.BODY,
        "black": palette.BODY[::-1],
        "shared": (palette.ARROW_MARK, palette.INK),
    }
    for region, place, value in zip(regions, places, values or [None] * len(regions), strict=True):
        if place:
            (fill, ink), (x, y) = styles[region.owner], place
            first, second = value or _count(region)
            sizes = (11, 11) if value and (second or len(first) > 4) else (15, 10)
            width = max(42, 2 * round(0.3 * sizes[0] * len(first)) + 8, 6 * len(second) + 6)
            x = min(
                max(x, layout.left + width // 2), layout.left + layout.width * SQUARE - width // 2
            )
            yield Stamp(box(width, 34), [(x, y)], fill, palette.INK)
            yield Labels(
                [(first, (x, y + (sizes[0] - 14 if second else sizes[0] // 3)))],
                sizes[0],
                ink,
                bold=True,
            )
            yield Labels([(second, (x, y + 12))] * bool(second), sizes[1], ink)


def _middle(places: Sequence[Point]) -> Point:
    mean = np.mean(places, axis=0)
    return min(places, key=lambda place: math.dist(place, mean))


def _count(region: Region) -> tuple[str, str]:
    """The two lines of a region's plaque."""
    squares = len(region.squares)
    if region.bounds is None:
        return str(squares), "shared"
    sure, hoped = region.bounds
    if sure < squares:
        return f"{sure}{'+' * (sure < hoped)}", f"of {squares}"
    return str(squares), "move" if squares == 1 else "moves"


def heat_colors(layout: Layout, heat: NDArray[np.float64]) -> Iterator[Layer]:
    levels = np.rint(heat / (abs(heat).max() or 1) * _HEAT_LEVELS)
    for level in np.unique(levels[levels != 0]).tolist():
        color = palette.POSITIVE if level > 0 else palette.NEGATIVE
        yield tint(layout.where(levels == level), color, 0.85 * abs(level) / _HEAT_LEVELS)


def heat_numbers(
    layout: Layout, heat: NDArray[np.float64], amazons: Sequence[Point]
) -> Iterator[Layer]:
    """The values, at the foot of their squares. Over an amazon, one is on a plate."""
    largest = abs(heat).max()
    if largest < 1e5 and (heat == heat.round()).all():
        form = ".0f"
    else:
        form = ".2f" if 0.05 <= largest < 10 else ".3g" if 10 <= largest < 1000 else ".1g"
    numbers = [format(value, form) for value in heat[heat != 0].tolist()]
    every = zip(layout.where(heat != 0), numbers, strict=True)
    shown = {place: text for place, text in every if float(text)}
    plates = shifted((place for place in amazons if place in shown), 0, 16)
    yield Stamp(box(34, 14), plates, palette.PAPER, palette.INK, 1)
    texts = list(zip(shown.values(), shifted(shown, 0, 20), strict=True))
    yield Labels(texts, 11, palette.INK, bold=True, halo=palette.PAPER)


def trail(layout: Layout, squares: Sequence[str], color: str, opacity: float) -> Iterator[Layer]:
    """A solid line for the way of an amazon, and a dotted one for the flight of its arrow."""
    origin, destination, *arrow = layout.centres(squares)
    for end in arrow:
        yield flight(destination, end, color, opacity)
    yield way(origin, destination, color, opacity)


def way(start: Point, end: Point, color: str, opacity: float) -> Stamp:
    middle = (start[0] + end[0]) // 2, (start[1] + end[1]) // 2
    return Stamp(pointer(start, end, 20), [middle], color, opacity=opacity)


def flight(start: Point, end: Point, color: str, opacity: float) -> Stamp:
    return Stamp(Circle(2.5), _dots(start, end), color, opacity=opacity)


def _dots(start: Point, end: Point) -> list[Point]:
    # A whole number of pixels apart, so that they look even on a diagonal too.
    dx, dy = np.sign(np.subtract(end, start)).tolist()
    step = round(_DOT_SPACING / math.hypot(dx, dy))
    length = max(abs(end[0] - start[0]), abs(end[1] - start[1]))
    return [(start[0] + dx * n, start[1] + dy * n) for n in range(2 * step, length - step, step)]


def suggestions(layout: Layout, moves: Sequence[Move]) -> Iterator[Layer]:
    """The first move boldly, and the others faintly. A ring ends each way, and a box each shot."""
    color = palette.SUGGESTION
    for rank, move in enumerate(moves):
        opacity = 0.4 if rank else 0.9
        yield from trail(layout, (move.origin, move.destination, move.arrow), color, opacity)
        yield Stamp(Circle(16), [layout.centre(move.destination)], None, color, 3, opacity)
        yield Stamp(box(28), [layout.centre(move.arrow)], None, color, 3, opacity)


def ranks_by_square(moves: Sequence[Move]) -> dict[str, list[str]]:
    ranks: dict[str, list[str]] = {}
    for rank, move in enumerate(moves if len(moves) > 1 else (), 1):
        for square in move.destination, move.arrow:
            ranks.setdefault(square, []).append(str(rank))
    return ranks


def suggestion_ranks(
    layout: Layout, moves: Sequence[Move], plaques: Sequence[Point | None]
) -> Labels:
    """With several suggestions, the number of each at its ring and its box, or above a plaque."""
    ranks = ranks_by_square(moves)
    places = [(x, y + (-14 if (x, y) in plaques else 4)) for x, y in layout.centres(ranks)]
    texts = list(zip(map(",".join, ranks.values()), places, strict=True))
    return Labels(texts, 12, palette.SUGGESTION, bold=True, halo=palette.PAPER)


def targets(places: Sequence[Point], phase: int, see_through: bool) -> Stamp:
    """The legal squares: a frame around an amazon, a dot for it to go to, a cross to shoot at."""
    if phase == 0:
        return Stamp(box(44), places, None if see_through else palette.MOVABLE, palette.TARGET, 2)
    return Stamp(Circle(8) if phase == 1 else pieces.CROSS, places, palette.TARGET, opacity=0.85)
