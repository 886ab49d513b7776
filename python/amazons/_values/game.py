"""The record of one game."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator, Mapping
from types import MappingProxyType
from typing import Any

from .. import _core
from .._core import Move
from .._pictures import html
from .._support import checks
from .._support.pickles import PICKLE, exported
from .board import Board
from .color import Color, as_color, optional_color

# SGF's properties that mean nothing to the game, by name. They are kept to be written again.
Properties = dict[str, list[str]]
# The one in which a review keeps White's score in a position.
SCORE = "VAMZ"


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
        comments: For some `n`, text about the position after `n` turns.
        variations: For some `n`, games that start from ``board(n)``. They may have their own, 128
            deep.
        marks: For some `n` from 1, a verdict on the `n`th move: ``!!``, ``!``, ``!?``, ``?!``,
            ``?`` or ``??``. Comments, variations and marks take no part in ``==``.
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
        comments: Mapping[int, str] | None = None,
        variations: Mapping[int, Iterable[Game]] | None = None,
        marks: Mapping[int, str] | None = None,
    ) -> None:
        if isinstance(moves, str):
            raise checks.wrong_type("moves", "a list of moves", moves)
        winner = None if winner is None else as_color("winner", winner)
        self._record = _core.Game(Board(start)._history, list(moves), winner, reason, list(times))
        notes = [(turn, text, "") for turn, text in _texts("comment", comments)]
        notes += [(turn, "", sign) for turn, sign in _texts("mark", marks)]
        lines = _by_turn("variations", variations)
        if notes or lines:
            whole = [(turn, game._whole()) for turn, games in lines for game in each_game(games)]
            self._record = self._record.annotated(notes, whole)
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
    def _properties(self) -> dict[int, Properties]:
        return self._record.properties

    def _with_properties(self, properties: dict[int, Properties]) -> Game:
        """They take the place of any with the same turn and name."""
        return Game._of(self._whole().with_properties(properties))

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

    @property
    def comments(self) -> Mapping[int, str]:
        """Text about the position after `n` turns. An `n` that has none gives ``""``."""
        return MappingProxyType(_Sparse(self._record.comments, ""))

    @property
    def marks(self) -> Mapping[int, str]:
        """The verdict on the `n`th move, such as ``"??"``. An `n` that has none gives ``""``."""
        return MappingProxyType(_Sparse(self._record.marks, ""))

    @property
    def variations(self) -> Mapping[int, tuple[Game, ...]]:
        """The games that start from ``board(n)``. An `n` that has none gives ``()``."""
        found = {n: tuple(map(Game._of, lines)) for n, lines in self._record.variations.items()}
        return MappingProxyType(_Sparse(found, ()))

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
        return self._record.plays_as(other._record) and self.headers == other.headers

    def _result(self) -> str:
        if self.winner is None:
            return "unfinished"
        return f"{self.winner.name.title()} wins" + (f" ({self.reason})" if self.reason else "")

    def __repr__(self) -> str:
        return f"<Game of {len(self._record.history)} turns: {self._result()}>"

    def _repr_html_(self) -> str:
        white, black = (self.headers.get(side, side.title()) for side in ("white", "black"))
        others = [pair for pair in self.headers.items() if pair[0] not in ("white", "black")]
        end, turns, marks = self.board(), len(self.moves), self.marks
        return html.beside(
            end._thumbnail(),
            end.fen(),
            html.heading(f"{white} against {black}"),
            html.note(f"{self._result().capitalize()}, after {turns} turn{'s' * (turns != 1)}"),
            html.moves(f"{n:2}. {move}{marks[n]}" for n, move in enumerate(self.moves, 1)),
            html.table([*others, *((f"After {n}", text) for n, text in self.comments.items())]),
        )

    def __getstate__(self) -> dict[str, Any]:
        return PICKLE.stamped(game=self._whole().save())

    def __setstate__(self, state: dict[str, Any]) -> None:
        PICKLE.check(state, "this pickle")
        self._record = _core.Game.load(state["game"])
        self.headers = dict(self._record.headers)


class _Sparse(dict[int, Any]):
    """Lists only the turns that have something."""

    def __init__(self, found: Mapping[int, Any], nothing: Any) -> None:
        super().__init__(found)
        self._nothing = nothing

    def __missing__(self, turn: int) -> Any:
        return self._nothing


def _by_turn(name: str, given: Mapping[int, Any] | None) -> list[tuple[int, Any]]:
    if not isinstance(given, Mapping | None):
        raise checks.wrong_type(name, "a dict whose keys are turns", given)
    return [(checks.integer(f"a key of {name}", n, 0), one) for n, one in (given or {}).items()]


def _texts(what: str, given: Mapping[int, str] | None) -> list[tuple[int, str]]:
    for _, text in (texts := _by_turn(f"{what}s", given)):
        if not isinstance(text, str):
            raise checks.wrong_type(f"a {what}", "text", text)
    return texts


def each_game(games: Game | Iterable[Game]) -> Iterator[Game]:
    """One game or many, checked one by one."""
    if not isinstance(games, (Game, Iterable)):
        raise checks.wrong_type("games", "a Game or a list of them", games)
    for game in [games] if isinstance(games, Game) else games:
        if not isinstance(game, Game):
            raise checks.wrong_type("each of the games", "a Game", game)
        yield game


def score_in(properties: Properties) -> float | None:
    """White's, if a review has left it with this position."""
    with contextlib.suppress(KeyError, ValueError):
        if -1 <= (score := float(properties[SCORE][0])) <= 1:
            return score
    return None
