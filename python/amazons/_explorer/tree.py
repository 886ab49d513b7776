"""A game and its variations as a tree of moves, which never changes: an edit copies one path."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence

from .._analysis.review import mark_in, parted
from .._core import Move
from .._values.board import Board
from .._values.color import Color
from .._values.game import Game, Properties

_ids = itertools.count()


@dataclasses.dataclass(frozen=True)
class End:
    """Where a line stops, and what is said of it. Any moves after it are side lines.

    `is_duel` says that it is a game from the Play tab, which can go on.
    """

    winner: Color | None = None
    reason: str | None = None
    headers: Mapping[str, str] = dataclasses.field(default_factory=dict)
    is_duel: bool = False

    @property
    def can_go_on(self) -> bool:
        return self.is_duel and self.winner is None


@dataclasses.dataclass(frozen=True, eq=False)
class Node:
    """A position.

    Attributes:
        move: What led to it. The root has none.
        children: The line goes on with the first, unless it has an `end` here.
        remark: The part of the comment that a review wrote.
        preface: The comment before the move, with which a variation began.
        mark: The verdict on the move.
        properties: SGF's, which are not shown. Those `before` are from where a variation began.
        time: What the mover had left after the move.
        id: Stays the same through edits.
    """

    move: Move | None = None
    children: tuple[Node, ...] = ()
    comment: str = ""
    remark: str = ""
    preface: str = ""
    mark: str = ""
    properties: Properties = dataclasses.field(default_factory=dict)
    before: Properties = dataclasses.field(default_factory=dict)
    time: float | None = None
    end: End | None = None
    id: int = dataclasses.field(default_factory=lambda: next(_ids))

    @property
    def words(self) -> str:
        """The user's part of the comment."""
        return parted(self.comment)[0] if self.remark else self.comment

    @property
    def onward(self) -> Node | None:
        return self.children[0] if self.children and not self.end else None

    @property
    def asides(self) -> tuple[Node, ...]:
        return self.children[bool(self.onward) :]

    def child(self, move: Move) -> Node | None:
        return next((child for child in self.children if child.move == move), None)

    def line(self) -> Iterator[Node]:
        """This node, and those with which its line goes on."""
        node: Node | None = self
        while node:
            yield node
            node = node.onward

    def path_to(self, wanted: int) -> list[Node]:
        """From this node to the one with that id. Empty if there is none."""
        if self.id == wanted:
            return [self]
        found = next(filter(None, (child.path_to(wanted) for child in self.children)), None)
        return [self, *found] if found else []


def edited(path: Sequence[Node], change: Callable[[Node], Node]) -> Node:
    """The root of a tree in which the last node of a path is changed."""
    node = change(path[-1])
    for parent in reversed(path[:-1]):
        children = tuple(node if child.id == node.id else child for child in parent.children)
        node = dataclasses.replace(parent, children=children)
    return node


def grown(game: Game, headers: Mapping[str, str], is_closed: bool = False) -> Node:
    """The tree of a game. The end of its main line gets `headers`. A closed line never grows."""
    moves, times, comments, variations = game.moves, game.times, game.comments, game.variations
    marks, properties = game.marks, game._properties
    claimed = game.winner is not None and game.reason != "no moves"
    ends = is_closed or claimed or headers or variations[len(moves)]
    end = End(game.winner, game.reason, headers) if ends else None
    onward: tuple[Node, ...] = ()
    for turn in range(len(moves), -1, -1):
        asides = (first for variation in variations[turn] for first in _firsts(variation))
        node = Node(None, (*onward, *asides), comments[turn], end=None if onward else end)
        node = dataclasses.replace(
            node, properties=properties.get(turn, {}), remark=parted(node.comment)[1]
        )
        if turn:
            time, mark = times[turn - 1] if times else None, marks[turn] or mark_in(node.comment)
            onward = (dataclasses.replace(node, move=moves[turn - 1], time=time, mark=mark),)
    return node


def _firsts(variation: Game) -> list[Node]:
    root = grown(variation, variation.headers)
    first = dataclasses.replace(root.children[0], preface=root.comment, before=root.properties)
    return [first, *root.children[1:]]


def reread(own: Node, old: Node, new: Node) -> Node:
    """A tree that grew from `old`, with the texts of `new` wherever it has not changed them."""
    names = "comment", "preface", "properties", "before", "end"
    kept = {name: getattr(new, name) for name in names if getattr(own, name) == getattr(old, name)}
    pairs = {a.id: (a, b) for a, b in zip(old.children, new.children, strict=False)}
    children = (reread(one, *pairs[one.id]) if one.id in pairs else one for one in own.children)
    return dataclasses.replace(own, children=tuple(children), **kept)


def as_game(start: Board, line: Sequence[Node], headers: Mapping[str, str], whole: bool) -> Game:
    """The game of a line, whose first node stands for `start`. If `whole`, with its variations."""
    moves, end = [node.move for node in line if node.move], line[-1].end
    variations = {}
    for turn, node in enumerate(line if whole else ()):
        if node.asides:
            board = Game(start, moves[:turn]).board()
            variations[turn] = [
                as_game(board, [Node(), *first.line()], {}, True) for first in node.asides
            ]
    comments, properties = [node.comment for node in line], [dict(n.properties) for n in line]
    for turn, node in enumerate(line[1:]):
        comments[turn] = "\n\n".join(filter(None, [comments[turn], node.preface]))
        for name, values in node.before.items():
            properties[turn][name] = [*properties[turn].get(name, ()), *values]
    return Game(
        start,
        moves,
        winner=end.winner if end else None,
        reason=end.reason if end else None,
        headers={**headers, **(end.headers if end else {})},
        times=[node.time for node in line[1:]],
        comments=dict(enumerate(comments)),
        variations=variations,
        marks={turn: node.mark for turn, node in enumerate(line) if turn},
    )._with_properties(dict(enumerate(properties)))
