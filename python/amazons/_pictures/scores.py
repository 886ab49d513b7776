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
        if marks[n].startswith("?")
    )
    return (
        f'<svg viewBox="0 0 {last} 100" preserveAspectRatio="none" aria-label="Evaluation">'
        f'<path fill="{palette.FRAME}" d="M{first} 0{line}V0z"/>'
        f'<path fill="{palette.LIGHT_SQUARE}" d="M{first} 100{line}L{end} 100z"/>'
        f'<path class="level" d="M0 50H{last}"/><path class="cursor" d="M{turn} 0V100"/>'
        f"{dots}{columns}</svg>"
    )
