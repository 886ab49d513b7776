"""`Book`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from .. import _core
from .._support import checks
from .._support.pickles import PICKLE, exported
from .._support.stopping import watching
from .._values.board import Board
from .._values.color import Color, optional_color
from .._values.game import Game
from .book_entry import Entry, counted
from .book_sources import Source, games_in

# No board has more squares.
_LONGEST_GAME = 128


@exported("amazons")
class Book:
    """An index of the positions in some games. ``book[board]`` gives an `Entry`.

    Games meet where they have the same position, by whatever moves, and so never across sizes or
    variants. Only main lines count. A game that states no winner goes to the side that a short
    search proves to win from its last position, and is otherwise undecided.

    Args:
        games: A `Game`, a file that `read` takes, a shard or folder from `selfplay.generate`, or
            a list of those.
        turns: How many of each game to index. The default is all.
        symmetric: Whether mirrored and rotated boards count as one.
    """

    def __init__(
        self, games: Source | Iterable[Source], turns: int | None = None, symmetric: bool = True
    ) -> None:
        self._turns = None if turns is None else checks.integer("turns", turns, 0)
        self._symmetric = checks.flag("symmetric", symmetric)
        self._games = tuple(games_in(games))
        depth = _LONGEST_GAME if self._turns is None else self._turns, self._symmetric
        done = _core.Counter()
        with watching("indexing", lambda: f"{done.read():,} of {len(self):,} games") as poll:
            self._index = _core.Book(self._records(), depth, done, (_core.CORES, poll))

    def _records(self) -> list[_core.Game]:
        return [game._record for game in self._games]

    def __getitem__(self, board: Board | str) -> Entry:
        history = _history(board)
        count, _ = self._index.games(history, 0)
        return Entry(Board._of(history), count, self._index.rows(history))

    def __contains__(self, board: Board | str) -> bool:
        return self._index.games(_history(board), 0)[0] > 0

    # Python would otherwise iterate by looking up 0, 1, 2 and so on.
    __iter__ = None

    def __len__(self) -> int:
        return len(self._games)

    def games(self, board: Board | str) -> list[Game]:
        """The games that reached a position, in the order given, and as they were played."""
        return [self._games[n] for n in self._index.games(_history(board), len(self))[1]]

    def _visitors(self, board: Board, most: int) -> list[tuple[int, Game, Color | None]]:
        """The first of those, each with its place and the winner that is counted."""
        _, places = self._index.games(board._history, most)
        return [(n, self._games[n], optional_color(self._index.winner(n))) for n in places]

    def openings(self, turns: int, count: int | None = None) -> list[Game]:
        """The commonest distinct lines of that many turns, for ``match(openings=)``.

        Lines that meet count as one, and the commonest of them stands for all. A line that ends
        the game is left out.

        Args:
            turns: At most the book's own.
            count: The most to give. The default is all.
        """
        turns = checks.integer("turns", turns, 0)
        if self._turns is not None and turns > self._turns:
            raise ValueError(f"turns must be at most the book's {self._turns}, not {turns}")
        count = len(self) if count is None else checks.integer("count", count, 0)
        with watching("openings") as poll:
            lines = _core.openings(self._records(), (turns, self._symmetric), count, poll)
        return list(map(Game._of, lines))

    def __repr__(self) -> str:
        depth = "" if self._turns is None else f", to turn {self._turns}"
        return f"<Book of {counted(len(self), 'game')}{depth}>"

    def __getstate__(self) -> dict[str, Any]:
        return PICKLE.stamped(games=self._games, turns=self._turns, symmetric=self._symmetric)

    def __setstate__(self, state: dict[str, Any]) -> None:
        PICKLE.check(state, "this pickle")
        Book.__init__(self, state["games"], state["turns"], state["symmetric"])


def _history(board: Board | str) -> _core.History:
    if not isinstance(board, (Board, str)):
        raise checks.wrong_type("board", "a Board, a preset's name or a FEN", board)
    return (Board(board) if isinstance(board, str) else board)._history
