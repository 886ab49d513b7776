"""What the engine and the solver answer."""

import dataclasses

from .._core import Found, Move
from .._pictures import html
from .._pictures.scores import signed
from .._support.pickles import Result
from .._values.board import Board
from .._values.color import Color

_MOVES_SHOWN = 6
_LINES_DRAWN = 3


@dataclasses.dataclass(frozen=True)
class Line(Result):
    """A move, and the play that the engine expects after it.

    Attributes:
        moves: The move comes first.
        score: White's expected result, from -1 to 1.
        proven: Whether that is certain.
        visits: How many of the search's nodes went to it.
    """

    moves: tuple[Move, ...]
    score: float
    proven: bool
    visits: int = 0

    @property
    def _shown(self) -> tuple[Move, ...]:
        return self.moves[:_MOVES_SHOWN]

    def _verdict(self) -> str:
        winner = "White" if self.score > 0 else "Black"
        return f"{winner} wins" if self.proven else signed(self.score)

    def __str__(self) -> str:
        return f"{self._verdict()}  {' '.join(map(str, self._shown))}"


@dataclasses.dataclass(frozen=True, repr=False)
class Analysis(Result):
    """What the engine found.

    Attributes:
        board: The position.
        lines: The best first.
        nodes: The positions that it evaluated.
    """

    board: Board
    lines: tuple[Line, ...]
    nodes: int

    @property
    def best(self) -> Move:
        """The move that the engine would play."""
        return self.lines[0].moves[0]

    @property
    def score(self) -> float:
        """White's expected result, from -1 to 1."""
        return self.lines[0].score

    def __repr__(self) -> str:
        return "\n".join([*map(str, self.lines), f"({self._footnote()})"])

    def _footnote(self) -> str:
        return f"{self.nodes:,} nodes; + is good for White"

    def _repr_html_(self) -> str:
        rows = [
            (rank, line._verdict(), html.moves(map(str, line._shown)))
            for rank, line in enumerate(self.lines, 1)
        ]
        drawn = [line.moves[0] for line in self.lines[:_LINES_DRAWN]]
        return html.beside(
            self.board._thumbnail(moves=drawn, last_move=False),
            self.board.fen(),
            html.heading(f"Best: {self.best}"),
            html.table(rows, ["", "Score", "Line"]),
            html.note(self._footnote()),
        )


def as_analysis(board: Board, found: Found | None) -> Analysis:
    """The core's scores are for the side to move, and these are White's."""
    sign = 1 if board.turn is Color.WHITE else -1
    lines = (
        Line(tuple(line.moves), sign * line.score, line.proven, line.visits)
        for line in (found.lines if found else ())
    )
    return Analysis(board.copy(), tuple(lines), found.nodes if found else 0)


@dataclasses.dataclass(frozen=True)
class Solution(Result):
    """An exact result. Both are ``None`` if the budget ran out.

    Attributes:
        winner: With best play.
        move: One that keeps that result, or ``None`` if the game is over.
    """

    winner: Color | None
    move: Move | None
