"""The agents that do not look ahead."""

from __future__ import annotations

import functools
from typing import Any, TypeVar

from .. import _core
from .._support import checks
from .._support.pickles import PICKLE, exported
from .._values.board import Board, unfinished
from .._values.clock import Clock

S = TypeVar("S", bound="_Seeded")

_ALL_MOVES = 2**32 - 1
_greedy = functools.lru_cache(_core.Player.greedy)


class _Seeded:
    """An agent whose only state is a random stream."""

    @property
    def _player(self) -> _core.Player:
        raise NotImplementedError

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
        return PICKLE.stamped(stream=self._rng.save(), attributes=attributes)

    def __setstate__(self, state: dict[str, Any]) -> None:
        PICKLE.check(state, "this pickle")
        vars(self).update(state["attributes"], _rng=_core.Rng.load(state["stream"]))


@exported("amazons.agents")
class Random(_Seeded):
    """Chooses the amazon, its destination and the arrow, each uniformly."""

    _player = _core.Player.random()


@exported("amazons.agents")
class Greedy(_Seeded):
    """Plays the best move by the evaluation ``classic``, one turn deep.

    Args:
        moves: Look at only this many legal moves, drawn uniformly. With fewer it is weaker, and
            quicker. ``None`` is all.
        epsilon: The probability, at each turn, that it plays a move drawn uniformly, without
            looking.
        seed: Decides those draws, and breaks ties.
    """

    # Older pickles, and subclasses with a constructor of their own, lack these.
    _moves: int | None = None
    _epsilon = 0.0

    def __init__(
        self, moves: int | None = None, *, epsilon: float = 0.0, seed: int | None = None
    ) -> None:
        super().__init__(seed=seed)
        self._moves = None if moves is None else checks.integer("moves", moves)
        self._epsilon = checks.between("epsilon", epsilon, 0, 1)

    @property
    def _player(self) -> _core.Player:
        return _greedy(min(self._moves or _ALL_MOVES, _ALL_MOVES), self._epsilon)

    def __repr__(self) -> str:
        options = {"moves": self._moves, "epsilon": self._epsilon}
        given = ",".join(f"{name}={value}" for name, value in options.items() if value)
        return f"{super().__repr__()}:{given}".rstrip(":")
