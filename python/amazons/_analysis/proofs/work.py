"""Handing a proof's subproblems to the solver, here or on a cluster."""

import dataclasses
import functools
import itertools
import math
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from ... import _core
from ..._support import terminal
from ..._support.jobs import Runner
from ..._support.stopping import check_stop
from ..._values.board import Board
from ..._values.color import Color
from . import folder
from .tree import Attempt, Line, Tree

# A subproblem that takes more is split. That is under a minute of one core.
SUBPROBLEM_NODES = 50_000_000
# Where every move will need refuting, a split wastes nothing, so it comes this many times sooner.
_SOONER = 10
# A round waits for its last subproblem, so each of a cluster's CPUs gets several.
_FOR_EACH_CPU = 8


@functools.lru_cache(1)
def _workers_solver() -> _core.Solver:
    return _core.Solver(1)


@dataclasses.dataclass(frozen=True)
class Round:
    """A `Job` with a subproblem in each shard. A solver keeps its tables from one to the next."""

    board: Board
    # Each with its nodes.
    lines: list[tuple[Line, int]]
    deadline: float
    solver: _core.Solver | None

    def play(
        self, shards: Sequence[int], model: None, report: Callable[[int], object]
    ) -> Iterator[tuple[int, list[Attempt]]]:
        return ((shard, self._attempt(shard, report)) for shard in shards)

    def _attempt(self, shard: int, report: Callable[[int], object]) -> list[Attempt]:
        """Nothing, if the time was over before it began."""
        board, (line, nodes), spent = self.board.copy(), self.lines[shard], _core.Counter()
        for move in line:
            board.push(move)
        if (seconds := self.deadline - time.time()) <= 0:
            return []

        def poll() -> None:
            check_stop()
            report(spent.read())

        solver, budget = self.solver or _workers_solver(), (nodes, seconds)
        winner, best = solver.solve(board._history, budget, spent, poll)
        if winner is not None:
            return [Attempt(line, spent.read(), Color(winner), best and str(best))]
        costs = solver.costs(board._history)
        rounded = {str(move): (_short(win), _short(loss)) for move, win, loss in costs}
        return [Attempt(line, spent.read(), costs=rounded)]

    def on_one_thread(self) -> "Round":
        return dataclasses.replace(self, solver=None)


def _short(cost: float) -> float:
    return float(f"{cost:.3g}")


@dataclasses.dataclass(frozen=True)
class Workers:
    """`cpus` are a cluster's. Without any, one solver has all the `threads`."""

    runner: Runner
    cpus: int
    threads: int


def prove(
    board: Board,
    out: Path,
    resume: bool,
    limits: tuple[int | None, float | None],
    workers: Workers,
    progress: bool,
) -> Tree:
    """Work on the proof in a folder until it is whole, or this call has met a limit."""
    tree, solver = Tree(board.turn), _core.Solver(workers.threads)
    with folder.opened(out, board, resume) as kept:
        for attempt in kept.read():
            tree.add(attempt)
        end, deadline = tree.nodes + (limits[0] or 2**63), time.time() + (limits[1] or math.inf)
        layout = "{desc} [{elapsed}{postfix}]"
        with terminal.bar(bar_format=layout, delay=2, shown=progress, leave=False) as bar:

            def report(nodes: int) -> None:
                bar.set_description_str(_status(tree), refresh=False)
                bar.set_postfix_str(f"{tree.nodes + nodes:,} nodes", refresh=False)
                bar.update()

            try:
                while tree.winner is None and tree.nodes < end and time.time() < deadline:
                    nodes = min(SUBPROBLEM_NODES, end - tree.nodes)
                    count = min(_FOR_EACH_CPU * workers.cpus or 1, (end - tree.nodes) // nodes)
                    few = min(nodes, SUBPROBLEM_NODES // _SOONER)
                    lines = [
                        (line, nodes if tree.is_a_reply(line) else few)
                        for line in itertools.islice(tree.subproblems(), count)
                    ]
                    job, shards = Round(board, lines, deadline, solver), range(len(lines))
                    for _, attempts in workers.runner(job, None, shards, report):
                        for attempt in attempts:
                            kept.add(attempt)
                            tree.add(attempt)
                        report(0)
            finally:
                kept.write_tree()
    return tree


def _status(tree: Tree) -> str:
    parts = [
        f"{refuted} of {replies} {f'replies to {move}' if move else 'moves'} refuted"
        for move, refuted, replies in tree.progress()
        if replies
    ]
    return "; ".join(parts) or "solving"
