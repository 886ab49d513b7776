"""What the page shows of the book."""

from typing import Any

from .._records.book import Book
from .._records.book_entry import RESULTS, counted
from .._values.board import Board
from .._values.color import Color
from .listing import players

# The panel travels with every redraw.
_MOST_MOVES, _MOST_GAMES = 50, 30
_OUTCOMES = {Color.WHITE: "1-0", Color.BLACK: "0-1", None: "*"}


def book_panel(book: Book, board: Board) -> dict[str, Any]:
    entry, games = book[board], []
    for place, game, winner in book._visitors(board, _MOST_GAMES):
        # Each turn adds one arrow.
        turn = len(board.arrows) - len(game.start.arrows)
        remark = "mirrored" * (game.board(turn) != board)
        games.append([f"{place} {turn}", _OUTCOMES[winner], players(game), remark])
    moves = [
        [str(row["move"]), f"{row['games']:,}", [row[result] for result in RESULTS]]
        for row in entry.rows[:_MOST_MOVES]
    ]
    return {
        "summary": entry._summary() if entry.games else _absence(book),
        "moves": [moves, _more(len(entry.rows) - len(moves), "rarer move")],
        "games": [games, _more(entry.games - len(games), "more game")],
    }


def _absence(book: Book) -> str:
    return "No game got here" + ("" if book._turns is None else f" by turn {book._turns}")


def _more(count: int, thing: str) -> str:
    return f"and {counted(count, thing)}" if count else ""
