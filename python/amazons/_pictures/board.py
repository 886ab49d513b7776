"""From a scene to a drawing."""

from collections.abc import Iterator

import numpy as np

from . import overlays, palette, pieces
from .layout import SQUARE, Layout
from .scene import SEATS, Scene, caption
from .shapes import Circle, Drawing, Labels, Layer, Stamp, box

_BORDER, _BORDER_WITH_COORDINATES = 8, 24
TRAIL_OPACITY = 0.85
_CAPTION_LINE = 24
# Generous for 14 px text in the usual fonts.
_LETTER_WIDTH = 7.6


def draw(scene: Scene) -> tuple[Drawing, Layout]:
    """The drawing, and where its squares are."""
    history = scene.history
    lines = _captions(scene) if scene.caption else []
    border = _BORDER_WITH_COORDINATES if scene.coordinates else _BORDER
    inner = history.width * SQUARE
    words = max(map(len, lines), default=0) * _LETTER_WIDTH + 44 if scene.lettered else 0
    width = max(inner + 2 * border, round(words))
    layout = Layout(history.width, history.height, (width - inner) // 2, border)
    foot = layout.bottom + border
    height = foot + len(lines) * _CAPTION_LINE + (_BORDER if lines else 0)

    layers = [layer for part in _PARTS for layer in part(scene, layout)]
    if scene.coordinates:
        layers.append(_coordinates(layout))
    if lines:
        layers += _footer(scene, lines, min(layout.left, (width - round(words)) // 2 + 10), foot)
    title = f"Amazons: {history.fen()}. {caption(history)}"
    return Drawing(width, height, palette.FRAME, layers, title), layout


def empty_board(layout: Layout) -> list[Layer]:
    return [*_squares(None, layout), _coordinates(layout)]


def _squares(_: object, layout: Layout) -> Iterator[Layer]:
    width, height = layout.width * SQUARE, layout.height * SQUARE
    middle = layout.left + width // 2, layout.top + height // 2
    yield Stamp(box(width, height), [middle], palette.LIGHT_SQUARE)
    rows, columns = np.indices((layout.height, layout.width))
    dark = (layout.height - rows + columns) % 2 == 1
    yield Stamp(box(SQUARE), layout.where(dark), palette.DARK_SQUARE)


def _ground(scene: Scene, layout: Layout) -> Iterator[Layer]:
    """What colours the squares."""
    if scene.heat is not None:
        yield from overlays.heat_colors(layout, scene.heat)
    numbered = layout.centres(overlays.ranks_by_square(scene.moves))
    for side, (sign, owner) in enumerate([(1, "white"), (-1, "black")]):
        if scene.territory:
            yield from overlays.owned(layout.where(scene.nearer == sign), side, numbered)
        elif scene.regions:
            squares = (square for r in scene.regions if r.owner == owner for square in r.squares)
            yield from overlays.owned(layout.centres(squares), side, numbered)
    if scene.chosen:
        yield overlays.tint(layout.centres(scene.chosen), palette.TARGET, 0.4)


def _arrows(scene: Scene, layout: Layout) -> Iterator[Layer]:
    """With the trail of the last move, unless the next has begun."""
    moves = scene.history.moves() if scene.last_move and not scene.chosen else []
    for move in moves[-1:]:
        squares = move.origin, move.destination, move.arrow
        yield from overlays.trail(layout, squares, palette.LAST_MOVE, TRAIL_OPACITY)
    fresh = [move.arrow for move in moves[-1:]]
    older = (square for square in scene.history.arrows() if square not in fresh)
    yield from pieces.arrows(layout.centres(older))
    yield from pieces.arrows(layout.centres(fresh), palette.LAST_MOVE)


def _options(scene: Scene, layout: Layout) -> Iterator[Layer]:
    """What could be played."""
    if scene.chosen and len(scene.chosen) == 2:
        yield from overlays.trail(layout, scene.chosen, palette.TARGET, 0.35)
    if scene.chosen is not None:
        legal = layout.centres(scene.history.choices(scene.chosen))
        yield overlays.targets(legal, len(scene.chosen), see_through=scene.heat is not None)
    yield from overlays.suggestions(layout, scene.moves)


def _amazons(scene: Scene, layout: Layout) -> Iterator[Layer]:
    standing = scene.pieces
    for seat, mark in enumerate(SEATS):
        places = layout.centres(square for square, letter in standing.items() if letter == mark)
        yield from pieces.amazons(places, seat, numbered=scene.history.teams and scene.lettered)


def _numbers(scene: Scene, layout: Layout) -> Iterator[Layer]:
    places = overlays.plaque_places(layout, scene.regions, scene.moves)
    yield from overlays.region_plaques(layout, scene.regions, places, scene.values)
    yield overlays.suggestion_ranks(layout, scene.moves, places)
    if scene.heat is not None:
        amazons = (square for square, letter in scene.pieces.items() if letter in SEATS)
        yield from overlays.heat_numbers(layout, scene.heat, layout.centres(amazons))


# From the bottom up.
_PARTS = _squares, _ground, _arrows, _options, _amazons, _numbers


def _coordinates(layout: Layout) -> Labels:
    files = [
        (chr(ord("a") + column), (layout.cell(0, column)[0], layout.bottom + 16))
        for column in range(layout.width)
    ]
    ranks = [
        (str(layout.height - row), (layout.left - 12, layout.cell(row, 0)[1] + 4))
        for row in range(layout.height)
    ]
    return Labels(files + ranks, 12, palette.COORDINATES)


def _captions(scene: Scene) -> list[str]:
    lines = [caption(scene.history)]
    if scene.territory:
        lines.append(totals(scene))
    return lines


def totals(scene: Scene) -> str:
    """The territory that a scene shows, in words."""
    white, black = (np.count_nonzero(scene.nearer == sign) for sign in (1, -1))
    return f"Territory: White {white}, Black {black}"


def _footer(scene: Scene, lines: list[str], left: int, top: int) -> Iterator[Layer]:
    """A token in the colour of the side to move, or of the winner, and the caption."""
    winner = scene.history.winner
    side = scene.history.seat % 2 if winner is None else winner
    yield Stamp(Circle(7), [(left + 8, top + 13)], palette.BODY[side], palette.FRAME_TEXT)
    texts = [(line, (left + 24, top + 18 + n * _CAPTION_LINE)) for n, line in enumerate(lines)]
    yield Labels(texts, 14, palette.FRAME_TEXT, anchor="start")
