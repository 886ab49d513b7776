"""Asking the engine and the solver about a position."""

import contextlib
from collections.abc import Iterator

from .. import _core
from .._support import checks
from .._support.stopping import watching
from .._values.board import Board, unfinished
from .._values.color import optional_color
from .evaluators import DEFAULT, EvaluatorLike, as_evaluator
from .results import Analysis, Line, Solution
from .searching import Limits, Query, Search, Thinking, as_analysis

# Released pickles look for the results' classes here.
__all__ = ["Analysis", "Line", "Solution", "analyse", "analysing", "solve"]


def analyse(
    board: Board,
    *,
    nodes: int | None = None,
    seconds: float | None = None,
    lines: int = 1,
    threads: int = 1,
    seed: int = 0,
    evaluation: EvaluatorLike = None,
) -> Analysis:
    """Search a position, and return ``best``, ``score`` and ``lines``.

    Args:
        board: A game that is not over.
        nodes, seconds: The search stops at the first. With neither it takes a second.
        lines: The most moves to report, the best first. They share the search equally.
        threads: With one thread and `nodes` alone, the result repeats exactly.
        seed: Chooses among equal moves.
        evaluation: ``None`` for the best that ships, ``"classic"``, the path of a saved evaluation,
            or a `train.Evaluation`. It may also be a network, as for `Neural`, or a `Neural`;
            `nodes` then counts the rows that it evaluates.
    """
    limits = Limits.checked(nodes, seconds).or_a_second()
    search = _search(board, limits, lines, threads, seed, evaluation)
    with watching("analysing") as poll:
        search.run(poll)
    return as_analysis(board, search.found())


@contextlib.contextmanager
def analysing(
    board: Board,
    *,
    nodes: int | None = None,
    seconds: float | None = None,
    lines: int = 1,
    threads: int = 1,
    seed: int = 0,
    evaluation: EvaluatorLike = None,
) -> Iterator[Iterator[Analysis]]:
    """A ``with`` block in which a search runs on another thread. Leaving it stops the search.

    Iterate over what it gives, for ever better results, about ten a second. With neither `nodes`
    nor `seconds`, they end only if the result is proven. The arguments are those of `analyse`.
    """
    search = _search(board, Limits.checked(nodes, seconds), lines, threads, seed, evaluation)
    with Thinking(board, search) as thinking:
        yield thinking.improving()


def _search(
    board: Board, limits: Limits, lines: int, threads: int, seed: int, evaluation: EvaluatorLike
) -> Search:
    query, _ = Query(limits, checks.integer("lines", lines)), unfinished(board)
    engine = as_evaluator(evaluation).engine(checks.threads(threads), checks.seed(seed))
    return engine.search(board, query)


def solve(
    board: Board, *, nodes: int | None = None, seconds: float | None = None, threads: int = 1
) -> Solution:
    """Prove who wins, and return ``winner`` and a ``move`` that keeps it.

    It stops at the first of `nodes` and `seconds`, or with neither after a second. Both results
    are then ``None``: it never guesses. With one thread and `nodes` alone, they repeat exactly.
    """
    if not isinstance(board, Board):
        raise checks.wrong_type("board", "a Board", board)
    budget, threads = Limits.checked(nodes, seconds).or_a_second(), checks.threads(threads)
    spent = _core.Counter()
    with watching("solving", lambda: f"{spent.read():,} nodes") as poll:
        winner, move = _core.solve(board._history, DEFAULT.native, budget, spent, (threads, poll))
    return Solution(optional_color(winner), move)
