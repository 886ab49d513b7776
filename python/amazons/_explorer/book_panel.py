"""What the page shows of the book."""

from typing import Any

from .._records.book import Book
from .._records.book_entry import RESULTS, counted
from .._records.page import players
from .._values.board import Board
from .._values.color import Color

# The panel travels with every redraw.
_MOST_MOVES, _MOST_GAMES = 50, 30
_OUTCOMES = {Color.WHITE: "1-0", Color.BLACK: "0-1", None: "*"}


def book_panel(book: Book, board: Board, more: int) -> dict[str, Any]:
    """Each request for `more` doubles the games."""
    entry, games = book[board], []
    for place, game, winner in book._visitors(board, min(_MOST_GAMES << more, len(book))):
        # Each turn adds one arrow.
        turn = len(board.arrows) - len(game.start.arrows)
        remarks = ["mirrored"] * (game.board(turn) != board) + ["inferred"] * (
            winner != game.winner
        )
        name = f"{place + 1}. {players(game)}"
        games.append([f"{place} {turn}", _OUTCOMES[winner], name, ", ".join(remarks)])
    moves = [
        [str(row["move"]), f"{row['games']:,}", [row[result] for result in RESULTS]]
        for row in entry.rows[:_MOST_MOVES]
    ]
    return {
        "position": board.fen(),
        "summary": entry._summary() if entry.games else _absence(book),
        "moves": [moves, _more(len(entry.rows) - len(moves), "rarer move")],
        "games": [games, _more(entry.games - len(games), "more game")],
    }


def _absence(book: Book) -> str:
    return "No game got here" + ("" if book._turns is None else f" by turn {book._turns}")


def _more(count: int, thing: str) -> str:
    return f"and {counted(count, thing)}" if count else ""
