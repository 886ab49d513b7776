"""An agent that is one of several."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from .. import _core
from .._models.backends import Policy
from .._support import checks
from .._support.pickles import PICKLE, exported
from .._values.board import Board
from .._values.clock import Clock
from ._protocol import (
    Agent,
    Contract,
    Resign,
    dismiss,
    fingerprint,
    for_game,
    is_policy,
    name_of,
)
from ._resolve import AgentLike, as_agent


@exported("amazons.agents")
class Pool:
    """Draws one of its members for each game: a league of opponents.

    As an environment's ``opponent``, each member answers for all its boards in one call,
    ``info["opponent"]`` is the index of the member in the step just taken, and recorded games name
    it. Members and weights can change between steps, and apply to the games that start later.

    Args:
        agents: Whatever ``opponent=`` takes.
        weights: Each member's relative probability. By default they are equal.
    """

    def __init__(
        self, agents: Iterable[AgentLike | Policy], weights: Iterable[float] | None = None
    ) -> None:
        if isinstance(agents, str) or not isinstance(agents, Iterable):
            raise checks.wrong_type("agents", "a list", agents)
        self._pooled = [_member(agent) for agent in agents]
        if not self._pooled:
            raise ValueError("a pool needs at least one agent")
        self._weights = _weights([1] * len(self) if weights is None else weights, len(self))
        self._direct: tuple[int, Agent] | None = None

    def __len__(self) -> int:
        return len(self._pooled)

    @property
    def agents(self) -> tuple[Agent | Policy, ...]:
        """The members, in the order in which they came."""
        return tuple(self._pooled)

    @property
    def weights(self) -> tuple[float, ...]:
        """One for each member. Assign new ones to change them. A weight of 0 retires its member."""
        return self._weights

    @weights.setter
    def weights(self, weights: Iterable[float]) -> None:
        self._weights = _weights(weights, len(self))

    def add(self, agent: AgentLike | Policy, weight: float = 1) -> None:
        """Add a member, whose index is the next one."""
        member, weights = _member(agent), _weights([*self._weights, weight], len(self) + 1)
        self._pooled.append(member)
        self._weights = weights

    def for_game(self, seed: int) -> Agent:
        """The player of the member that this seed draws."""
        rng = _core.Rng(checks.seed(seed), 0)
        member = self._pooled[rng.weighted(self._weights)]
        return for_game(as_agent(member), rng.seed())

    def select(self, board: Board, clock: Clock | None = None) -> _core.Move | Resign:
        """Choose a move. A board with no more arrows than the last is taken for a new game."""
        last, player = self._direct or (0, None)
        if player is None or len(board.arrows) <= last:
            if player:
                dismiss(player, self)
            player = self.for_game(checks.seed(None))
        self._direct = len(board.arrows), player
        return player.select(board, clock)

    def __agent__(self) -> Contract:
        return Contract.inferred(self)._replace(members=self.agents, contents=self._contents)

    def _contents(self) -> Iterator[bytes]:
        for member, weight in zip(self._pooled, self._weights, strict=True):
            yield repr(
                (name_of(member), weight, fingerprint(Contract.of(member).contents()))
            ).encode()

    def __repr__(self) -> str:
        return f"pool({', '.join(map(name_of, self._pooled))})"

    def __getstate__(self) -> dict[str, Any]:
        return PICKLE.stamped(agents=self._pooled, weights=self._weights)

    def __setstate__(self, state: dict[str, Any]) -> None:
        PICKLE.check(state, "this pickle")
        Pool.__init__(self, state["agents"], state["weights"])


def _member(agent: AgentLike | Policy) -> Agent | Policy:
    if isinstance(agent, Pool):
        raise TypeError("a pool cannot be a member: add its agents")
    return agent if is_policy(agent) else as_agent(agent)


def _weights(given: Iterable[float], count: int) -> tuple[float, ...]:
    if not isinstance(given, Iterable):
        raise checks.wrong_type("weights", "a list of numbers", given)
    weights: Sequence[float] = [checks.real("a weight", weight) for weight in given]
    if len(weights) != count:
        raise ValueError(f"the pool has {count} agents, so it cannot take {len(weights)} weights")
    if min(weights) < 0 or not 0 < sum(weights) < 1e300:
        raise ValueError("weights must not be negative, and their sum must be positive and finite")
    return tuple(weights)
