"""Asking the engine and the solver about a position."""

import collections
import contextlib
import dataclasses
from collections.abc import Callable, Iterator

from .. import _core
from .._core import Move
from .._pictures import html
from .._support import checks
from .._support.pickles import Result
from .._support.stopping import check_stop, watching
from .._values.board import Board, unfinished
from .._values.color import Color, optional_color
from .evaluators import DEFAULT, EvaluationLike, Weights, as_weights

# Milliseconds between two looks at a search. The first comes soon, for a person who waits.
_FIRST_WAIT, _WAIT = 30, 100
_MOVES_SHOWN = 6
_LINES_DRAWN = 3


@dataclasses.dataclass(frozen=True)
class Line(Result):
    """A move, and the play that the engine expects after it.

    Attributes:
        moves: The move comes first.
        score: White's expected result, from -1 to 1.
        proven: Whether that is certain.
    """

    moves: tuple[Move, ...]
    score: float
    proven: bool

    @property
    def _shown(self) -> tuple[Move, ...]:
        return self.moves[:_MOVES_SHOWN]

    def _verdict(self) -> str:
        winner = "White" if self.score > 0 else "Black"
        return f"{winner} wins" if self.proven else f"{self.score:+.2f}"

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


@dataclasses.dataclass(frozen=True)
class Solution(Result):
    """An exact result. Both are ``None`` if the budget ran out.

    Attributes:
        winner: With best play.
        move: One that keeps that result, or ``None`` if the game is over.
    """

    winner: Color | None
    move: Move | None


def analyse(
    board: Board,
    *,
    nodes: int | None = None,
    seconds: float | None = None,
    lines: int = 1,
    threads: int = 1,
    seed: int = 0,
    evaluation: EvaluationLike = None,
) -> Analysis:
    """Search a position, and return ``best``, ``score`` and ``lines``.

    Args:
        board: A game that is not over.
        nodes, seconds: The search stops at the first. With neither it takes a second.
        lines: The most moves to report, the best first. They share the search equally.
        threads: With one thread and `nodes` alone, the result repeats exactly.
        seed: Chooses among equal moves.
        evaluation: ``None`` for the best that ships, ``"classic"``, the path of a saved evaluation,
            or a `train.Evaluation`.
    """
    budget = checks.budget(nodes, seconds)
    with (
        watching("analysing") as poll,
        Thinking(board, as_weights(evaluation), budget, lines, threads, seed) as search,
    ):
        return collections.deque(search.improving(poll), maxlen=1).pop()


@contextlib.contextmanager
def analysing(
    board: Board,
    *,
    nodes: int | None = None,
    seconds: float | None = None,
    lines: int = 1,
    threads: int = 1,
    seed: int = 0,
    evaluation: EvaluationLike = None,
) -> Iterator[Iterator[Analysis]]:
    """A ``with`` block in which a search runs on another thread. Leaving it stops the search.

    Iterate over what it gives, for ever better results, about ten a second. With neither `nodes`
    nor `seconds`, they end only if the result is proven. The arguments are those of `analyse`.
    """
    budget = (None, None) if nodes is None and seconds is None else checks.budget(nodes, seconds)
    with Thinking(board, as_weights(evaluation), budget, lines, threads, seed) as search:
        yield search.improving()


class Thinking:
    """A search on another thread. Any thread may `stop` it, as the end of a `with` block does."""

    def __init__(
        self,
        board: Board,
        weights: Weights,
        budget: tuple[int | None, float | None],
        lines: int,
        threads: int = 1,
        seed: int = 0,
    ) -> None:
        options = checks.integer("lines", lines), checks.threads(threads), checks.seed(seed)
        history, self._board = unfinished(board), board.copy()
        self._search = _core.Background(history, weights.for_position(history), budget, *options)
        self.stop = self._search.stop

    def __enter__(self) -> "Thinking":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        while not self._search.wait(_WAIT):
            pass

    def improving(self, poll: Callable[[], None] = check_stop) -> Iterator[Analysis]:
        """What is known, now and then, and at the end."""
        sign, wait, done = 1 if self._board.turn is Color.WHITE else -1, _FIRST_WAIT, False
        while not done:
            done, wait = self._search.wait(wait), _WAIT
            poll()
            found, nodes = self._search.analysis()
            if best := tuple(
                Line(tuple(moves), sign * value, proven) for moves, value, proven in found
            ):
                yield Analysis(self._board.copy(), best, nodes)


def solve(
    board: Board, *, nodes: int | None = None, seconds: float | None = None, threads: int = 1
) -> Solution:
    """Prove who wins, and return ``winner`` and a ``move`` that keeps it.

    It stops at the first of `nodes` and `seconds`, or with neither after a second. Both results
    are then ``None``: it never guesses. With one thread and `nodes` alone, they repeat exactly.
    """
    if not isinstance(board, Board):
        raise checks.wrong_type("board", "a Board", board)
    budget, threads, spent = checks.budget(nodes, seconds), checks.threads(threads), _core.Counter()
    with watching("solving", lambda: f"{spent.read():,} nodes") as poll:
        winner, move = _core.solve(board._history, DEFAULT.native, budget, spent, (threads, poll))
    return Solution(optional_color(winner), move)
