"""The agent that plays by a model, and its two constructors, `Search` and `Neural`."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._analysis.results import Line, as_analysis
from .._models import searching
from .._models.backends import NativeWeights
from .._models.driving import simulation_count
from .._models.engines import NetworkEngine, Request, open_engine
from .._models.model import HasModel, Model, ModelLike, as_model
from .._models.searching import LEAVES, Limits, Query
from .._support import checks
from .._support.pickles import PICKLE, Result, exported
from .._support.stopping import check_stop
from .._values.board import Board, unfinished
from .._values.clock import Clock, optional_clock
from .._values.color import Color, as_color
from ._protocol import Contract, inherits

A = TypeVar("A", bound="ModelAgent")

_NODES_TO_CHECK_AN_OFFER = 100_000
_LINES = 5


class ModelAgent(HasModel):
    """A model, the limits of its search, and the engine of its present game."""

    # The arguments of a constructor that are attributes too, with the values that its name omits.
    _OPTIONS: ClassVar[dict[str, object]]
    nodes: int | None = None
    seconds: float | None = None
    # With ``None`` it always searches, and with 0 only if it has another limit.
    simulations: int | None = None
    leaves: int | None = None
    temperature = 0.0
    threads = 1
    solver = True

    def _start(self, model: Model, seed: int | None) -> None:
        self.model, self._seed = model, checks.seed(seed)
        self._rng = _core.Rng(self._seed, 0)
        self._engine = open_engine(model, self.threads, self._seed, self.solver)

    def select(self, board: Board, clock: Clock | None = None) -> _core.Move:
        """Choose a move. A search keeps what the last one knew of this position."""
        unfinished(board)
        query = Query(Limits.on_clock(board, optional_clock(clock)), strict=clock is not None)
        return self._engine.moves([self._engine], [self._request(board, query)], 1)[0]

    def _search(self, board: Board, query: Query) -> searching.Search:
        """Any limit that it is given makes it search."""
        is_limited = query.endless or query.limits != Limits()
        return self._engine.search(*self._request(board, query, must_search=is_limited))

    def _request(self, board: Board, query: Query, must_search: bool = False) -> Request:
        limits, simulations = Limits(self.nodes, self.seconds).within(query.limits), None
        if query.endless:
            limits = Limits()
        elif self.simulations:
            # As in self-play: so many for the destination and the arrow, and half for the amazon.
            simulations = 2 * self.simulations + (self.simulations + 1) // 2
        elif self.simulations is None:
            limits = limits.or_a_second()
        elif not (self.seconds or must_search):
            simulations = 0
        own: dict[str, Any] = {"leaves": self.leaves or LEAVES, "temperature": self.temperature}
        query = query._replace(limits=limits, simulations=simulations, **own)
        return board, query, self._rng.seed() if self.temperature else 0

    def _copy(self: A) -> A:
        player = object.__new__(type(self))
        for name, value in vars(self).items():
            setattr(player, name, value)
        return player

    def __agent__(self) -> Contract:
        limits: dict[str, float | None] = {
            "simulations": self.simulations,
            "nodes a turn": self.nodes,
        }
        limits |= {"s a turn": self.seconds or (self.simulations is self.nodes is None and 1)}
        effort = " or ".join(f"{limit:,} {unit}" for unit, limit in limits.items() if limit)
        contract = Contract.inferred(self)._replace(
            contents=self.model.contents, effort=effort or "no search"
        )
        if not inherits(self, ModelAgent, "select"):
            return contract
        # Searches that share a network's batches would share its time, and a tree is one game's.
        if self.model.is_network and (self.seconds or self.simulations is None):
            return contract._replace(search=self._search, batches=False, together=None)
        together = _Together(id(self._engine) if self.model.is_network else None)
        return contract._replace(search=self._search, together=together)

    def _options(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._OPTIONS}

    def _spec_string(self, name: str, **more: object) -> str:
        options = {k: v for k, v in self._options().items() if v != self._OPTIONS[k]} | more
        given = ",".join(f"{key}={value}" for key, value in options.items() if value is not None)
        return f"{name}:{given}" if given else name

    def __getstate__(self) -> dict[str, Any]:
        own = {*self._OPTIONS, "model", "_seed", "_rng", "_engine"}
        backend, state = self.model.backend, dict[str, Any]()
        if isinstance(backend, NativeWeights):
            content = backend.source if isinstance(backend.source, bytes) else None
            state |= {"evaluation": (self.model.name, content)}
        else:
            state |= {"network": backend.source, "name": self.model.name}
        return PICKLE.stamped(
            options={**self._options(), "seed": self._seed},
            territory=self.model.territory,
            stream=self._rng.save(),
            engine=self._engine.save(),
            attributes={name: value for name, value in vars(self).items() if name not in own},
            **state,
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        PICKLE.check(state, "this pickle")
        options = {**state.get("attributes", {}), **state["options"]}
        # Up to 0.3.0 the planes were among the options, where False also meant that none were
        # named.
        territory = state.get("territory", options.pop("territory", None) or None)
        if "network" in state:
            model = dataclasses.replace(as_model(state["network"], territory), name=state["name"])
        else:
            name, content = state.get("evaluation", (None, None))
            model = Model(name, NativeWeights(content or name))
        seed = options.pop("seed", None)
        for key, value in options.items():
            setattr(self, key, value)
        self._start(model, seed)
        if "stream" in state:
            self._rng = _core.Rng.load(state["stream"])
        if "engine" in state:
            self._engine.load(state["engine"])


@dataclasses.dataclass(frozen=True)
class _Together:
    """Asks many players at once: those with engines of their own, or those that share one."""

    engine: int | None

    def __call__(
        self, players: Sequence[ModelAgent], boards: Sequence[Board], threads: int
    ) -> list[_core.Move]:
        for board in boards:
            unfinished(board)
        requests = [
            one._request(board, Query()) for one, board in zip(players, boards, strict=True)
        ]
        engines = [player._engine for player in players]
        return engines[0].moves(engines, requests, threads)


@exported("amazons.agents")
class Search(ModelAgent):
    """The engine: a tree search that hands over to the solver in the endgame.

    It stops at the first limit that it meets. Given a clock it also budgets its own time, and
    with no limit at all it takes a second a turn. It keeps its tree and tables through a game.

    Args:
        nodes: Positions to evaluate each turn. With one thread and a seed, play repeats exactly,
            also in a copy or a pickle that is made in mid-game.
        seconds: The time for each turn.
        threads: They share one tree.
        seed: Chooses among equal moves.
        evaluation: As for `analyse`. The weights of an `Evaluation` are copied as they are now.
        solver: With ``False`` it is the search alone, with no proofs but the end of the game.
    """

    _OPTIONS: ClassVar[dict[str, object]] = {
        "nodes": None,
        "seconds": None,
        "threads": 1,
        "solver": True,
    }

    def __init__(
        self,
        *,
        nodes: int | None = None,
        seconds: float | None = None,
        threads: int = 1,
        seed: int | None = None,
        evaluation: ModelLike = None,
        solver: bool = True,
    ) -> None:
        self.nodes, self.seconds = Limits.checked(nodes, seconds)
        self.threads, self.solver = checks.threads(threads), checks.flag("solver", solver)
        self._start(as_model(evaluation), seed)

    def accept(self, board: Board, winner: Color | str) -> bool:
        """Agree to a win, and to a loss only if the solver proves it."""
        history, winner = unfinished(board), as_color("winner", winner)
        if winner != board.turn or not self.solver:
            return winner != board.turn
        budget = _NODES_TO_CHECK_AN_OFFER, None
        return _core.Solver(1).solve(history, budget, _core.Counter(), check_stop)[0] == winner

    def for_game(self, seed: int) -> Search:
        """A player with a tree of its own, whose moves depend on this seed."""
        (player := self._copy())._start(self.model, seed)
        return player

    def __repr__(self) -> str:
        return self._spec_string("search", evaluation=self.model.name)


@dataclasses.dataclass(frozen=True, eq=False)
class Assessment(Result):
    """What `Neural.analyse` found.

    Attributes:
        best: The move that it plays without a temperature.
        policy: ``(3, height, width)``: the probability of each amazon; of each destination of the
            best amazon; and of each arrow from the best destination.
        value: The expected result for the side to move, from -1 to 1.
        lines: That move, and up to four others that it searched most, as in an `Analysis`.
        nodes: The positions that the network evaluated.
    """

    best: _core.Move
    policy: NDArray[np.float32]
    value: float
    lines: tuple[Line, ...] = ()
    nodes: int = 0


@exported("amazons.agents")
class Neural(ModelAgent):
    """Plays by a network, with or without search.

    With neither `simulations` nor `seconds` it follows the logits, and needs no value. Otherwise it
    searches, until the first of those or of its part of a clock. If a clock leaves no time for the
    network, the evaluation ``classic`` chooses the move.

    Args:
        network: A checkpoint, an ``.onnx`` file, a run's folder, or a trained network's name such
            as ``"trained-standard"``; any PyTorch module from ``float32`` observations to
            ``(logits, value)``; a function of arrays, as for `selfplay.generate`; or an object with
            ``act(obs, mask)``. The logits are over the squares, or over the ids of
            ``actions="turn"``.
        simulations: A turn gets two and a half times as many, as in `selfplay.generate`. With no
            other limit, the move depends on the position alone.
        seconds: For each turn. A search by time keeps its tree through a game, and uses the solver.
        leaves: The largest batch of one game's positions (32). A GPU wants more.
        territory: The observation planes, as for `Env`, for a network that does not record which
            it was trained on. Without it, a function gets the plain planes, and a module the only
            ones that it can read.
        device: Where the network runs. By default a module stays where it is, and a file is read
            onto the CPU.
        temperature: With 0 it plays the best action. With 1 it samples each from its policy.
        seed: Decides those samples.
    """

    _OPTIONS: ClassVar[dict[str, object]] = {
        "simulations": 0,
        "seconds": None,
        "leaves": None,
        "temperature": 0.0,
    }

    def __init__(
        self,
        network: ModelLike,
        *,
        simulations: int = 0,
        seconds: float | None = None,
        leaves: int | None = None,
        territory: checks.Territory | None = None,
        device: str | None = None,
        temperature: float = 0.0,
        seed: int | None = None,
    ) -> None:
        self.simulations = simulation_count(simulations, least=0)
        self.seconds = Limits.checked(None, seconds).seconds
        self.leaves = None if leaves is None else checks.integer("leaves", leaves, most=65_536)
        self.temperature = checks.between("temperature", temperature, 0, 1000)
        if not (model := as_model(network, territory, device)).is_network:
            raise ValueError(
                f"{model.name} is an evaluation, not a network: pass it to Search(evaluation=...)"
            )
        self._start(model, seed)

    def select_many(self, boards: Sequence[Board]) -> list[_core.Move]:
        """A move for each of some boards of one size and variant, evaluated together."""
        if self.seconds or not boards:
            return [ModelAgent.select(self, board) for board in boards]
        return _Together(None)([self] * len(boards), boards, 1)

    def analyse(self, board: Board) -> Assessment:
        """The search's policy, value and lines; without a search, the network's."""
        unfinished(board)
        query = self._request(board, Query())[1]._replace(temperature=0)
        (search := NetworkEngine(self.model).search(board, query)).run(check_stop)
        policy = np.zeros((3, board.height, board.width), np.float32)
        for plane, probabilities in zip(policy, search.native.policies(), strict=True):
            for square, probability in probabilities:
                plane.flat[square] = probability
        [found] = search.native.found(_LINES, 1)
        lines = as_analysis(board, found).lines
        return Assessment(found.best, policy, found.lines[0].score, lines, found.nodes)

    def for_game(self, seed: int) -> Neural:
        """A player whose samples depend on this seed. With no temperature, that is this agent."""
        if not self.temperature:
            return self
        (player := self._copy())._rng = _core.Rng(checks.seed(seed), 0)
        return player

    def __agent__(self) -> Contract:
        contract = super().__agent__()._replace(per_game=bool(self.temperature))
        if inherits(self, Neural, "select_many") or self.seconds:
            return contract
        return contract._replace(together=Contract.inferred(self).together)

    def __repr__(self) -> str:
        return self._spec_string(str(self.model.name))
