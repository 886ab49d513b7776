"""What an agent is."""

import enum
from collections.abc import Iterable, Sequence
from typing import Any, Final, Protocol, TypeGuard, runtime_checkable

from numpy.typing import ArrayLike, NDArray

from .._core import Move
from .._support import checks
from .._values.board import Board
from .._values.clock import Clock


class Resign(enum.Enum):
    """What `select` returns to give up the game."""

    RESIGN = "resign"

    def __repr__(self) -> str:
        return "RESIGN"


RESIGN: Final = Resign.RESIGN


class ForfeitError(RuntimeError):
    """An agent cannot go on. In a game it loses, for this reason, and the match continues."""

    def __init__(self, message: str, reason: str = "illegal move") -> None:
        super().__init__(message)
        self.reason = reason


@runtime_checkable
class Agent(Protocol):
    """Anything with `select`.

    An agent may also have:

    - ``offer(board) -> Color | None``, asked before each of its turns, to propose a winner;
    - ``accept(board, winner) -> bool``, to answer the other side's offer;
    - ``select_many(boards)``, to return a choice for each of many games at once;
    - ``for_game(seed) -> Agent``, to give each game a player with no other game's state;
    - ``close()``, called at the end of the game on a new player that `for_game` made.
    """

    def select(self, board: Board, clock: Clock | None = None) -> Move | Resign:
        """Choose a move. The board and the clock are the agent's own copies."""
        ...


class Policy(Protocol):
    """An environment's opponent that acts on many boards at once."""

    def act(self, obs: NDArray[Any], mask: NDArray[Any]) -> ArrayLike: ...


def is_policy(opponent: object) -> TypeGuard[Policy]:
    return hasattr(opponent, "act") and not isinstance(opponent, type)


def members(agent: Agent) -> list[Any]:
    """Those of a `Pool`, or else the agent itself."""
    return list(getattr(agent, "_pooled", [agent]))


def batches(agent: object) -> bool:
    """Whether it has `select_many`, and no `select` that overrides the one which that goes with."""
    if not callable(getattr(agent, "select_many", None)):
        return False
    spaces = (getattr(owner, "__dict__", ()) for owner in (agent, *type(agent).__mro__))
    return "select_many" in next((s for s in spaces if "select" in s or "select_many" in s), ())


def ask(players: Sequence[Any], boards: Sequence[Board]) -> list[Any]:
    """Each player's choice or `ForfeitError`. One that batches is asked once for all its boards."""
    waiting: dict[int, list[int]] = {}
    for index, player in enumerate(players):
        # The players that one `Neural` sends to its games are batched together.
        waiting.setdefault(id(getattr(player, "_sender", player)), []).append(index)
    choices: dict[int, Any] = {}
    for group in waiting.values():
        player, own = players[group[0]], [boards[index] for index in group]
        try:
            if not batches(player):
                answer = [players[index].select(boards[index], None) for index in group]
            elif hasattr(player, "_sender"):
                answer = player._select_for([players[index] for index in group], own)
            else:
                answer = player.select_many(own)
            if isinstance(answer, str) or not isinstance(answer, Iterable):
                raise checks.wrong_type(f"the choices of {name_of(player)}", "a list", answer)
            if len(answer := list(answer)) != len(group):
                raise ValueError(f"{name_of(player)} chose {len(answer)} moves, not {len(group)}")
        except ForfeitError as error:
            answer = [error] * len(group)
        choices.update(zip(group, answer, strict=True))
    return [choices[index] for index in range(len(players))]


def for_game(agent: Agent, seed: int) -> Agent:
    """The player that an agent sends to one game."""
    player: Agent = agent.for_game(seed) if hasattr(agent, "for_game") else agent
    return player


def dismiss(player: Agent, agent: Agent) -> None:
    """End a player that `for_game` made."""
    if hasattr(player, "close") and all(player is not kept for kept in members(agent)):
        player.close()


def name_of(agent: object) -> str:
    """A short name, the same in every run."""
    if type(agent).__repr__ is object.__repr__ or len(repr(agent)) > 200:
        return type(agent).__name__
    return repr(agent)
