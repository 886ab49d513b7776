"""The explorer's pictures. A click on an element with ``data-do`` is sent to the controller."""

import dataclasses

from .._pictures import palette, pieces
from .._pictures.board import draw
from .._pictures.layout import SQUARE
from .._pictures.scene import SEATS, Scene
from .._pictures.shapes import Drawing
from .._pictures.svg import as_svg


def clickable_board(scene: Scene, status: str) -> str:
    drawing, layout = draw(scene)
    legal = () if scene.chosen is None else scene.history.choices(scene.chosen)
    squares = []
    for square in scene.pieces:
        x, y = (middle - SQUARE // 2 for middle in layout.centre(square))
        squares.append(
            f'<rect x="{x}" y="{y}" width="{SQUARE}" height="{SQUARE}" data-do="square" '
            f'data-value="{square}"{" data-legal" * (square in legal)}/>'
        )
    drawing = dataclasses.replace(drawing, title=f"Amazons: {scene.history.fen()}. {status}")
    return str(as_svg(drawing, on_top="".join(squares)))


def brushes() -> dict[str, str]:
    """An icon for each piece that the editor places, by its letter."""
    middle = [(SQUARE // 2, SQUARE // 2)]
    layers = {mark: pieces.amazons(middle, seat) for seat, mark in enumerate(SEATS)}
    layers |= {"*": pieces.arrows(middle), ".": iter(())}
    return {
        mark: str(as_svg(Drawing(SQUARE, SQUARE, palette.DARK_SQUARE, list(icon), mark), 32))
        for mark, icon in layers.items()
    }
