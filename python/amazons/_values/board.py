"""A position, and the moves that led to it."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core
from .._core import Move
from .._pictures.board import draw
from .._pictures.html import image
from .._pictures.scene import Scene, as_chosen, as_heat, as_moves
from .._pictures.svg import as_svg
from .._support import checks
from .._support.pickles import PICKLE, exported
from .._support.stopping import watching
from .color import Color, as_color, optional_color
from .territory import Territory, measure, value_labels


@exported("amazons")
class Board:
    """A position that takes moves and takes them back.

    Boards are equal if their positions and variants are, however they got there.

    Args:
        setup: A preset (``standard``, ``cross``, ``8x8``, ``6x6``, ``6x6-4``), a FEN, a
            CGSuite position, the picture that ``str(board)`` gives, or a board.
        misere: Whether the side that cannot move wins. ``None`` keeps what the setup says.
        teams: Whether four seats play. ``None`` keeps what the setup says.
        first: ``"white"`` or ``"black"``. ``None`` keeps what the setup says.
    """

    __slots__ = ("_history",)
    _history: _core.History

    def __init__(
        self,
        setup: Board | str = "standard",
        *,
        misere: bool | None = None,
        teams: bool | None = None,
        first: Color | str | None = None,
    ) -> None:
        if not isinstance(setup, (Board, str)):
            raise checks.wrong_type("setup", "a preset's name, a FEN or a Board", setup)
        source = setup._history if isinstance(setup, Board) else _core.History(setup)
        self._history = source.restart(*variant(misere, teams, first))

    @staticmethod
    def _of(history: _core.History) -> Board:
        board = Board.__new__(Board)
        board._history = history
        return board

    @property
    def legal_moves(self) -> LegalMoves:
        """A lazy view of the legal moves, with ``len``, ``in`` and iteration."""
        return LegalMoves(self)

    @property
    def moves(self) -> tuple[Move, ...]:
        """The moves pushed since the start."""
        return tuple(self._history.moves())

    def push(self, move: Move | str) -> None:
        """Play a move, or raise `IllegalMoveError` with the reason."""
        self._history = self._history.after(move)

    def pop(self) -> Move:
        """Take back the last move and return it."""
        moves = self._history.moves()
        if not moves:
            raise IndexError("there is no move to take back")
        self._history = self._history.prefix(len(moves) - 1)
        return moves[-1]

    def decode(self, ids: ArrayLike) -> Move:
        """The move that a row of three square ids names, as in `Positions`. It may be illegal."""
        row, names = np.asarray(ids), self._history.letters()
        if row.dtype.kind not in "iu":
            raise TypeError(f"ids must be integers, not {row.dtype}")
        if row.shape != (3,) or not 0 <= row.min() <= row.max() < len(names):
            found = row.tolist() if row.size <= 3 else f"an array of shape {row.shape}"
            raise ValueError(f"a move is three square ids from 0 to {len(names) - 1}, not {found}")
        return Move(*(names[square][0] for square in row))

    @property
    def turn(self) -> Color:
        """The side to move."""
        return Color(self._history.seat % 2)

    @property
    def seat(self) -> int:
        """The seat that acts: 0 to 3 with teams, where a partner stands in for a stuck seat."""
        return self._history.seat

    @property
    def is_over(self) -> bool:
        """Whether the side to move has no move."""
        return self._history.winner is not None

    @property
    def winner(self) -> Color | None:
        """The winner, or ``None`` while the game goes on."""
        return optional_color(self._history.winner)

    @property
    def misere(self) -> bool:
        """Whether the side that cannot move wins."""
        return self._history.misere

    @property
    def teams(self) -> bool:
        """Whether four seats play."""
        return self._history.teams

    @property
    def width(self) -> int:
        """The number of files."""
        return self._history.width

    @property
    def height(self) -> int:
        """The number of ranks."""
        return self._history.height

    def amazons(self, color: Color | str) -> list[str]:
        """The squares of a side's amazons, by file and then rank."""
        return self._history.amazons(as_color("color", color))

    @property
    def arrows(self) -> list[str]:
        """The squares that arrows block, by file and then rank."""
        return self._history.arrows()

    def fen(self) -> str:
        """The position as a FEN, which does not say whether play is misère."""
        return self._history.fen()

    def copy(self) -> Board:
        """An independent board with the same position and moves."""
        return Board._of(self._history)

    def perft(self, depth: int) -> int:
        """The number of ways to play `depth` whole turns."""
        with watching("perft") as poll:
            return self._history.perft(checks.integer("depth", depth, 0, 128), poll)

    def territory(self) -> Territory:
        """Who is nearer to each square, the totals, and the regions with their counts."""
        return measure(self._history)

    def observation(self, territory: checks.Territory = False) -> NDArray[np.uint8]:
        """The planes that `Env` shows at the start of this turn: ``(planes, height, width)``."""
        return self._history.observation(checks.territory(territory))

    def svg(
        self,
        *,
        size: int | None = None,
        coordinates: bool = True,
        last_move: bool = True,
        targets: bool | str = False,
        territory: bool = False,
        regions: bool = False,
        values: bool = False,
        heat: ArrayLike | None = None,
        moves: Sequence[Move | str] = (),
    ) -> str:
        """The position as SVG text, which a notebook shows as a picture.

        Args:
            size: The width in pixels. By default a square is 48 wide.
            coordinates: Name the files and ranks.
            last_move: Trace the last move and its arrow.
            targets: Light the legal squares: with ``True`` the amazons that can move, with
                ``"d1"`` where that amazon can go, and with ``"d1-d7"`` where it can then shoot.
            territory: Shade the squares to which each side is nearer by queen moves.
            regions: Shade the regions that one side owns, and count each region.
            values: The same, with each small region's combinatorial game value in place of its
                count, or its mean and temperature where the value is long.
            heat: A number for each square, ``(height, width)`` or flat in the order of the
                actions. Squares whose number is 0, masked or not finite stay plain.
            moves: Legal moves to suggest, the best first.
        """
        regions, values = checks.flag("regions", regions), checks.flag("values", values)
        scene = Scene(
            self._history,
            coordinates=checks.flag("coordinates", coordinates),
            last_move=checks.flag("last_move", last_move),
            chosen=as_chosen(targets),
            territory=checks.flag("territory", territory),
            regions=self.territory().regions if regions or values else (),
            values=value_labels(self._history) if values else (),
            heat=None if heat is None else as_heat(heat, (self.height, self.width)),
            moves=as_moves(moves, self._history),
        )
        return as_svg(draw(scene)[0], None if size is None else checks.integer("size", size))

    def _repr_svg_(self) -> str:
        return str(self.svg())

    def _repr_html_(self) -> str:
        return str(image(self.svg(), self.fen()))

    def _thumbnail(self, **options: Any) -> str:
        """A picture that leaves room for text beside it."""
        return self.svg(size=max(280, 38 * self.width), **options)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Board):
            return NotImplemented
        return self._history.same_position(other._history)

    def __str__(self) -> str:
        return self._history.picture()

    def __repr__(self) -> str:
        return f"Board({self.fen()!r}{', misere=True' if self.misere else ''})"

    def __getstate__(self) -> dict[str, Any]:
        return PICKLE.stamped(game=_core.Game(self._history, [], None, None, []).save())

    def __setstate__(self, state: dict[str, Any]) -> None:
        PICKLE.check(state, "this pickle")
        self._history = _core.Game.load(state["game"]).history


