"""A network as an agent."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._support import checks
from .._support.extras import needs
from .._support.files import StrPath
from .._support.pickles import Result, check_version, exported, versioned
from .._values.board import Board, unfinished
from .._values.clock import Clock
from ..selfplay._guided import Evaluate, Settings, answer_of, drive, simulation_count
from ..selfplay._modules import evaluator_for, is_module
from ..selfplay._shards import Played
from ._protocol import Contract, inherits

if TYPE_CHECKING:
    from torch import nn

_LARGEST_BATCH = 1024


@dataclasses.dataclass(frozen=True, eq=False)
class Assessment(Result):
    """What `Neural.analyse` found.

    Attributes:
        best: The move that it plays without a temperature.
        policy: ``(3, height, width)``: the chance of each amazon; of each destination of the best
            amazon; and of each arrow from the best destination.
        value: The expected result for the side to move, from -1 to 1.
    """

    best: _core.Move
    policy: NDArray[np.float32]
    value: float


@exported("amazons.agents")
class Neural:
    """Plays by a network, with or without search. It ignores the clock.

    Args:
        network: The path of a checkpoint from `ppo` or `alphazero`, ``"trained-6x6"`` or
            ``"trained-standard"``; any PyTorch module from ``float32`` observations to
            ``(logits, value)``; or a function of arrays, as for `selfplay.generate`. The logits
            are over the squares, or over the ids of ``actions="turn"``.
        simulations: Of Gumbel search, as for `selfplay.generate`. With 0 it follows the logits.
        territory: Whether a function wants the territory planes. A module gets what it can read.
        device: Where PyTorch runs a checkpoint.
        temperature: With 0 it plays the best action. With 1 it draws each from its policy.
        seed: Decides those draws.
    """

    def __init__(
        self,
        network: StrPath | nn.Module | Evaluate,
        *,
        simulations: int = 0,
        territory: bool = False,
        device: str = "cpu",
        temperature: float = 0.0,
        seed: int | None = None,
    ) -> None:
        self.simulations = simulation_count(simulations, least=0)
        self.temperature = checks.between("temperature", temperature, 0, 1000)
        self._territory, self._rng = (
            checks.flag("territory", territory),
            _core.Rng(checks.seed(seed), 0),
        )
        is_own = is_module(network) and type(network).__name__ != "Network"
        self._name = getattr(network, "__name__", type(network).__name__ if is_own else "network")
        if isinstance(network, (str, os.PathLike)):
            with needs("train"):
                from .._nn.network import Network

            self._name, network = os.fspath(network), Network.load(network, device)
        if not callable(network):
            raise checks.wrong_type("network", "a path, a module or a function", network)
        self._network: Any = network
        self._evaluators: dict[object, tuple[Evaluate, bool]] = {}

    def select(self, board: Board, clock: Clock | None = None) -> _core.Move:
        """Choose the amazon, its destination and the arrow."""
        return self.select_many([board])[0]

    def select_many(self, boards: Sequence[Board]) -> list[_core.Move]:
        """A move for each of some boards of one size and variant, evaluated together."""
        return self._select_for([self] * len(boards), boards)

    def _select_for(self, players: Sequence[Neural], boards: Sequence[Board]) -> list[_core.Move]:
        for board in boards:
            unfinished(board)
        seeds = [player._rng.seed() if self.temperature else 0 for player in players]
        return [moves[0] for moves, *_ in self._search(boards, seeds, self.temperature)]

    def analyse(self, board: Board) -> Assessment:
        """The search's policy and value; without simulations, the network's."""
        (((move,), _, policies, values),) = self._search([board], [0], 0)
        squares: list[int] = []
        policy = np.zeros((3, board.height * board.width), np.float32)
        names = list(dict(board._history.letters()))
        turns = [
            [names.index(s) for s in (m.origin, m.destination, m.arrow)] for m in board.legal_moves
        ]
        for phase, square in enumerate((move.origin, move.destination, move.arrow)):
            legal = sorted({turn[phase] for turn in turns if turn[:phase] == squares})
            policy[phase, legal] = policies[phase] or 1
            squares.append(names.index(square))
        value = next((value for value in values if not np.isnan(value)), None)
        if value is None:
            evaluate, territory = self._evaluator(board)
            value = float(answer_of(evaluate, board.observation(territory)[None])[1].clip(-1, 1)[0])
        return Assessment(move, policy.reshape(3, board.height, board.width), value)

    def _search(
        self, boards: Sequence[Board], seeds: list[int], temperature: float
    ) -> list[Played]:
        games = [(unfinished(board), seed, 0) for board, seed in zip(boards, seeds, strict=True)]
        if not games:
            return []
        evaluate, territory = self._evaluator(boards[0])
        settings = Settings(
            self.simulations,
            territory=territory,
            training=False,
            batch_size=_LARGEST_BATCH,
            threads=_core.CORES,
            temperature=temperature,
        )
        drive(pool := _core.GameBatch(games, settings), evaluate)
        return pool.take()

    def _evaluator(self, board: Board) -> tuple[Evaluate, bool]:
        """The function to call, and whether it wants this board's territory planes."""
        if (kind := (board.height, board.width, board.teams, board.misere)) not in self._evaluators:
            self._evaluators[kind] = evaluator_for(self._network, board, self._territory)
        return self._evaluators[kind]

    def for_game(self, seed: int) -> Neural:
        """A player whose draws depend on this seed. With no temperature, that is this agent."""
        if not self.temperature:
            return self
        player = object.__new__(type(self))
        vars(player).update(vars(self), _rng=_core.Rng(checks.seed(seed), 0))
        return player

    def __agent__(self) -> Contract:
        contract = Contract.inferred(self)._replace(per_game=bool(self.temperature))
        if inherits(self, Neural, "select", "select_many"):
            return contract._replace(together=_Together(id(self._evaluators)))
        return contract

    def __repr__(self) -> str:
        options = [
            f"{name}={n}" for name in ("simulations", "temperature") if (n := vars(self)[name])
        ]
        return ":".join([self._name, ",".join(options)] if options else [self._name])

    def __getstate__(self) -> dict[str, Any]:
        options = {
            "simulations": self.simulations,
            "territory": self._territory,
            "temperature": self.temperature,
        }
        return versioned(
            network=self._network, name=self._name, options=options, stream=self._rng.save()
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_version(state)
        Neural.__init__(self, state["network"], **state["options"])
        self._name = state["name"]
        if "stream" in state:
            self._rng = _core.Rng.load(state["stream"])


@dataclasses.dataclass(frozen=True)
class _Together:
    """Asks the players that one `Neural` has sent to its games, in one batch."""

    origin: int

    def __call__(self, players: Sequence[Neural], boards: Sequence[Board], threads: int) -> Any:
        return players[0]._select_for(players, boards)
