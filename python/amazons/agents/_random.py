"""The weakest agent."""

from __future__ import annotations

from typing import Any

from .. import _checks, _core
from .._board import Board, unfinished
from .._clock import Clock
from .._stored import check_version, exported, versioned


@exported("amazons.agents")
class Random:
    """Chooses the amazon, its destination and the arrow, each uniformly."""

    def __init__(self, *, seed: int | None = None) -> None:
        self._stream = _core.Stream(_checks.seed(seed), 0)

    def select(self, board: Board, clock: Clock | None = None) -> _core.Move:
        """Draw a move."""
        move = self._stream.random_move(unfinished(board))
        assert move is not None
        return move

    def for_game(self, seed: int) -> Random:
        """A player whose moves depend on this seed alone."""
        return Random(seed=seed)

    def __repr__(self) -> str:
        return "random"

    def __getstate__(self) -> dict[str, Any]:
        return versioned(stream=self._stream.save())

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_version(state)
        self._stream = _core.Stream.load(state["stream"])
