"""The agents that do not look ahead."""

from __future__ import annotations

from typing import Any, ClassVar, TypeVar

from .. import _core
from .._support import checks
from .._support.pickles import check_version, exported, versioned
from .._values.board import Board, unfinished
from .._values.clock import Clock

S = TypeVar("S", bound="_Seeded")


class _Seeded:
    """An agent whose only state is a random stream."""

    _player: ClassVar[_core.Player]

    def __init__(self, *, seed: int | None = None) -> None:
        self._rng = _core.Rng(checks.seed(seed), 0)

    def select(self, board: Board, clock: Clock | None = None) -> _core.Move:
        """Choose a move."""
        move = self._player.choose(unfinished(board), self._rng)
        assert move is not None
        return move

    def for_game(self: S, seed: int) -> S:
        """A player whose moves depend on this seed alone."""
        player = object.__new__(type(self))
        vars(player).update(vars(self), _rng=_core.Rng(checks.seed(seed), 0))
        return player

    def __repr__(self) -> str:
        return type(self).__name__.lower()

    def __getstate__(self) -> dict[str, Any]:
        attributes = {name: value for name, value in vars(self).items() if name != "_rng"}
        return versioned(stream=self._rng.save(), attributes=attributes)

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_version(state)
        vars(self).update(state["attributes"], _rng=_core.Rng.load(state["stream"]))


@exported("amazons.agents")
class Random(_Seeded):
    """Chooses the amazon, its destination and the arrow, each uniformly."""

    _player = _core.Player.random()


@exported("amazons.agents")
class Greedy(_Seeded):
    """Plays the best move by the evaluation ``classic``, one turn deep. The seed breaks ties."""

    _player = _core.Player.greedy()
