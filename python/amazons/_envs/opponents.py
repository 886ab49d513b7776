"""Opponents, in the shapes that the core can call."""

import contextlib
from collections.abc import Iterator
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._models.backends import Policy
from .._support.stopping import check_stop
from .._values.board import Board
from ..agents import RESIGN, Agent, Greedy, Pool, Random, Search
from ..agents._protocol import (
    Contract,
    ForfeitError,
    ask,
    dismiss,
    for_game,
    is_policy,
    name_of,
)
from ..agents._resolve import AgentLike, as_agent
from ..arrays._actions import as_actions

OpponentLike = AgentLike


class Opponent:
    """What the core calls. It tells the kinds apart by their attributes."""

    def ready(self) -> "Opponent":
        """Called before each step or reset."""
        return self

    def save(self) -> Any:
        """The players that it has sent to games, which may have state of their own."""
        return {}

    def load(self, players: Any) -> None:
        """Replace its players with those from `save`."""

    def close(self) -> None:
        """End its players."""


@contextlib.contextmanager
def _calling(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise RuntimeError(f"the opponent {name} raised {error!r}") from error


@contextlib.contextmanager
def _checking(name: str) -> Iterator[None]:
    try:
        yield
    except (TypeError, ValueError) as error:
        raise type(error)(f"the opponent {name}: {error}") from None


class PolicyOpponent(Opponent):
    def __init__(self, policy: Policy, dtype: np.dtype[Any]) -> None:
        self.name = name_of(policy)
        self._policy, self._dtype = policy, dtype

    def act(self, obs: NDArray[np.uint8], mask: NDArray[Any]) -> NDArray[np.int64]:
        with _calling(self.name):
            actions = self._policy.act(obs.astype(self._dtype, copy=False), mask)
        with _checking(self.name):
            return as_actions(actions, len(obs))


class AgentOpponent(Opponent):
    def __init__(self, agent: Agent, threads: int) -> None:
        self._agent, self._threads, self._contract = agent, threads, Contract.of(agent)
        # For each board: its game's seed, its player, and the turn at which
        # that was last asked. Older pickles lack the turn.
        self.players: dict[int, tuple[Any, ...]] = {}

    def reply(self, requests: list[tuple[int, _core.History, int]]) -> list[_core.Move | None]:
        name = name_of(self._agent)
        with _calling(name):
            players = [self._player(*request) for request in requests]
            choices = ask(
                players, [Board._of(history) for _, history, _ in requests], self._threads
            )
            if forfeits := [choice for choice in choices if isinstance(choice, ForfeitError)]:
                raise forfeits[0]
        with _checking(name):
            for (_, history, _), choice in zip(requests, choices, strict=True):
                if choice is not RESIGN:
                    history.after(choice)
        return [None if choice is RESIGN else choice for choice in choices]

    def _player(self, board: int, history: _core.History, seed: int) -> Agent:
        if not self._contract.per_game:
            return self._agent
        known, player, *turn = self.players.get(board, (None, self._agent))
        # A reset with the same seed repeats a game's seed, but goes back to an earlier turn.
        if known != seed or len(history) <= max([1, *turn]):
            self._dismiss(board)
            player = for_game(self._agent, seed)
        self.players[board] = seed, player, len(history)
        return cast(Agent, player)

    def _dismiss(self, board: int) -> None:
        if board in self.players:
            dismiss(self.players.pop(board)[1], self._agent)

    def save(self) -> Any:
        return dict(self.players)

    def load(self, players: Any) -> None:
        self.close()
        self.players.update(players if self._contract.per_game else {})

    def close(self) -> None:
        for board in list(self.players):
            self._dismiss(board)


class NativeOpponent(Opponent):
    def __init__(self, player: _core.Player, threads: int) -> None:
        self.player, self.threads = player, threads

    def poll(self) -> None:
        check_stop()


class PoolOpponent(Opponent):
    def __init__(self, pool: Pool, start: Board, dtype: np.dtype[Any], threads: int) -> None:
        self._pool, self._settings = pool, (start, dtype, threads)
        self.members: list[Opponent] = []
        self.names: list[str] = []
        self.ready()

    def ready(self) -> Opponent:
        for agent in self._pool.agents[len(self.members) :]:
            self.members.append(_one(agent, *self._settings))
            name = name_of(agent)
            self.names.append(f"{name} #{len(self.names)}" if name in self.names else name)
        self.weights = self._pool.weights
        return self

    def save(self) -> Any:
        return {index: own for index, member in enumerate(self.members) if (own := member.save())}

    def load(self, players: Any) -> None:
        self.ready()
        for index, member in enumerate(self.members):
            member.load(players.get(index, {}))

    def close(self) -> None:
        for member in self.members:
            member.close()


def resolve(
    opponent: OpponentLike | None, start: Board, dtype: np.dtype[Any], threads: int
) -> tuple[str, Opponent | None]:
    """The core's name for a kind of opponent, and the object that it calls, if any."""
    if opponent is None:
        return "None", None
    if isinstance(opponent, Pool):
        return "Pool", PoolOpponent(opponent, start, dtype, threads)
    one = _one(opponent, start, dtype, threads)
    is_random = isinstance(one, NativeOpponent) and one.player is Random._player
    return ("Random", None) if is_random else ("Batched", one)


def _one(opponent: Any, start: Board, dtype: np.dtype[Any], threads: int) -> Opponent:
    if is_policy(opponent):
        return PolicyOpponent(opponent, dtype)
    # A subclass may play differently, so only these very classes run natively.
    agent = as_agent(opponent)
    if type(agent) is Greedy:
        return NativeOpponent(agent._player, threads)
    if type(agent) is Random:
        return NativeOpponent(agent._player, 1)
    if isinstance(agent, Search):
        agent.model.check(start)
    return AgentOpponent(agent, threads)
