"""A tree of moves, the line of it that is on show, and a place in that line."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Mapping
from typing import Any, NamedTuple

from .._analysis.review import Verdict, joined, mark_in, parted
from .._core import Move
from .._values.board import Board
from .._values.clock import Clock
from .._values.game import Game
from . import tree
from .tree import End, Node

replace = dataclasses.replace


class Pause(NamedTuple):
    """Where a game on a clock last stood: the node's id, and White's and Black's times."""

    node: int
    clock: Clock
    left: tuple[float, ...]


@dataclasses.dataclass(frozen=True, eq=False)
class Study:
    """Each change gives a new study, so one that fails changes nothing, and any can be undone.

    Attributes:
        headers: The game's.
        last: The id of the node at which the line on show ends.
        turn: The number of turns played in the position on show.
        chosen: The squares of a half-made turn.
    """

    start: Board
    root: Node
    headers: Mapping[str, str]
    last: int
    turn: int
    chosen: tuple[str, ...] = ()
    paused: Pause | None = None

    @staticmethod
    def of(game: Game) -> Study:
        """At its end."""
        root, headers = tree.grown(game, {}), dict(game._whole().headers)
        return Study(game.start, root, headers, [*root.line()][-1].id, len(game.moves))

    @functools.cached_property
    def line(self) -> list[Node]:
        return self.root.path_to(self.last)

    @functools.cached_property
    def game(self) -> Game:
        """The line on show."""
        return tree.as_game(self.start, self.line, self.headers if self.is_main else {}, False)

    @functools.cached_property
    def main(self) -> Game:
        """The game's own line."""
        return self.game if self.is_main else self.at_node(self.root.id).game

    def whole(self) -> Game:
        return tree.as_game(self.start, [*self.root.line()], self.headers, True)

    @property
    def node(self) -> Node:
        return self.line[self.turn]

    @property
    def board(self) -> Board:
        return self.game.board(self.turn)

    @property
    def at_end(self) -> bool:
        return self.turn == len(self.line) - 1

    @property
    def at_result(self) -> bool:
        """Whether the game ended in the position on show."""
        return self.at_end and self.game.winner is not None

    @functools.cached_property
    def forks(self) -> list[int]:
        """The turns after which the line on show takes a side line."""
        return [n for n, node in enumerate(self.line[1:]) if node is not self.line[n].onward]

    @property
    def is_main(self) -> bool:
        return not self.forks

    @property
    def marks(self) -> list[str]:
        """For each position of the line, the mark of the move that led to it, if that was bad."""
        return [node.mark if node.mark.startswith("?") else "" for node in self.line]

    @property
    def is_blank(self) -> bool:
        return not (self.root.children or self.root.comment)

    # Moving about

    def at(self, turn: int) -> Study:
        return replace(self, turn=min(max(turn, 0), len(self.line) - 1), chosen=())

    def at_node(self, wanted: int) -> Study:
        """On the line that goes on from that node, if it is still there."""
        if not (path := self.root.path_to(wanted)):
            return self
        return replace(self, last=[*path[-1].line()][-1].id, turn=len(path) - 1, chosen=())

    def returned(self) -> Study:
        """Where the line on show left the game."""
        return self if self.is_main else self.at_node(self.line[self.forks[0]].id)

    def at_mark(self, way: int) -> Study:
        """At the next marked move, forwards or backwards, here or in the lines that this left."""
        study, turn = self, float(self.turn)
        while True:
            fork = study.forks[-1] if study.forks else -1
            marked = (n for n, mark in enumerate(study.marks) if mark and (way > 0 or n > fork))
            if turns := [n for n in marked if (n - turn) * way > 0]:
                return study.at(turns[::way][0])
            if study.is_main:
                return self
            # A side line comes just after the move that it replaces.
            study, turn = study.at_node(study.line[fork].id), fork + 1.5 if turn > fork else turn

    def along(self, game: Game, turn: int) -> Study | None:
        """After that many of a game's moves, if they are in the tree."""
        node: Node | None = self.root if game.start == self.start else None
        for move in game.moves[:turn]:
            node = node and node.child(move)
        return self.at_node(node.id) if node else None

    # Changing the tree

    def clicked(self, square: str) -> Study | Move:
        """Choose the next square of a turn, or raise `IllegalMoveError` with the reason."""
        history, chosen = self.board._history, (*self.chosen, square)
        if self.chosen[-1:] == (square,):
            return replace(self, chosen=self.chosen[:-1])
        if len(chosen) == 2 and square in history.choices([]):
            chosen = (square,)
        history.choices(chosen)
        return Move(*chosen) if len(chosen) == 3 else replace(self, chosen=chosen)

    def played(self, move: Move) -> Study:
        """Follow a line that has this move next, or else make one."""
        if not self.at_end and self.line[self.turn + 1].move == move:
            return self.at(self.turn + 1)
        known = self.node.child(move)
        return self.at_node(known.id) if known else self.extended(move)

    def extended(self, move: Move) -> Study:
        """With a new node after the position on show."""
        self.board.push(move)
        node, child = self.node, Node(move)
        if node.end and node.end.winner is None and not node.children:
            node, child = replace(node, end=None), replace(child, end=node.end)
        root = tree.edited(
            self.line[: self.turn + 1], lambda _: replace(node, children=(*node.children, child))
        )
        return replace(self, root=root, last=child.id, turn=self.turn + 1, chosen=())

    def changed(self, wanted: int, **fields: Any) -> Study:
        """With other fields in one node, if it is still there."""
        path = self.root.path_to(wanted)
        return (
            replace(self, root=tree.edited(path, lambda node: replace(node, **fields)))
            if path
            else self
        )

    def commented(self, wanted: int, words: str) -> Study:
        """With other words of the user's on a node. A review's remark stays."""
        _, remark = parted(self.root.path_to(wanted)[-1].comment)
        return self.changed(wanted, comment=words if mark_in(words) else joined(words, remark))

    def marked(self, mark: str) -> Study:
        """With another mark on the move on show. With none, a review's remark goes too."""
        if self.turn == 0 or mark == self.node.mark:
            return self
        comment = self.node.comment if mark else parted(self.node.comment)[0]
        return self.changed(self.node.id, mark=mark, comment=comment)

    def promoted(self) -> Study:
        """With the innermost side line that is on show in place of the line that it left."""
        if self.is_main:
            return self
        parent, child = self.line[self.forks[-1] : self.forks[-1] + 2]
        if parent.end and parent.end.winner is not None:
            raise ValueError("the game ended here, so what follows stays a side line")
        others = (other for other in parent.children if other is not child)
        return self.changed(parent.id, children=(child, *others), end=None)

    def pruned(self) -> Study:
        """Without the move that led to the position on show, and all that follows it."""
        if self.turn == 0:
            return self
        parent = self.line[self.turn - 1]
        others = tuple(child for child in parent.children if child is not self.node)
        return self.changed(parent.id, children=others).at_node(parent.id)

    def judged(self, wanted: int, verdict: Verdict) -> Study:
        """With a verdict on the move that led to a node, and the better move beside it."""
        if len(path := self.root.path_to(wanted)) < 2:
            return self
        (parent, node), better = path[-2:], verdict.line._shown
        study = self
        if verdict.mark and not parent.child(better[0]):
            line: tuple[Node, ...] = ()
            for move in reversed(better):
                line = (Node(move, line),)
            study = study.changed(parent.id, children=(*parent.children, *line))
        for turn, score in verdict.scores.items():
            study = study.changed(path[turn].id, properties=path[turn].properties | score)
        comment, mark = verdict.added_to(node.comment, node.mark)
        return study.changed(wanted, comment=comment, mark=mark)

    def concluded(self, game: Game) -> Study:
        """With the result and the headers of a game that has followed the line on show."""
        if self.line[-1].children or (self.line[-1].end or End()).winner is not None:
            return self
        return self.changed(self.last, end=End(game.winner, game.reason, game.headers))
