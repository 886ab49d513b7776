"""What an agent is."""

import dataclasses
import enum
import functools
import hashlib
import inspect
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Final, NamedTuple, Protocol, TypeGuard, runtime_checkable

import numpy as np

from .._core import Move
from .._models.backends import Policy
from .._models.searching import Query, Search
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
    - ``select_many(boards)``, to return a choice for each of many games at once, or an
      ``(n, 3)`` array of square ids;
    - ``for_game(seed) -> Agent``, to give each game a player with no other game's state;
    - ``close()``, called at the end of the game on a new player that `for_game` made.
    """

    def select(self, board: Board, clock: Clock | None = None) -> Move | Resign:
        """Choose a move. The board and the clock are the agent's own copies."""
        ...


def is_policy(opponent: object) -> TypeGuard[Policy]:
    return hasattr(opponent, "act") and not isinstance(opponent, type)


class Contract(NamedTuple):
    """All that a match, an environment or a server may assume of an agent.

    The package's own agents declare theirs in ``__agent__``. Any other's follows from which of the
    methods of `Agent` it has.

    Attributes:
        per_game: Its games can run at once, because each gets a player of its own.
        batches: It is much quicker if it is asked for many games at once.
        closes: Each player holds something costly, such as a process.
        threads: Those that one of its moves keeps busy.
        members: The agents among which it draws one for each game, if it is a league.
        together: Asks some players, each for its board, on so many threads. Players whose
            contracts have an equal one are asked in one call.
        search: Begins a search that can be watched and stopped, and that ends in its move.
        contents: Gives whatever decides its play and is not in its name, such as its weights.
        files: Those that it runs or may read, such as another program and its weights.
        effort: How much it searches, in words, if that is known.
    """

    per_game: bool
    batches: bool
    closes: bool
    threads: int
    members: tuple[Any, ...] = ()
    together: Callable[[Sequence[Any], Sequence[Board], int], Any] | None = None
    search: Callable[[Board, Query], Search] | None = None
    contents: Callable[[], Iterable[bytes]] = tuple
    files: tuple[str, ...] = ()
    effort: str = ""

    @staticmethod
    def of(agent: Any) -> "Contract":
        contract: Contract = getattr(type(agent), "__agent__", Contract.inferred)(agent)
        return contract

    @staticmethod
    def inferred(agent: Any) -> "Contract":
        batches = callable(getattr(agent, "select_many", None)) and _selects_many(agent)
        return Contract(
            per_game=hasattr(agent, "for_game"),
            batches=batches,
            closes=hasattr(agent, "close"),
            threads=getattr(agent, "threads", 1),
            together=_SelectMany(id(agent)) if batches else None,
        )


@dataclasses.dataclass(frozen=True)
class _SelectMany:
    """Asks one agent, which is known by its id."""

    agent: int

    def __call__(self, players: Sequence[Any], boards: Sequence[Board], threads: int) -> Any:
        return players[0].select_many(boards)


def _selects_many(agent: Any) -> bool:
    """A `select_many` stands for the `select` that it came with, not for one that replaces it."""
    own = getattr(agent, "__dict__", ())
    return "select_many" in own or ("select" not in own and _class_selects_many(agent.__class__))


@functools.lru_cache(256)
def _class_selects_many(kind: type) -> bool:
    owners = {found.name: found.defining_class for found in inspect.classify_class_attrs(kind)}
    return "select_many" in owners and issubclass(
        owners["select_many"], owners.get("select", object)
    )


def inherits(agent: object, base: type, *methods: str) -> bool:
    """Whether an agent has those very methods of its base class."""
    found = (getattr(getattr(agent, name), "__func__", None) for name in methods)
    return all(own is vars(base)[name] for own, name in zip(found, methods, strict=True))


def members(agent: Agent) -> tuple[Any, ...]:
    """Those of a league, or else the agent itself."""
    return Contract.of(agent).members or (agent,)


def ask(players: Sequence[Any], boards: Sequence[Board], threads: int = 1) -> list[Any]:
    """Each player's choice or `ForfeitError`. Those that can be are asked together."""
    groups: dict[Any, list[int]] = {}
    # One agent may play thousands of the boards.
    ways = {key: Contract.of(one).together for key, one in {id(p): p for p in players}.items()}
    for index, player in enumerate(players):
        groups.setdefault(ways[id(player)] or index, []).append(index)
    choices: dict[int, Any] = {}
    for together, group in groups.items():
        player, own = players[group[0]], [boards[index] for index in group]
        try:
            if callable(together):
                answer = together([players[index] for index in group], own, threads)
            else:
                answer = [player.select(own[0], None)]
            if isinstance(answer, str) or not isinstance(answer, Iterable):
                raise checks.wrong_type(f"the choices of {name_of(player)}", "a list", answer)
            if len(answer := list(answer)) != len(group):
                raise ValueError(f"{name_of(player)} chose {len(answer)} moves, not {len(group)}")
        except ForfeitError as error:
            answer = [error] * len(group)
        choices.update(zip(group, map(_as_choice, own, answer), strict=True))
    return [choices[index] for index in range(len(players))]


def _as_choice(board: Board, answer: Any) -> Any:
    return board.decode(answer) if isinstance(answer, np.ndarray) else answer


def for_game(agent: Agent, seed: int) -> Agent:
    """The player that an agent sends to one game."""
    player: Agent = agent.for_game(seed) if hasattr(agent, "for_game") else agent
    return player


def dismiss(player: Agent, agent: Agent) -> None:
    """End a player that `for_game` made."""
    if hasattr(player, "close") and all(player is not kept for kept in members(agent)):
        player.close()


def fingerprint(contents: Iterable[bytes]) -> str | None:
    """A digest of an agent's or an evaluator's contents, or ``None`` if it has none to show."""
    parts = [hashlib.sha256(part).digest() for part in contents]
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16] if parts else None


def name_of(agent: object) -> str:
    """A short name, the same in every run."""
    if type(agent).__repr__ is object.__repr__ or len(repr(agent)) > 200:
        return type(agent).__name__
    return repr(agent)
