"""The engine as an agent."""

from __future__ import annotations

import dataclasses
from typing import Any

from .. import _core
from .._analysis.evaluators import EvaluationLike, Weights, as_weights
from .._support import checks
from .._support.pickles import check_version, exported, versioned
from .._support.stopping import check_stop
from .._values.board import Board, unfinished
from .._values.clock import Clock, optional_clock
from .._values.color import Color, as_color

_NODES_TO_CHECK_AN_OFFER = 100_000


@exported("amazons.agents")
class Search:
    """The engine: a tree search that hands over to the solver in the endgame.

    It stops at the first limit that it meets. Given a clock it also budgets its own time, and
    with no limit at all it takes a second a turn.

    Args:
        nodes: Positions to evaluate each turn. With one thread and a seed, play repeats exactly.
        seconds: The time for each turn.
        threads: They share one tree.
        seed: Chooses among equal moves.
        evaluation: As for `analyse`. Its weights are copied as they are now.
    """

    def __init__(
        self,
        *,
        nodes: int | None = None,
        seconds: float | None = None,
        threads: int = 1,
        seed: int | None = None,
        evaluation: EvaluationLike = None,
    ) -> None:
        limited = nodes is not None or seconds is not None
        self.nodes, self.seconds = checks.budget(nodes, seconds) if limited else (None, None)
        self.threads, self._seed = checks.threads(threads), checks.seed(seed)
        self._weights = as_weights(evaluation)
        self._engine = _core.Engine(self._weights.native, self.threads, self._seed)

    def select(self, board: Board, clock: Clock | None = None) -> _core.Move:
        """Search, keeping what the last search knew of this position."""
        self._weights.for_position(history := unfinished(board))
        nodes, seconds = self.nodes, self.seconds
        if clock := optional_clock(clock):
            paced = _core.seconds_on_clock(history, clock.remaining(board.turn), clock.increment)
            seconds = min(paced, seconds or paced)
        else:
            nodes, seconds = checks.budget(nodes, seconds)
        move = self._engine.best(history, (nodes, seconds), check_stop)
        assert move is not None
        return move

    def _player_for(self, start: Board) -> _core.Player:
        evaluator = self._weights.for_position(start._history)
        return _core.Player.search(
            evaluator, *checks.budget(self.nodes, self.seconds), self.threads
        )

    def accept(self, board: Board, winner: Color | str) -> bool:
        """Agree to a win, and to a loss only if the solver proves it."""
        history, winner = unfinished(board), as_color("winner", winner)
        if winner != board.turn:
            return True
        evaluator, budget = self._weights.for_position(history), (_NODES_TO_CHECK_AN_OFFER, None)
        proven, _ = _core.solve(history, evaluator, budget, _core.Counter(), (1, check_stop))
        return proven == winner

    def for_game(self, seed: int) -> Search:
        """A player with a tree of its own, whose moves depend on this seed."""
        player = object.__new__(type(self))
        vars(player).update(vars(self))
        Search.__init__(player, **self._limits(), seed=seed, evaluation=self._weights)
        return player

    def _limits(self) -> dict[str, Any]:
        return {"nodes": self.nodes, "seconds": self.seconds, "threads": self.threads}

    def __repr__(self) -> str:
        limits = [*self._limits().items(), ("evaluation", self._weights.name)]
        given = [f"{k}={v}" for k, v in limits if v is not None and (k, v) != ("threads", 1)]
        return ":".join(["search", ",".join(given)]).rstrip(":")

    def __getstate__(self) -> dict[str, Any]:
        # The tree is a cache, and is left behind.
        return versioned(
            options={**self._limits(), "seed": self._seed},
            evaluation=dataclasses.astuple(self._weights),
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_version(state)
        weights = Weights(*state.get("evaluation", [None]))
        Search.__init__(self, **state["options"], evaluation=weights if weights.name else None)
