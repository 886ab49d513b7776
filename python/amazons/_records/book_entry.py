"""What a book says of one position."""

import dataclasses
from typing import Any

from .._pictures import html
from .._support import terminal
from .._support.pickles import Result
from .._values.board import Board

RESULTS = "white", "undecided", "black"
_ROWS_SHOWN = 10
_MOVES_DRAWN = 3


def counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'s' * (number != 1)}"


@dataclasses.dataclass(frozen=True, repr=False)
class Entry(Result):
    """What a `Book` says of one position.

    Attributes:
        board: The position.
        games: How many reached it. Those that stop there are in no row.
        rows: A dict for each ``move``, as it is played on `board`, the commonest first: its
            ``games``, and how many of those ``white`` won, ``black`` won, or are ``undecided``.
    """

    board: Board
    games: int
    rows: list[dict[str, Any]]

    def _summary(self) -> str:
        return f"{counted(self.games, 'game')}, {counted(len(self.rows), 'move')}"

    def _rest(self) -> list[str]:
        rest = self.rows[_ROWS_SHOWN:]
        games = counted(sum(row["games"] for row in rest), "game")
        return [f"and {counted(len(rest), 'more move')}, in {games}"] if rest else []

    def __repr__(self) -> str:
        titles = "move", "games", "white", "black", "undecided"
        rows = [titles, *([str(row[title]) for title in titles] for row in self.rows[:_ROWS_SHOWN])]
        table = terminal.table(rows, "<>>>>") if self.rows else []
        return terminal.lines(self._summary(), *table, *self._rest())

    def _repr_html_(self) -> str:
        rows = [
            (row["move"], f"{row['games']:,}", html.results(*(row[name] for name in RESULTS)))
            for row in self.rows[:_ROWS_SHOWN]
        ]
        drawn = [row["move"] for row in self.rows[:_MOVES_DRAWN]]
        return html.beside(
            self.board._thumbnail(moves=drawn, last_move=False),
            self.board.fen(),
            html.heading(self._summary()),
            html.table(
                rows, ["Move", "Games", "White wins, undecided, Black wins"] if rows else ()
            ),
            *map(html.note, self._rest()),
        )
