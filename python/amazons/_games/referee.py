"""Running one game, a turn at a time."""

from __future__ import annotations

from collections.abc import Sequence

from .. import _core
from .._support import checks
from .._values.board import Board, playable
from .._values.clock import Clock, optional_clock
from .._values.color import Color, as_color
from .._values.game import Game
from ..agents._protocol import RESIGN, Agent, ForfeitError, ask, dismiss, for_game, name_of
from ..agents._resolve import AgentLike, as_agent

Side = AgentLike | Sequence[AgentLike]


class TakeBack(Exception):  # noqa: N818 - a request, not a fault
    """Raised in a person's `select`, for whoever runs the referee to undo their move."""


def as_side(side: Side, teams: bool) -> list[Agent]:
    """One agent for each of a side's seats."""
    if isinstance(side, str) or not isinstance(side, Sequence):
        return [as_agent(side)] * (2 if teams else 1)
    if not teams or len(side) != 2:
        raise ValueError("a side is one agent, or with teams a pair of agents")
    return [as_agent(agent) for agent in side]


def side_name(agents: Sequence[Agent]) -> str:
    return " & ".join(dict.fromkeys(map(name_of, agents)))


class Referee:
    """Keeps the board and the clocks, and asks each seat in turn. Use it in a `with` block."""

    def __init__(
        self, white: Side, black: Side, start: Board, clock: Clock | None, seed: int | None
    ) -> None:
        sides = as_side(white, start.teams), as_side(black, start.teams)
        self.board = playable(Board(start))
        self.headers = {"white": side_name(sides[0]), "black": side_name(sides[1])}
        self._agents = [agent for pair in zip(*sides, strict=True) for agent in pair]
        self._players: list[Agent] = []
        self._seed = checks.seed(seed)
        self._start = Board(start)
        self._control = optional_clock(clock)
        # Both sides' time at the start of each turn.
        self._times = [[clock.seconds] * 2] if clock else []
        self._ending: tuple[Color, str] | None = None

    def __enter__(self) -> Referee:
        for seat, agent in enumerate(self._agents):
            self._players.append(for_game(agent, _core.Rng(self._seed, seat).seed()))
        return self

    def __exit__(self, *_: object) -> None:
        while self._players:
            dismiss(self._players.pop(0), self._agents.pop(0))

    @property
    def is_over(self) -> bool:
        return self._ending is not None or self.board.is_over

    @property
    def clock(self) -> Clock | None:
        """A copy of the clock as it stands."""
        return self._control._showing(self._times[-1]) if self._control else None

    @property
    def player(self) -> Agent:
        """Whose turn it is."""
        return self._players[self.board.seat]

    def take_turn(self) -> None:
        spent = self._hear_offer()
        if self._ending:
            return
        began = self._now()
        try:
            choice: object = self.player.select(self.board.copy(), self.clock)
        except ForfeitError as error:
            choice = error
        self._judge(choice, spent + self._now() - began)

    @staticmethod
    def take_batched_turn(games: Sequence[Referee]) -> None:
        """A turn in each of some games without clocks, with the players asked together."""
        for game in games:
            game._hear_offer()
        games = [game for game in games if not game.is_over]
        choices = ask([game.player for game in games], [game.board.copy() for game in games])
        for game, choice in zip(games, choices, strict=True):
            game._judge(choice, 0)

    def _judge(self, choice: object, spent: float) -> None:
        clock = self.clock
        if isinstance(choice, ForfeitError):
            self._lose(choice.reason, fault=str(choice))
        elif clock and not clock._books.charge_turn(self.board.turn, max(spent, 0)):
            self._lose("time")
        elif choice is RESIGN:
            self._lose("resignation")
        elif not isinstance(choice, (_core.Move, str)):
            name = name_of(self.player)
            raise checks.wrong_type(f"the choice of {name}", "a Move or RESIGN", choice)
        else:
            try:
                self.board.push(choice)
            except (_core.IllegalMoveError, _core.NotationError) as error:
                self._lose("illegal move", fault=str(error))
            else:
                self._times += [clock._books.left] if clock else []

    def _lose(self, reason: str, **headers: str) -> None:
        self._ending = self.board.turn.other, reason
        self.headers.update(headers)

    def impose(self, move: _core.Move) -> None:
        """Play a legal move that was chosen elsewhere, and takes no time."""
        self.board.push(move)
        self._times += self._times[-1:]

    def set_clocks(self, left: Sequence[float]) -> None:
        """Both sides' time at the start of this turn."""
        self._times[-1] = list(left)

    def take_back(self) -> None:
        """Undo one turn, and the time that it took."""
        self.board.pop()
        del self._times[-1:]

    def game(self) -> Game:
        winner, reason = self._ending or (None, None)
        first = self._start.turn
        times = [left[(first + turn) % 2] for turn, left in enumerate(self._times[1:])]
        moves = self.board.moves
        return Game(
            self._start, moves, winner=winner, reason=reason, headers=self.headers, times=times
        )

    def _now(self) -> float:
        return self._control.now() if self._control else 0.0

    def _hear_offer(self) -> float:
        """Put any offer to each opposing seat, who may insist on playing on. Returns its time."""
        if not hasattr(player := self.player, "offer"):
            return 0
        began = self._now()
        offer = player.offer(self.board.copy())
        spent = self._now() - began
        if offer is not None and (not self._times or spent < self._times[-1][self.board.turn]):
            winner, others = as_color("an offer", offer), self._players[self.board.turn.other :: 2]
            if all(hasattr(o, "accept") and o.accept(self.board.copy(), winner) for o in others):
                self._ending = winner, "agreement"
        return spent
