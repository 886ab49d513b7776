"""The top of a proof: a proof-number search whose leaves are subproblems for the solver."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Iterator

from ..._core import Move
from ..._values.color import Color

# Moves from the root, as text.
Line = tuple[str, ...]
# The solver's guesses at the work of proving a win for the side to move, and a loss.
Costs = tuple[float, float]


@dataclasses.dataclass(frozen=True)
class Attempt:
    """What the solver made of a subproblem: a `winner`, or else the costs after each move."""

    line: Line
    nodes: int
    winner: Color | None = None
    move: str | None = None
    costs: dict[str, Costs] = dataclasses.field(default_factory=dict)


@dataclasses.dataclass(slots=True, eq=False)
class _Node:
    win: float = 1.0
    loss: float = 1.0
    nodes: int = 0
    # Whether the side to move wins, and by which move.
    wins: bool | None = None
    move: str | None = None
    children: dict[str, _Node] = dataclasses.field(default_factory=dict)

    @property
    def open(self) -> list[tuple[str, _Node]]:
        return [(move, child) for move, child in self.children.items() if child.wins is None]

    @property
    def best(self) -> tuple[str, _Node]:
        return min(self.open, key=lambda option: option[1].loss)

    @property
    def looks_lost(self) -> bool:
        return self.loss < self.win

    def update(self) -> None:
        """One child's loss is a win, and a loss takes a win for every child."""
        self.move = next((move for move, c in self.children.items() if c.wins is False), None)
        if self.move or not (left := self.open):
            self.wins = self.move is not None
            # The loser's best try is the move that was hardest to refute.
            self.move = self.move or max(self.children, key=lambda move: self.children[move].nodes)
        else:
            self.win = min(child.loss for _, child in left)
            self.loss = sum(child.win for _, child in left)


class Tree:
    """It forgets all below a settled position, so it stays small however long the proof is."""

    def __init__(self, turn: Color) -> None:
        self._turn, self._root = turn, _Node()

    @property
    def nodes(self) -> int:
        return self._root.nodes

    @property
    def winner(self) -> Color | None:
        return None if self._root.wins is None else self._side(0, self._root.wins)

    @property
    def move(self) -> Move | None:
        return Move.parse(self._root.move) if self._root.move else None

    def _side(self, depth: int, to_move: bool) -> Color:
        return Color((self._turn + depth + (not to_move)) % 2)

    def add(self, attempt: Attempt) -> list[Attempt]:
        """Returns the results that follow from it, for the positions before."""
        trail = [self._root]
        for move in attempt.line:
            if move not in trail[-1].children:
                # Another subproblem has settled a position on the way.
                return []
            trail.append(trail[-1].children[move])
        leaf, settled = trail[-1], []
        if leaf.wins is not None or leaf.children:
            return []
        if attempt.winner is None:
            leaf.children = {move: _Node(*costs) for move, costs in attempt.costs.items()}
        else:
            leaf.wins = attempt.winner == self._side(len(attempt.line), True)
            leaf.move = attempt.move
        for depth, node in reversed(list(enumerate(trail))):
            node.nodes += attempt.nodes
            if node.children:
                node.update()
            if node.children and node.wins is not None:
                winner, node.children = self._side(depth, node.wins), {}
                settled.append(Attempt(attempt.line[:depth], 0, winner, node.move))
        return settled

    def subproblems(self) -> Iterator[Line]:
        """Those that the likeliest proof needs, the most pressing first."""
        if self.winner is not None:
            return
        if not self._root.children:
            yield ()
        for move, child in _agenda(self._root):
            yield from _leaves(child, (move,))

    def is_a_reply(self, line: Line) -> bool:
        """Whether a subproblem is a move to refute, and not the root or a try for a win."""
        parent = functools.reduce(lambda node, move: node.children[move], line[:-1], self._root)
        return bool(line) and (parent.looks_lost or parent.best[0] != line[-1])

    def progress(self) -> list[tuple[str | None, int, int]]:
        """The root's moves that are refuted, of all; then the replies to one being proven."""
        root = self._root
        shown: list[tuple[str | None, _Node]] = [(None, root)]
        if root.open and not root.looks_lost and _agenda(root)[0] == root.best:
            shown.append(root.best)
        return [(m, len(n.children) - len(n.open), len(n.children)) for m, n in shown]


def _agenda(root: _Node) -> list[tuple[str, _Node]]:
    """The cheapest moves to refute come first, so that an unfinished proof has many results.

    Guesses favour the side to move, so a root that looks won may well be lost. Those moves are
    then refuted first that together cost less than the win.
    """
    moves = sorted(root.open, key=lambda option: option[1].win)
    if not moves or root.looks_lost:
        return moves
    best, cheap = root.best, root.win / len(root.children)
    return [*(one for one in moves if one[1].win < cheap and one != best), best]


def _leaves(node: _Node, line: Line) -> Iterator[Line]:
    if not node.children:
        yield line
    elif not node.looks_lost:
        move, child = node.best
        yield from _leaves(child, (*line, move))
    else:
        for move, child in sorted(node.open, key=_most_dangerous):
            yield from _leaves(child, (*line, move))


def _most_dangerous(option: tuple[str, _Node]) -> tuple[bool, float]:
    """What is begun comes first, while the solver's table still holds it."""
    return not option[1].children, option[1].loss
