"""A network as an agent."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from .. import _core
from .._support import checks
from .._support.extras import needs
from .._support.files import StrPath
from .._support.pickles import check_version, exported, versioned
from .._values.board import Board, unfinished
from .._values.clock import Clock
from ..selfplay._guided import Evaluate, Settings, drive, simulation_count

if TYPE_CHECKING:
    from .._nn.network import Network

_LARGEST_BATCH = 1024


@exported("amazons.agents")
class Neural:
    """Plays by a network, with or without search. It has no randomness, and ignores the clock.

    Args:
        network: The path of a checkpoint from either trainer, ``"trained-6x6"``,
            ``"trained-standard"``, a `Network`, or ``evaluate`` as for `selfplay.generate`.
        simulations: Of Gumbel search, as for `selfplay.generate`. With 0 it takes the likeliest
            action in each phase.
        territory: Whether a function wants the territory planes. A `Network` knows.
        device: Where PyTorch runs a checkpoint.
    """

    def __init__(
        self,
        network: StrPath | Network | Evaluate,
        *,
        simulations: int = 0,
        territory: bool = False,
        device: str = "cpu",
    ) -> None:
        self.simulations = simulation_count(simulations, least=0)
        self._territory = checks.flag("territory", territory)
        self._name = getattr(network, "__name__", "network")
        if isinstance(network, (str, os.PathLike)):
            with needs("train"):
                from .._nn.network import Network

            self._name, network = os.fspath(network), Network.load(network, device)
        if not callable(network):
            raise checks.wrong_type("network", "a path, a Network or a function", network)
        self._network: Any = network

    def select(self, board: Board, clock: Clock | None = None) -> _core.Move:
        """Choose the amazon, its destination and the arrow."""
        return self.select_many([board])[0]

    def select_many(self, boards: Sequence[Board]) -> list[_core.Move]:
        """A move for each of some boards of one size and variant, evaluated together."""
        starts = [unfinished(board) for board in boards]
        if not starts:
            return []
        evaluate, territory = self._evaluator(boards[0])
        settings = Settings(
            self.simulations,
            territory=territory,
            training=False,
            batch_size=_LARGEST_BATCH,
            threads=_core.CORES,
        )
        pool = _core.Pool(starts, settings, 0, 0)
        drive(pool, evaluate)
        return [moves[0] for moves, *_ in pool.take()]

    def _evaluator(self, board: Board) -> tuple[Evaluate, bool]:
        """The function to call, and whether it wants this board's territory planes."""
        if hasattr(self._network, "_wants_territory"):
            return self._network.evaluate, self._network._wants_territory(board)
        return self._network, self._territory

    def __repr__(self) -> str:
        return self._name + (f":simulations={self.simulations}" if self.simulations else "")

    def __getstate__(self) -> dict[str, Any]:
        options = {"simulations": self.simulations, "territory": self._territory}
        return versioned(network=self._network, name=self._name, options=options)

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_version(state)
        Neural.__init__(self, state["network"], **state["options"])
        self._name = state["name"]
