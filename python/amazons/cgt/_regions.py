"""The values of a board and of its regions."""

from .. import _core
from .._models.searching import Limits
from .._support import checks
from .._support.stopping import watching
from .._values.board import Board
from .._values.territory import Region, adding
from ._value import Value


def value(board: Board, *, seconds: float = 1) -> Value | None:
    """The canonical form of a position, whoever is to move. White is Left.

    It is ``None`` if the time or the memory runs out. Misère and teams are a `ValueError`.
    """
    history, budget = _history(board), Limits.checked(None, seconds).or_a_second()
    with watching("valuing") as poll:
        found = _core.board_value(history, budget, poll)
    return found and Value._of(found)


def values(board: Board, *, seconds: float = 1) -> list[tuple[Region, Value | None]]:
    """Each region that holds an amazon, as `Board.territory` gives it, with its `value`.

    The regions share the time, and the smallest go first.
    """
    history, budget = _history(board), Limits.checked(None, seconds).or_a_second()
    with watching("valuing") as poll:
        found = _core.region_values(history, board.width * board.height, budget, poll)
    pairs = zip(board.territory().regions, found, strict=True)
    return [(region, one and Value._of(one)) for region, one in pairs if region.amazons]


def _history(board: Board) -> _core.History:
    if not isinstance(board, Board):
        raise checks.wrong_type("board", "a Board", board)
    return adding(board._history)
