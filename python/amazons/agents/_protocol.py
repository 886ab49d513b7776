"""What an agent is."""

import enum
from typing import Final, Protocol, runtime_checkable

from .._core import Move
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
    - ``for_game(seed) -> Agent``, to give each game a player with no other game's state;
    - ``close()``, called at the end of the game on a new player that `for_game` made.
    """

    def select(self, board: Board, clock: Clock | None = None) -> Move | Resign:
        """Choose a move. The board and the clock are the agent's own copies."""
        ...


def for_game(agent: Agent, seed: int) -> Agent:
    """The player that an agent sends to one game."""
    player: Agent = agent.for_game(seed) if hasattr(agent, "for_game") else agent
    return player


def dismiss(player: Agent, agent: Agent) -> None:
    """End a player that `for_game` made."""
    if player is not agent and hasattr(player, "close"):
        player.close()


def name_of(agent: object) -> str:
    """A short name, the same in every run."""
    if type(agent).__repr__ is object.__repr__ or len(repr(agent)) > 200:
        return type(agent).__name__
    return repr(agent)
