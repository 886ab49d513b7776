"""Changing a position. Each change is written as a FEN, so the core judges the result."""

from .. import _core
from .._pictures.scene import SEATS
from .._values.board import Board


def painted(board: Board, square: str, letter: str) -> Board:
    """With a piece on a square, or without it if it was there already."""
    pieces = dict(board._history.letters())
    pieces[square] = "." if pieces[square] == letter else letter
    return _arranged(board, "".join(pieces.values()), due(board))


def emptied(board: Board) -> Board:
    """A game for teams needs an amazon for every seat, so one of each stays."""
    squares = "".join(dict(board._history.letters()).values())
    kept = {squares.index(seat): seat for seat in SEATS} if board.teams else {}
    return _arranged(board, "".join(kept.get(n, ".") for n in range(len(squares))), due(board))


def with_due(board: Board, seat: str) -> Board:
    return _arranged(board, "".join(dict(board._history.letters()).values()), seat)


def pasted(board: Board, text: str) -> Board:
    """A FEN does not say whether play is misère, nor a preset whether teams play. Those stay."""
    is_preset = text.strip().lower() in _core.PRESETS
    return Board(text, misere=board.misere or None, teams=(board.teams and is_preset) or None)


def due(board: Board) -> str:
    """FEN's name for the seat whose turn it is."""
    return board.fen().split()[1]


def _arranged(board: Board, squares: str, seat: str) -> Board:
    ranks = (squares[start : start + board.width] for start in range(0, len(squares), board.width))
    return Board(f"{'/'.join(ranks)} {seat}", misere=board.misere)
