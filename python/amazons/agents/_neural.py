"""A network as an agent."""

from __future__ import annotations

import dataclasses
import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._analysis.networks import LEAVES, Effort, NetworkEngine, NetworkEvaluator, NetworkSearch
from .._analysis.results import Line
from .._analysis.searching import Limits, Query, as_analysis
from .._networks.driving import Evaluate, simulation_count
from .._networks.model import Model
from .._support import checks
from .._support.files import StrPath
from .._support.pickles import Result, check_version, exported, versioned
from .._support.stopping import check_stop
from .._values.board import Board, unfinished
from .._values.clock import Clock, optional_clock
from ._protocol import Contract, inherits

if TYPE_CHECKING:
    from torch import nn

_LINES = 5
_OWN = "simulations", "seconds", "leaves", "temperature", "_model", "_rng", "_engines"


@dataclasses.dataclass(frozen=True, eq=False)
class Assessment(Result):
    """What `Neural.analyse` found.

    Attributes:
        best: The move that it plays without a temperature.
        policy: ``(3, height, width)``: the chance of each amazon; of each destination of the best
            amazon; and of each arrow from the best destination.
        value: The expected result for the side to move, from -1 to 1.
        lines: That move, and up to four others that it searched most, as in an `Analysis`.
        nodes: The rows that the network evaluated.
    """

    best: _core.Move
    policy: NDArray[np.float32]
    value: float
    lines: tuple[Line, ...] = ()
    nodes: int = 0


