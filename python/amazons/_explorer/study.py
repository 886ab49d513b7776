"""A tree of moves, the line of it that is on show, and a place in that line."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Mapping
from typing import Any, NamedTuple

from .._analysis.review import Verdict, joined, parted, unmarked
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
        original: The root as the game came.
        headers: The game's.
        last: The id of the node at which the line on show ends.
        turn: The number of turns played in the position on show.
        chosen: The squares of a half-made turn.
    """

    start: Board
    root: Node
    original: Node
    headers: Mapping[str, str]
    last: int
    turn: int
    chosen: tuple[str, ...] = ()
    paused: Pause | None = None

    @staticmethod
    def of(game: Game, is_open: bool = False) -> Study:
        """At its end. Moves that are tried there are a side line, unless it is open, or blank."""
        headers = dict(game._whole().headers)
        root = tree.grown(game, {}, not is_open and bool(headers or game.moves))
        return Study(game.start, root, root, headers, [*root.line()][-1].id, len(game.moves))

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
        return not (self.root.children or self.root.comment or self.root.end)

    @property
    def is_touched(self) -> bool:
        return self.root is not self.original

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
        study = self.changed(self.node.id, children=(*self.node.children, child := Node(move)))
        return replace(study, last=child.id, turn=self.turn + 1, chosen=())

    def continued(self, move: Move) -> Study:
        """After a move against an agent. The line on show ends there, and a duel's end moves on."""
        study = self if self.node.child(move) else self.extended(move).at(self.turn)
        node, child = study.node, study.node.child(move)
        assert child
        if node.end and node.end.can_go_on and not (child.end and child.end.winner is not None):
            others = (other for other in node.children if other is not child)
            study = study.changed(
                node.id, children=(replace(child, end=node.end), *others), end=None
            )
        return replace(study, last=child.id, turn=self.turn + 1, chosen=())

    def resumed(self) -> Study:
        """Ready to play on from the position on show. A duel's later moves become a side line."""
        end, study = [*self.node.line()][-1], self
        if end is not self.node and end.end and end.end.can_go_on:
            study = self.changed(end.id, end=None).changed(self.node.id, end=end.end)
        return replace(study, last=self.node.id, chosen=())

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
        return self.changed(wanted, comment=joined(words, self.root.path_to(wanted)[-1].remark))

    def marked(self, mark: str) -> Study:
        """With another mark on the move on show. A review's remark loses its own, and stays."""
        if self.turn == 0 or mark == (node := self.node).mark:
            return self
        comment = joined(node.words, unmarked(node.remark))
        return self.changed(node.id, mark=mark, comment=comment, remark="")

    def promoted(self) -> Study:
        """With the innermost side line that is on show in place of the line that it left."""
        if self.is_main:
            return self
        parent, child = self.line[self.forks[-1] : self.forks[-1] + 2]
        if parent.end and parent.end.winner is not None:
            raise ValueError("the game ended here, so what follows stays a side line")
        others = (other for other in parent.children if other is not child)
        study = self.changed(parent.id, children=(child, *others), end=None)
        is_closed, end = [*parent.line()][-1].end, [*child.line()][-1]
        return (
            study.changed(end.id, end=parent.end or End()) if is_closed and not end.end else study
        )

    def pruned(self) -> Study:
        """Without the move that led to the position on show, and all that follows it."""
        if self.turn == 0:
            return self
        parent = self.line[self.turn - 1]
        others = tuple(child for child in parent.children if child is not self.node)
        end, last = parent.end, [*self.node.line()][-1].end
        if self.node is parent.onward and (others or last):
            # The line now ends here, and no side line takes its place.
            end = replace(last or End(), winner=None, reason=None)
        return self.changed(parent.id, children=others, end=end).at_node(parent.id)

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
        comment, mark = verdict.added_to(node.comment if node.remark else "", node.mark)
        comment = comment if node.remark else joined(node.comment, comment)
        remark = parted(comment)[1] if verdict.mark else ""
        return study.changed(wanted, comment=comment, remark=remark, mark=mark)

    def reread(self, game: Game) -> Study:
        """With the names and texts of another reading of its game, and all the work on it."""
        new = Study.of(game)
        root = tree.reread(self.root, self.original, new.root)
        original = tree.reread(self.original, self.original, new.root)
        return replace(self, root=root, original=original, headers=new.headers)

    def concluded(self, game: Game) -> Study:
        """With the result and the players of a duel, unless it is on the line of another game."""
        node, end = self.line[-1], End(game.winner, game.reason, game.headers, True)
        is_own = node.end.can_go_on if node.end else not node.children
        return self.changed(self.last, end=end) if is_own and node.end != end else self
