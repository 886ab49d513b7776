"""The agents that do not look ahead."""

from __future__ import annotations

from typing import Any, TypeVar

from .. import _core
from .._support import checks
from .._support.pickles import check_version, exported, versioned
from .._values.board import Board, unfinished
from .._values.clock import Clock

S = TypeVar("S", bound="_Seeded")


class _Seeded:
    """An agent whose only state is a random stream."""

    def __init__(self, *, seed: int | None = None) -> None:
        self._stream = _core.Stream(checks.seed(seed), 0)

    def for_game(self: S, seed: int) -> S:
        """A player whose moves depend on this seed alone."""
        player = object.__new__(type(self))
        vars(player).update(vars(self), _stream=_core.Stream(checks.seed(seed), 0))
        return player

    def __repr__(self) -> str:
        return type(self).__name__.lower()

    def __getstate__(self) -> dict[str, Any]:
        attributes = {name: value for name, value in vars(self).items() if name != "_stream"}
        return versioned(stream=self._stream.save(), attributes=attributes)

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_version(state)
        vars(self).update(state["attributes"], _stream=_core.Stream.load(state["stream"]))


@exported("amazons.agents")
class Random(_Seeded):
    """Chooses the amazon, its destination and the arrow, each uniformly."""

    def select(self, board: Board, clock: Clock | None = None) -> _core.Move:
        """Draw a move."""
        move = self._stream.random_move(unfinished(board))
        assert move is not None
        return move


@exported("amazons.agents")
class Greedy(_Seeded):
    """Plays the best move by the evaluation, one turn deep. The seed breaks ties."""

    def select(self, board: Board, clock: Clock | None = None) -> _core.Move:
        """Evaluate every move, and return the best."""
        move = self._stream.greedy_move(unfinished(board))
        assert move is not None
        return move
