"""The engine as an agent."""

from __future__ import annotations

import contextlib
import contextvars
import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any

from .. import _core
from .._analysis import searching
from .._analysis.evaluators import EvaluationLike, NativeEngine, Weights, as_weights
from .._analysis.searching import Limits, Query
from .._support import checks
from .._support.pickles import check_version, exported, versioned
from .._support.stopping import check_stop
from .._values.board import Board, unfinished
from .._values.clock import Clock, optional_clock
from .._values.color import Color, as_color
from ._protocol import Contract, inherits

_NODES_TO_CHECK_AN_OFFER = 100_000
_OWN = "nodes", "seconds", "threads", "solver", "_seed", "_weights", "_engine"


@exported("amazons.agents")
class Search:
    """The engine: a tree search that hands over to the solver in the endgame.

    It stops at the first limit that it meets. Given a clock it also budgets its own time, and
    with no limit at all it takes a second a turn. It keeps its tree and tables through a game.

    Args:
        nodes: Positions to evaluate each turn. With one thread and a seed, play repeats exactly,
            also in a copy or a pickle that is made in mid-game.
        seconds: The time for each turn.
        threads: They share one tree.
        seed: Chooses among equal moves.
        evaluation: As for `analyse`, but no network. Its weights are copied as they are now.
        solver: With ``False`` it is the search alone, with no proofs but the end of the game.
    """

    def __init__(
        self,
        *,
        nodes: int | None = None,
        seconds: float | None = None,
        threads: int = 1,
        seed: int | None = None,
        evaluation: EvaluationLike = None,
        solver: bool = True,
    ) -> None:
        self.nodes, self.seconds = Limits.checked(nodes, seconds)
        self.threads, self.solver = checks.threads(threads), checks.flag("solver", solver)
        self._seed, self._weights = checks.seed(seed), as_weights(evaluation)
        self._engine = NativeEngine(self._weights, self.threads, self._seed, self.solver)

    def select(self, board: Board, clock: Clock | None = None) -> _core.Move:
        """Search, keeping what the last search knew of this position."""
        unfinished(board)
        search = self._search(board, Query(Limits.on_clock(board, optional_clock(clock))))
        search.run(check_stop)
        return search.found()[0][0][0][0]

    def _search(self, board: Board, query: Query) -> searching.Search:
        engine = game.player_for(self)._engine if (game := _GAME.get()) else self._engine
        return engine.search(board, query._replace(limits=self._limits(query)))

    def _limits(self, query: Query) -> Limits:
        own = Limits(self.nodes, self.seconds)
        return Limits() if query.endless else own.within(query.limits).or_a_second()

    def accept(self, board: Board, winner: Color | str) -> bool:
        """Agree to a win, and to a loss only if the solver proves it."""
        history, winner = unfinished(board), as_color("winner", winner)
        if winner != board.turn or not self.solver:
            return winner != board.turn
        evaluator, budget = self._weights.for_position(history), (_NODES_TO_CHECK_AN_OFFER, None)
        proven, _ = _core.Solver(1).solve(history, evaluator, budget, _core.Counter(), check_stop)
        return proven == winner

    def for_game(self, seed: int) -> Search:
        """A player with a tree of its own, whose moves depend on this seed."""
        player = object.__new__(type(self))
        vars(player).update(vars(self))
        Search.__init__(player, **self._options(), seed=seed, evaluation=self._weights)
        return player

    def __agent__(self) -> Contract:
        contract = Contract.inferred(self)._replace(contents=self._weights.contents)
        if inherits(self, Search, "select"):
            return contract._replace(together=_select_for, search=self._search)
        return contract

    def _options(self) -> dict[str, Any]:
        return {name: vars(self)[name] for name in ("nodes", "seconds", "threads", "solver")}

    def __repr__(self) -> str:
        options = self._options() | {"evaluation": self._weights.name}
        usual = {"threads": 1, "solver": True}
        given = [f"{name}={value}" for name, value in options.items() if value != usual.get(name)]
        return ":".join(["search", ",".join(given)]).rstrip(":")

    def __getstate__(self) -> dict[str, Any]:
        return versioned(
            options={**self._options(), "seed": self._seed},
            evaluation=dataclasses.astuple(self._weights),
            engine=self._engine.save(),
            attributes={name: value for name, value in vars(self).items() if name not in _OWN},
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_version(state)
        weights = Weights(*state.get("evaluation", [None]))
        vars(self).update(state.get("attributes", {}))
        Search.__init__(self, **state["options"], evaluation=weights if weights.name else None)
        if "engine" in state:
            self._engine.load(state["engine"])


def _select_for(players: Sequence[Search], boards: Sequence[Board], threads: int) -> list[Any]:
    """Each player's move on its board, with several searching at once."""
    searches = [
        (player._engine.native, unfinished(board), player._limits(Query()))
        for player, board in zip(players, boards, strict=True)
    ]
    threads //= max(player.threads for player in players)
    return _core.best_moves(searches, (threads, check_stop))


@dataclasses.dataclass
class GameEngines:
    """The engines of one game, for an agent that calls a `Search` and has no ``for_game``.

    While it is `current`, each `Search` uses the engine that it has here in place of its own. So
    games that take turns with that agent keep their trees apart, and can be saved.
    """

    seed: int
    players: dict[tuple[int, str], Search] = dataclasses.field(default_factory=dict)

    def player_for(self, agent: Search) -> Search:
        if (key := (agent._seed, Search.__repr__(agent))) not in self.players:
            self.players[key] = Search(
                **agent._options(), seed=self.seed, evaluation=agent._weights
            )
        elif self.players[key]._weights != agent._weights:
            del self.players[key]
            return self.player_for(agent)
        return self.players[key]

    @contextlib.contextmanager
    def current(self) -> Iterator[None]:
        token = _GAME.set(self)
        try:
            yield
        finally:
            _GAME.reset(token)


_GAME = contextvars.ContextVar[GameEngines | None]("game", default=None)
