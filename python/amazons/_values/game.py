"""The record of one game."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from .. import _core
from .._core import Move
from .._pictures import html
from .._support import checks
from .._support.pickles import check_version, exported, versioned
from .board import Board
from .color import Color, as_color, optional_color


@exported("amazons")
class Game:
    """A start, the moves played from it, and the result. Only `headers` can be changed.

    Args:
        start: A board, a preset's name or a FEN.
        moves: Each is checked.
        winner: Needed only if the game ended before the last possible move.
        reason: ``no moves``, ``resignation``, ``agreement``, ``time`` or ``illegal move``.
        headers: Text about the game, such as ``white`` and ``black``, the players' names.
        times: The seconds that the mover had left after each move, if there was a clock.
    """

    __slots__ = ("_record", "headers")
    _record: _core.Game
    headers: dict[str, str]

    def __init__(
        self,
        start: Board | str = "standard",
        moves: Iterable[Move | str] = (),
        *,
        winner: Color | str | None = None,
        reason: str | None = None,
        headers: Mapping[str, str] | None = None,
        times: Iterable[float | None] = (),
    ) -> None:
        if isinstance(moves, str):
            raise checks.wrong_type("moves", "a list of moves", moves)
        winner = None if winner is None else as_color("winner", winner)
        self._record = _core.Game(Board(start)._history, list(moves), winner, reason, list(times))
        self.headers = dict(headers or {})
        self._whole()

    @staticmethod
    def _of(record: _core.Game) -> Game:
        game = Game.__new__(Game)
        game._record, game.headers = record, dict(record.headers)
        return game

    def _whole(self) -> _core.Game:
        """The native record, with the headers as they now are."""
        for text in (*self.headers, *self.headers.values()):
            if not isinstance(text, str):
                raise checks.wrong_type("a header's name and value", "text", text)
        return self._record.with_headers(list(self.headers.items()))

    @property
    def start(self) -> Board:
        """The position before the first move."""
        return self.board(0)

    @property
    def moves(self) -> tuple[Move, ...]:
        """The moves, in order."""
        return tuple(self._record.history.moves())

    @property
    def winner(self) -> Color | None:
        """The winner, or ``None`` if the game is unfinished."""
        return optional_color(self._record.winner)

    @property
    def reason(self) -> str | None:
        """Why the game ended, or ``None`` if it is unfinished or its record does not say."""
        return self._record.reason

    @property
    def times(self) -> tuple[float | None, ...]:
        """The seconds that the mover had left after each move. Empty without a clock."""
        return tuple(self._record.times)

    def board(self, n: int = -1) -> Board:
        """The position after `n` turns. A negative `n` counts back, and -1 is the last position."""
        history = self._record.history
        n = checks.integer("n", n, -(2**63))
        if not -len(history) - 1 <= n <= len(history):
            raise IndexError(f"there is no position {n} in a game of {len(history)} turns")
        return Board._of(history.prefix(n % (len(history) + 1)))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Game):
            return NotImplemented
        same = self._record.with_headers([]) == other._record.with_headers([])
        return same and self.headers == other.headers

    def _result(self) -> str:
        if self.winner is None:
            return "unfinished"
        return f"{self.winner.name.title()} wins" + (f" ({self.reason})" if self.reason else "")

    def __repr__(self) -> str:
        return f"<Game of {len(self._record.history)} turns: {self._result()}>"

    def _repr_html_(self) -> str:
        white, black = (self.headers.get(side, side.title()) for side in ("white", "black"))
        others = [pair for pair in self.headers.items() if pair[0] not in ("white", "black")]
        end, turns = self.board(), len(self.moves)
        return html.beside(
            end._thumbnail(),
            end.fen(),
            html.heading(f"{white} against {black}"),
            html.note(f"{self._result().capitalize()}, after {turns} turn{'s' * (turns != 1)}"),
            html.moves(f"{turn:2}. {move}" for turn, move in enumerate(self.moves, 1)),
            html.table(others),
        )

    def __getstate__(self) -> dict[str, Any]:
        return versioned(game=self._whole().save())

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_version(state)
        self._record = _core.Game.load(state["game"])
        self.headers = dict(self._record.headers)


def each_game(games: Game | Iterable[Game]) -> Iterator[Game]:
    """One game or many, checked one by one."""
    if not isinstance(games, (Game, Iterable)):
        raise checks.wrong_type("games", "a Game or a list of them", games)
    for game in [games] if isinstance(games, Game) else games:
        if not isinstance(game, Game):
            raise checks.wrong_type("each of the games", "a Game", game)
        yield game
