"""Where the squares are in a picture."""

import dataclasses
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from .shapes import Point

SQUARE = 48


@dataclasses.dataclass(frozen=True)
class Layout:
    """A board of `width` by `height` squares, whose top left corner is at `left` and `top`."""

    width: int
    height: int
    left: int
    top: int

    @property
    def bottom(self) -> int:
        return self.top + self.height * SQUARE

    def cell(self, row: int, column: int) -> Point:
        return self.left + column * SQUARE + SQUARE // 2, self.top + row * SQUARE + SQUARE // 2

    def centre(self, square: str) -> Point:
        return self.cell(self.height - int(square[1:]), ord(square[0]) - ord("a"))

    def centres(self, squares: Iterable[str]) -> list[Point]:
        return list(map(self.centre, squares))

    def where(self, marked: NDArray[np.bool_]) -> list[Point]:
        """The centres of the cells that an array marks."""
        return [self.cell(row, column) for row, column in np.argwhere(marked).tolist()]


def shifted(points: Iterable[Point], dx: int, dy: int) -> list[Point]:
    return [(x + dx, y + dy) for x, y in points]
