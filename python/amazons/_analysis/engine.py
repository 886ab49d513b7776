"""Asking the engine and the solver about a position."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from .. import _core
from .._models.engines import open_engine
from .._models.model import ModelLike, as_model
from .._models.searching import Limits, Query, Search
from .._support import checks
from .._support.files import StrPath
from .._support.jobs import Runner, run_here
from .._support.stopping import watching
from .._values.board import Board, unfinished
from .._values.color import optional_color
from .proofs import work
from .results import Analysis, Line, Solution, as_analysis
from .thinking import Thinking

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
    evaluation: ModelLike = None,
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
            `nodes` then counts its evaluations.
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
    evaluation: ModelLike = None,
) -> Iterator[Iterator[Analysis]]:
    """A ``with`` block in which a search runs on another thread. Leaving it stops the search.

    Iterate over what it gives, for ever better results, about ten a second. With neither `nodes`
    nor `seconds`, they end only if the result is proven. The arguments are those of `analyse`.
    """
    search = _search(board, Limits.checked(nodes, seconds), lines, threads, seed, evaluation)
    with Thinking(board, search) as thinking:
        yield thinking.improving()


def _search(
    board: Board, limits: Limits, lines: int, threads: int, seed: int, evaluation: ModelLike
) -> Search:
    query, _ = Query(limits, checks.integer("lines", lines)), unfinished(board)
    engine = open_engine(as_model(evaluation), checks.threads(threads), checks.seed(seed))
    return engine.search(board, query)


def solve(
    board: Board,
    *,
    nodes: int | None = None,
    seconds: float | None = None,
    threads: int = 1,
    out: StrPath | None = None,
    resume: bool = False,
    progress: bool = True,
    _cluster: tuple[Runner, int] = (run_here, 0),
) -> Solution:
    """Prove who wins, and return ``winner`` and a ``move`` that keeps it.

    Both are ``None`` if it meets a limit first: it never guesses.

    Args:
        nodes, seconds: It stops at the first. With neither it stops after a second, or with `out`
            never. With one thread and `nodes` alone, the results repeat exactly.
        out: An empty folder, in which each part of the proof is kept as soon as it is known.
        resume: Go on with the proof in `out`. The limits are for this call.
        progress: Whether to show how far it has got.
    """
    if not isinstance(board, Board):
        raise checks.wrong_type("board", "a Board", board)
    limits, threads = Limits.checked(nodes, seconds), checks.threads(threads)
    resume, progress = checks.flag("resume", resume), checks.flag("progress", progress)
    if out is not None:
        root = board.copy()
        workers = work.Workers(*_cluster, threads)
        tree = work.prove(root, Path(out), resume, limits, workers, progress)
        return Solution(tree.winner, tree.move)
    if resume:
        raise ValueError("resume needs out, the folder of the proof")
    solver, spent = _core.Solver(threads), _core.Counter()
    with watching("solving", lambda: f"{spent.read():,} nodes", progress) as poll:
        winner, move = solver.solve(board._history, limits.or_a_second(), spent, poll)
    return Solution(optional_color(winner), move)
