"""The amazons and the arrows."""

from collections.abc import Iterator, Sequence

from . import palette
from .layout import shifted
from .shapes import Circle, Labels, Layer, Point, Stamp, box, mirrored

# A first seat's amazon is a disc, and a second seat's a shield.
_DISC = Circle(19)
_SHIELD = mirrored((0, -20), (18, -17), (18, 2), (16, 8), (12, 13), (6, 18), (0, 21))
_CROWN = mirrored((0, -11), (4.5, -1), (11, -7), (8, 5))
_BAND = box(16, 2)
_TILE = box(36)
CROSS = mirrored((0, -3), (8, -8), (3, 0), (8, 8), (0, 3))


def amazons(places: Sequence[Point], seat: int, numbered: bool = False) -> Iterator[Layer]:
    body, crown = palette.BODY[seat % 2], palette.BODY[1 - seat % 2]
    figure = _SHIELD if seat >= 2 else _DISC
    yield Stamp(figure, shifted(places, 0, 2), palette.INK, opacity=0.3)
    yield Stamp(figure, places, body, palette.INK)
    yield Stamp(_CROWN, shifted(places, 0, -1), crown, crown, 1)
    yield Stamp(_BAND, shifted(places, 0, 8), crown, crown, 1)
    if numbered:
        yield Stamp(Circle(7.5), shifted(places, 15, 15), body, crown, 1)
        number = str(seat // 2 + 1)
        yield Labels([(number, place) for place in shifted(places, 15, 19)], 11, crown, bold=True)


def arrows(places: Sequence[Point], color: str = palette.ARROW) -> Iterator[Layer]:
    """Tiles that nearly fill their squares, so that a row of them looks like the wall it is."""
    yield Stamp(_TILE, places, color, color, 8)
    yield Stamp(CROSS, places, palette.ARROW_MARK)
