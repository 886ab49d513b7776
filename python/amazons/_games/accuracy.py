"""An agent's moves, held against perfect play."""

import collections
import contextlib
import dataclasses
import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from .. import _core
from .._pictures import html
from .._support import checks, terminal
from .._support.pickles import Result
from .._values.board import Board
from ..agents._protocol import RESIGN, Agent, ForfeitError, ask, dismiss, for_game, name_of
from ..agents._resolve import AgentLike, as_agent
from ..arrays._positions import Positions
from . import elo
from .evidence import effective_size

_AT_ONCE = 256
# Leaving out moves whose results are hard to prove would bias the share, so they get more nodes.
_MORE_AFTER_THE_MOVE = 10
_MISTAKES_SHOWN = 3


@dataclasses.dataclass(frozen=True, repr=False)
class Accuracy(Result):
    """How often an agent keeps a win that the solver has proven.

    Attributes:
        name: Of the agent.
        rows: A dict for each position that was judged: its ``index`` among those given, its
            ``fen``, the agent's ``move`` (``None`` if it gave no legal one), and whether it
            ``kept`` the win.
        mistakes: The positions in which it did not.
        unproven: How many were left out, because the solver could not tell who wins before the
            move, or after it.
    """

    name: str
    rows: list[dict[str, Any]]
    mistakes: Positions
    unproven: int

    @property
    def count(self) -> int:
        """The positions that were judged."""
        return len(self.rows)

    @property
    def share(self) -> float:
        """Of those, the share in which it kept the win. It is NaN if there are none."""
        return (self.count - len(self.mistakes)) / self.count if self.rows else math.nan

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval of that share. A position's symmetric images count as one."""
        if not self.rows:
            return 0.0, 1.0
        keys = Positions([row["fen"] for row in self.rows]).keys(symmetric=True)
        return elo.wilson(self.share, effective_size(collections.Counter(keys.tolist()).values()))

    def _headline(self) -> str:
        if not self.rows:
            return f"No position is proven won for the side to move, so {self.name} is not judged"
        kept, (low, high) = self.count - len(self.mistakes), self.interval
        share = f"{self.share:.1%}, 95% interval {low:.1%} to {high:.1%}"
        return f"{self.name} keeps the win in {kept:,} of {self.count:,} positions ({share})"

    def _notes(self) -> list[str]:
        return [f"Left out as unproven: {self.unproven:,}. More nodes= may help."][: self.unproven]

    def __repr__(self) -> str:
        return terminal.lines(self._headline(), *self._notes())

    def _repr_html_(self) -> str:
        moves = [row["move"] for row in self.rows if not row["kept"]][:_MISTAKES_SHOWN]
        pictures = [
            html.image(board._thumbnail(moves=[move] if move else []), board.fen())
            for board, move in zip(self.mistakes, moves, strict=False)
        ]
        shown = [
            html.note("Its first mistakes:"),
            html.tag("div", "display:flex;gap:8px", *pictures),
        ]
        notes = map(html.note, self._notes())
        return html.block(html.heading(self._headline()), *notes, *shown * bool(pictures))


def accuracy(
    agent: AgentLike,
    positions: Positions | Iterable[Board | str],
    nodes: int = 100_000,
    *,
    seed: int | None = None,
    progress: bool = True,
) -> Accuracy:
    """Judge an agent's move in each position that the solver proves won for the side to move.

    The result has ``share``, ``interval``, ``count``, ``mistakes``, ``unproven`` and ``rows``.

    Args:
        agent: As for `play`.
        positions: `Positions`, or what it takes. Those that are lost or over are skipped, and
            so is one that repeats an earlier one.
        nodes: For the solver, in each position. After the move it gets ten times as many.
        seed: Decides the agent's play, if it has ``for_game``.
        progress: Show progress bars.
    """
    player, given, seed = as_agent(agent), Positions(positions), checks.seed(seed)
    nodes, turn = checks.integer("nodes", nodes, most=10**17), given.turn
    distinct = np.sort(np.unique(given.keys(), return_index=True)[1])
    winners = given[distinct].solve(nodes=nodes, progress=progress)
    won = distinct[(winners == turn[distinct]) & (given.winner[distinct] < 0)].tolist()
    moves: dict[int, _core.Move | None] = {}
    with terminal.bar(total=len(won), unit="move", delay=2, leave=False, shown=progress) as bar:
        for first in range(0, len(won), _AT_ONCE):
            some = won[first : first + _AT_ONCE]
            moves.update(zip(some, _moves(player, given, some, seed), strict=True))
            bar.update(len(some))

    played = [(index, move) for index, move in moves.items() if move]
    after = Positions([Board._of(given[index]._history.after(move)) for index, move in played])
    # No legal move loses.
    ends = 1 - turn
    ends[[index for index, _ in played]] = after.solve(
        nodes=_MORE_AFTER_THE_MOVE * nodes, progress=progress
    )
    rows = [
        {"index": i, "fen": given[i].fen(), "move": move, "kept": bool(ends[i] == turn[i])}
        for i, move in moves.items()
        if ends[i] >= 0
    ]
    mistakes = given[[index for index in moves if ends[index] == 1 - turn[index]]]
    return Accuracy(name_of(player), rows, mistakes, int((winners < 0).sum() + (ends < 0).sum()))


def _moves(
    agent: Agent, positions: Positions, indices: list[int], seed: int
) -> list[_core.Move | None]:
    """Each position has a player of its own. A move that is missing or illegal is ``None``."""
    boards, players = [positions[index] for index in indices], []
    with contextlib.ExitStack() as stack:
        for index in indices:
            players.append(for_game(agent, _core.Rng(seed, index).seed()))
            stack.callback(dismiss, players[-1], agent)
        choices = ask(players, [board.copy() for board in boards], _core.CORES)
    return list(map(_if_legal, boards, choices))


def _if_legal(board: Board, choice: Any) -> _core.Move | None:
    if choice is RESIGN or isinstance(choice, ForfeitError):
        return None
    try:
        return board._history.after(choice).moves()[-1]
    except (_core.IllegalMoveError, _core.NotationError):
        return None
