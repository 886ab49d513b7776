"""Opponents, in the shapes that the core can call."""

import contextlib
import dataclasses
from collections.abc import Iterator
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core
from .._support.stopping import check_stop
from .._values.board import Board
from ..agents import RESIGN, Agent, Greedy, Random, Search
from ..agents._protocol import ForfeitError, ask, dismiss, for_game, name_of
from ..agents._resolve import AgentLike, as_agent
from .actions import as_actions


@runtime_checkable
class Policy(Protocol):
    """An opponent that acts on many boards at once."""

    def act(self, obs: NDArray[Any], mask: NDArray[np.int8]) -> ArrayLike: ...


OpponentLike = AgentLike | Policy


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


class PolicyOpponent:
    def __init__(self, policy: Policy, dtype: np.dtype[Any]) -> None:
        self.name = name_of(policy)
        self._policy, self._dtype = policy, dtype

    def act(self, obs: NDArray[np.uint8], mask: NDArray[np.int8]) -> NDArray[np.int64]:
        with _calling(self.name):
            actions = self._policy.act(obs.astype(self._dtype, copy=False), mask)
        with _checking(self.name):
            return as_actions(actions, len(obs))


class AgentOpponent:
    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        # For each board, the seed of its game and the player in it.
        self.players: dict[int, tuple[int, Agent]] = {}

    def reply(self, requests: list[tuple[int, _core.History, int]]) -> list[_core.Move | None]:
        name = name_of(self._agent)
        with _calling(name):
            players = [self._player(*request) for request in requests]
            choices = ask(players, [Board._of(history) for _, history, _ in requests])
            if forfeits := [choice for choice in choices if isinstance(choice, ForfeitError)]:
                raise forfeits[0]
        with _checking(name):
            for (_, history, _), choice in zip(requests, choices, strict=True):
                if choice is not RESIGN:
                    history.after(choice)
        return [None if choice is RESIGN else choice for choice in choices]

    def _player(self, board: int, history: _core.History, seed: int) -> Agent:
        if not hasattr(self._agent, "for_game"):
            return self._agent
        # A reset with the same seed repeats a game's seed, but starts from its first turn.
        if len(history) < 2 or self.players.get(board, (None,))[0] != seed:
            self._dismiss(board)
            self.players[board] = seed, for_game(self._agent, seed)
        return self.players[board][1]

    def _dismiss(self, board: int) -> None:
        if board in self.players:
            dismiss(self.players.pop(board)[1], self._agent)

    def close(self) -> None:
        for board in list(self.players):
            self._dismiss(board)


@dataclasses.dataclass(frozen=True)
class NativeOpponent:
    player: _core.Player
    threads: int

    def poll(self) -> None:
        check_stop()


BatchedOpponent = PolicyOpponent | AgentOpponent | NativeOpponent


def resolve(
    opponent: OpponentLike | None, start: Board, dtype: np.dtype[Any], threads: int
) -> tuple[str, BatchedOpponent | None]:
    """The core's name for a kind of opponent, and the object that it calls, if any."""
    if opponent is None:
        return "None", None
    if isinstance(opponent, Policy) and not isinstance(opponent, type):
        return "Batched", PolicyOpponent(opponent, dtype)
    # A subclass may play differently, so only these very classes run natively.
    agent = as_agent(opponent)
    if type(agent) is Greedy:
        return "Batched", NativeOpponent(agent._player, threads)
    if type(agent) is Search:
        return "Batched", NativeOpponent(agent._player_for(start), threads)
    return ("Random", None) if type(agent) is Random else ("Batched", AgentOpponent(agent))
