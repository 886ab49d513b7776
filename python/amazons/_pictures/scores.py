"""White's score through a game, as SVG."""

from collections.abc import Sequence

from . import palette
from .chart import BOTTOM, LEFT, RIGHT, TOP, chart, line, rule, text


def signed(score: float) -> str:
    """To two places. What rounds to nothing has no sign."""
    return f"{score:+.2f}" if round(score, 2) else "0.00"


def scores(moves: Sequence[tuple[float, str]]) -> str:
    """From each move's score and mark."""

    def place(turn: int, score: float) -> tuple[int, int]:
        across = LEFT + (RIGHT - LEFT) * turn / max(len(moves), 1)
        return round(across), round((TOP + BOTTOM - (BOTTOM - TOP) * score) / 2)

    parts = [text((LEFT + RIGHT) // 2, BOTTOM + 40, "Turn")]
    for score, label in [(1, "White"), (0, "0"), (-1, "Black")]:
        y = place(0, score)[1]
        parts += [rule(y, palette.DARK_SQUARE), text(LEFT - 8, y + 4, label, "end")]
    parts += [text(place(n, 0)[0], BOTTOM + 20, str(n)) for n in range(0, len(moves) + 1, 10)]
    places = [place(turn, score) for turn, (score, _) in enumerate(moves, 1)]
    parts.append(line(places, palette.SUGGESTION))
    for (x, y), (_, mark) in zip(places, moves, strict=True):
        if mark:
            parts.append(f'<circle cx="{x}" cy="{y}" r="4" fill="{palette.LAST_MOVE}"/>')
            parts.append(text(x, y - 8, mark))
    return chart("The score after each move", parts)
