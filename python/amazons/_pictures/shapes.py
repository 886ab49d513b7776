"""What a drawing is made of. A figure gives its outline in two ways, for SVG and for pixels."""

from __future__ import annotations

import dataclasses
import itertools
import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

# In pixels, from the top left.
Point = tuple[int, int]
Grid = NDArray[np.float32]


@dataclasses.dataclass(frozen=True)
class Circle:
    radius: float

    @property
    def reach(self) -> tuple[float, float]:
        """How far it extends from its centre, across and down."""
        return self.radius, self.radius

    def path(self, x: int, y: int) -> str:
        # An arc may not end where it began, so this one stops just short.
        return f"M{x - self.radius:g} {y}a{self.radius:g} {self.radius:g} 0 1 0 0-.1z"

    def distance(self, x: Grid, y: Grid) -> Grid:
        """From each point to the outline: negative inside."""
        return (np.hypot(x, y) - self.radius).astype(np.float32)


@dataclasses.dataclass(frozen=True)
class Polygon:
    corners: tuple[tuple[float, float], ...]

    @property
    def reach(self) -> tuple[float, float]:
        return max(abs(x) for x, _ in self.corners), max(abs(y) for _, y in self.corners)

    def path(self, x: int, y: int) -> str:
        steps = (_step(bx - ax, by - ay) for (ax, ay), (bx, by) in itertools.pairwise(self.corners))
        return f"M{x + self.corners[0][0]:g} {y + self.corners[0][1]:g}{''.join(steps)}z"

    def distance(self, x: Grid, y: Grid) -> Grid:
        nearest = np.full(x.shape, np.inf, np.float32)
        inside = np.zeros(x.shape, bool)
        for (ax, ay), (bx, by) in itertools.pairwise([*self.corners, self.corners[0]]):
            dx, dy, px, py = bx - ax, by - ay, x - ax, y - ay
            along = ((px * dx + py * dy) / (dx * dx + dy * dy)).clip(0, 1)
            nearest = np.minimum(nearest, np.hypot(px - along * dx, py - along * dy))
            if dy:
                inside ^= ((ay > y) != (by > y)) & (px < dx * py / dy)
        return np.where(inside, -nearest, nearest)


def _step(dx: float, dy: float) -> str:
    step = f"v{dy:g}" if dx == 0 else f"h{dx:g}" if dy == 0 else f"l{dx:g} {dy:g}"
    return step.replace(" -", "-")


def box(width: float, height: float | None = None) -> Polygon:
    x, y = width / 2, (height or width) / 2
    return Polygon(((-x, -y), (x, -y), (x, y), (-x, y)))


def mirrored(*right: tuple[float, float]) -> Polygon:
    """The symmetric figure that has this right half."""
    return Polygon((*right, *((-x, y) for x, y in reversed(right) if x)))


def pointer(start: Point, end: Point, gap: float) -> Polygon:
    """A line with a head, to be placed halfway between two points. It stops `gap` short."""
    length = math.dist(start, end)
    dx, dy = (end[0] - start[0]) / length, (end[1] - start[1]) / length
    tip = length / 2 - gap
    outline = mirrored((0, tip), (7.5, tip - 12), (2.5, tip - 12), (2.5, -length / 2)).corners
    return Polygon(
        tuple((round(y * dx - x * dy, 1), round(y * dy + x * dx, 1)) for x, y in outline)
    )


@dataclasses.dataclass(frozen=True)
class Stamp:
    """One figure in any number of places. An edge rounds its corners."""

    figure: Circle | Polygon
    places: Sequence[Point]
    fill: str | None = None
    edge: str | None = None
    edge_width: float = 1.5
    opacity: float = 1


@dataclasses.dataclass(frozen=True)
class Labels:
    """Texts in one style, each with the point on its baseline at which it is anchored."""

    texts: Sequence[tuple[str, Point]]
    size: int
    fill: str
    bold: bool = False
    halo: str | None = None
    anchor: str = "middle"


Layer = Stamp | Labels


@dataclasses.dataclass(frozen=True)
class Drawing:
    """Layers from the bottom up, on a background. `title` is for those who cannot see it."""

    width: int
    height: int
    background: str
    layers: Sequence[Layer]
    title: str
