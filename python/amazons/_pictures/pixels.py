"""A drawing as an array, with numpy alone. Text is left out."""

import functools
import math

import numpy as np
from numpy.typing import NDArray

from .shapes import Circle, Drawing, Grid, Polygon, Stamp


def as_pixels(drawing: Drawing) -> NDArray[np.uint8]:
    """``(height, width, 3)``, in RGB."""
    image = np.empty((drawing.height, drawing.width, 3), np.float32)
    image[:] = _rgb(drawing.background)
    for stamp in drawing.layers:
        if isinstance(stamp, Stamp):
            for color, edge_width in (stamp.fill, None), (stamp.edge, stamp.edge_width):
                if color:
                    _paint(image, stamp, _rgb(color), _coverage(stamp.figure, edge_width))
    return image.round().astype(np.uint8)


def _rgb(color: str) -> Grid:
    return np.array(list(bytes.fromhex(color[1:])), np.float32)


@functools.lru_cache(maxsize=64)
def _coverage(figure: Circle | Polygon, edge_width: float | None) -> Grid:
    """How much of each pixel around its centre a figure covers, or else its edge does."""
    across, down = (math.ceil(reach + (edge_width or 0) / 2) for reach in figure.reach)
    y, x = np.mgrid[-down:down, -across:across].astype(np.float32) + 0.5
    distance = figure.distance(x, y)
    if edge_width:
        distance = abs(distance) - edge_width / 2
    coverage: Grid = (0.5 - distance).clip(0, 1)[:, :, None].repeat(3, axis=2)
    return coverage


def _paint(image: Grid, stamp: Stamp, color: Grid, coverage: Grid) -> None:
    alpha = coverage * stamp.opacity
    kept, added = 1 - alpha, alpha * color
    down, across = alpha.shape[0] // 2, alpha.shape[1] // 2
    for x, y in stamp.places:
        patch = image[y - down : y + down, x - across : x + across]
        patch *= kept
        patch += added