class LegalMoves(Collection[Move]):
    """The legal moves of a board, as it stands when asked."""

    def __init__(self, board: Board) -> None:
        self._board = board

    def __len__(self) -> int:
        return self._board._history.count_moves()

    def __contains__(self, move: object) -> bool:
        return isinstance(move, (Move, str)) and self._board._history.is_legal(move)

    def __iter__(self) -> Iterator[Move]:
        return _in_growing_batches(self._board._history)

    def __repr__(self) -> str:
        first = self._board._history.legal_moves(0, 4)
        more = ["..."] if len(self) > len(first) else []
        return f"<{len(self)} legal moves: {', '.join([*map(str, first), *more])}>"


def _in_growing_batches(history: _core.History) -> Iterator[Move]:
    done = 0
    while batch := history.legal_moves(done, 16 + 4 * done):
        yield from batch
        done += len(batch)


def variant(
    misere: bool | None, teams: bool | None, first: Color | str | None
) -> tuple[bool | None, bool | None, Color | None]:
    return (
        None if misere is None else checks.flag("misere", misere),
        None if teams is None else checks.flag("teams", teams),
        None if first is None else as_color("first", first),
    )


def playable(start: Board) -> Board:
    """A board on which a game is to start."""
    if start.is_over:
        raise _core.InvalidPositionError("the game is already over in this position")
    return start


def unfinished(board: Board) -> _core.History:
    """The inside of a board on which a move is wanted."""
    if not isinstance(board, Board):
        raise checks.wrong_type("board", "a Board", board)
    if board.is_over:
        raise _core.InvalidPositionError("the game is over, so there is no move to find")
    return board._history
