"""The explorer's pictures. A click on an element with ``data-do`` is sent to the controller."""

import dataclasses
from collections.abc import Sequence

from .._pictures import palette, pieces
from .._pictures.board import draw
from .._pictures.layout import SQUARE
from .._pictures.scene import SEATS, Scene
from .._pictures.scores import signed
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


def graph(scores: Sequence[float | None], marks: Sequence[str], turn: int) -> str:
    """White's share of the height is its expected score. A click goes to that turn."""
    last = len(scores) - 1
    if last < 1:
        return ""
    known = [(n, 50 - 48 * score) for n, score in enumerate(scores) if score is not None]
    line = "".join(f"L{n} {y:.1f}" for n, y in known)
    first, end = (known[0][0], known[-1][0]) if known else (0, 0)
    columns = "".join(
        f'<rect x="{n - 0.5}" width="1" height="100" data-do="go" data-value="{n}">'
        f"<title>Turn {n}{'' if score is None else f': {signed(score)}'}</title></rect>"
        for n, score in enumerate(scores)
    )
    dots = "".join(
        f'<path class="dot" data-mark="{marks[n]}" d="M{n} {y:.1f}h0"/>'
        for n, y in known
        if marks[n]
    )
    return (
        f'<svg viewBox="0 0 {last} 100" preserveAspectRatio="none" aria-label="Evaluation">'
        f'<path fill="{palette.FRAME}" d="M{first} 0{line}V0z"/>'
        f'<path fill="{palette.LIGHT_SQUARE}" d="M{first} 100{line}L{end} 100z"/>'
        f'<path class="level" d="M0 50H{last}"/><path class="cursor" d="M{turn} 0V100"/>'
        f"{dots}{columns}</svg>"
    )


def brushes() -> dict[str, str]:
    """An icon for each piece that the editor places, by its letter."""
    middle = [(SQUARE // 2, SQUARE // 2)]
    layers = {mark: pieces.amazons(middle, seat) for seat, mark in enumerate(SEATS)}
    layers |= {"*": pieces.arrows(middle), ".": iter(())}
    return {
        mark: str(as_svg(Drawing(SQUARE, SQUARE, palette.DARK_SQUARE, list(icon), mark), 32))
        for mark, icon in layers.items()
    }