@exported("amazons.agents")
class Neural:
    """Plays by a network, with or without search.

    With neither `simulations` nor `seconds` it follows the logits. Otherwise it searches, until the
    first of those or of its share of a clock. If a clock leaves no time for the network, the
    evaluation ``classic`` chooses the move.

    Args:
        network: A checkpoint, an ``.onnx`` file, a run's folder, or a trained network's name such
            as ``"trained-standard"``; any PyTorch module from ``float32`` observations to
            ``(logits, value)``; or a function of arrays, as for `selfplay.generate`. The logits
            are over the squares, or over the ids of ``actions="turn"``.
        simulations: A turn gets two and a half times as many, as in `selfplay.generate`. With no
            other limit, the move depends on the position alone.
        seconds: For each turn. A search by time keeps its tree through a game, and uses the solver.
        leaves: The most rows that one game puts in one call (32). A GPU wants more.
        territory: The planes that a function wants, as for `Env`. A module gets what it can read.
        device: Where a file's network runs.
        temperature: With 0 it plays the best action. With 1 it draws each from its policy.
        seed: Decides those draws.
    """

    def __init__(
        self,
        network: StrPath | nn.Module | Evaluate,
        *,
        simulations: int = 0,
        seconds: float | None = None,
        leaves: int | None = None,
        territory: checks.Territory = False,
        device: str = "cpu",
        temperature: float = 0.0,
        seed: int | None = None,
    ) -> None:
        self.simulations = simulation_count(simulations, least=0)
        self.seconds = Limits.checked(None, seconds).seconds
        self.leaves = None if leaves is None else checks.integer("leaves", leaves, most=65_536)
        self.temperature = checks.between("temperature", temperature, 0, 1000)
        self._rng = _core.Rng(checks.seed(seed), 0)
        self._model = Model(network, territory, device)
        # Each thread plays one game at a time, so each has an engine.
        self._engines = threading.local()

    def select(self, board: Board, clock: Clock | None = None) -> _core.Move:
        """Choose the amazon, its destination and the arrow."""
        if optional_clock(clock) is None or not inherits(self, Neural, "select_many"):
            return self.select_many([board])[0]
        unfinished(board)
        effort = self._effort(Query(Limits.on_clock(board, clock), strict=True), self._searches)
        return self._moves([self], [board], effort)[0]

    def select_many(self, boards: Sequence[Board]) -> list[_core.Move]:
        """A move for each of some boards of one size and variant, evaluated together."""
        return self._select_for([self] * len(boards), boards)

    def _select_for(self, players: Sequence[Neural], boards: Sequence[Board]) -> list[_core.Move]:
        for board in boards:
            unfinished(board)
        if self.seconds and len(boards) > 1:
            return [self._select_for([p], [b])[0] for p, b in zip(players, boards, strict=True)]
        return self._moves(players, boards, self._effort(Query(), self._searches)) if boards else []

    def _moves(
        self, players: Sequence[Neural], boards: Sequence[Board], effort: Effort
    ) -> list[_core.Move]:
        seeds = [player._rng.seed() if self.temperature else 0 for player in players]
        (search := self._engine().begin(boards, seeds, effort, soonest=1)).run(check_stop)
        return [lines[0][0][0] for lines, _ in search.native.found(1, len(boards))]

    def analyse(self, board: Board) -> Assessment:
        """The search's policy, value and lines; without a search, the network's."""
        unfinished(board)
        effort = self._effort(Query(), self._searches)._replace(temperature=0)
        (search := self.__evaluator__().engine().begin([board], [0], effort)).run(check_stop)
        policy = np.zeros((3, board.height, board.width), np.float32)
        for plane, chances in zip(policy, search.native.policies(), strict=True):
            for square, chance in chances:
                plane.flat[square] = chance
        found = as_analysis(board, search.native.found(_LINES, 1)[0])
        value = found.score * (1 - 2 * board.turn) if self._searches else search.native.value()
        return Assessment(found.best, policy, value, found.lines, found.nodes)

    @property
    def _searches(self) -> bool:
        return bool(self.simulations or self.seconds)

    def _effort(self, query: Query, searches: bool) -> Effort:
        simulations = None if searches else 0
        if self.simulations and not query.endless:
            simulations = 2 * self.simulations + (self.simulations + 1) // 2
        limits = Limits() if query.endless else query.limits.within(Limits(seconds=self.seconds))
        leaves = self.leaves or LEAVES
        return Effort(
            simulations, limits, leaves, query.strict, query.lines, query.only, self.temperature
        )

    def _search(self, board: Board, query: Query) -> NetworkSearch:
        """Any limit that it is given makes it search."""
        effort = self._effort(query, self._searches or query.endless or query.limits != Limits())
        return self._engine().begin([board], [self._rng.seed() if self.temperature else 0], effort)

    def _engine(self) -> NetworkEngine:
        if not hasattr(self._engines, "own"):
            self._engines.own = self.__evaluator__().engine()
        engine: NetworkEngine = self._engines.own
        return engine

    def for_game(self, seed: int) -> Neural:
        """A player whose draws depend on this seed. With no temperature, that is this agent."""
        if not self.temperature:
            return self
        player = object.__new__(type(self))
        vars(player).update(vars(self), _rng=_core.Rng(checks.seed(seed), 0))
        return player

    def __evaluator__(self) -> NetworkEvaluator:
        return NetworkEvaluator(self._model, self.leaves or LEAVES)

    def __agent__(self) -> Contract:
        contract = Contract.inferred(self)._replace(
            per_game=bool(self.temperature), contents=self._model.contents
        )
        if inherits(self, Neural, "select", "select_many"):
            contract = contract._replace(together=_Together(id(self._model)), search=self._search)
        return contract._replace(batches=False, together=None) if self.seconds else contract

    def _options(self) -> dict[str, Any]:
        return {name: vars(self)[name] for name in _OWN if not name.startswith("_")}

    def __repr__(self) -> str:
        options = ",".join(f"{name}={value}" for name, value in self._options().items() if value)
        return f"{self._model.name}:{options}" if options else self._model.name

    def __getstate__(self) -> dict[str, Any]:
        return versioned(
            network=self._model.network,
            name=self._model.name,
            options=self._options() | {"territory": self._model.territory},
            stream=self._rng.save(),
            attributes={name: value for name, value in vars(self).items() if name not in _OWN},
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_version(state)
        vars(self).update(state.get("attributes", {}))
        Neural.__init__(self, state["network"], **state["options"])
        self._model.name = state["name"]
        if "stream" in state:
            self._rng = _core.Rng.load(state["stream"])


@dataclasses.dataclass(frozen=True)
class _Together:
    """Asks the players that one `Neural` has sent to its games, in one batch."""

    model: int

    def __call__(self, players: Sequence[Neural], boards: Sequence[Board], threads: int) -> Any:
        return players[0]._select_for(players, boards)
