"""A game between the person at the page and an agent, refereed in the background."""

import contextlib
import queue
from collections.abc import Callable

from .._core import Move
from .._games.referee import Referee, TakeBack
from .._support.stopping import check_stop
from .._values.board import Board
from .._values.clock import Clock
from .._values.color import Color
from .._values.game import Game
from ..agents._protocol import RESIGN, Agent, Resign
from .jobs import Changing, Job

_POLL_SECONDS = 0.05


class _Person:
    """The agent at the page. An answer of ``None`` asks to take a move back."""

    def __init__(self) -> None:
        self.answers: queue.SimpleQueue[Move | Resign | None] = queue.SimpleQueue()

    def select(self, board: Board, clock: Clock | None = None) -> Move | Resign:
        began = clock.now() if clock else 0.0
        while not clock or clock.now() - began <= clock.remaining(board.turn):
            check_stop()
            with contextlib.suppress(queue.Empty):
                answer = self.answers.get(timeout=_POLL_SECONDS)
                if answer is None:
                    raise TakeBack
                return answer
        # The referee looks at the clock first, and calls this a loss on time.
        return RESIGN

    def __repr__(self) -> str:
        return "human"


class Duel:
    """Plays on from a board. It calls `show` with the game after each turn, or with an error.

    Attributes:
        game: As of the last turn.
        listening: Whether the person is to move.
    """

    def __init__(
        self,
        board: Board,
        opponent: Agent,
        side: Color,
        clock: Clock | None,
        seed: int | None,
        changing: Changing,
        show: Callable[[Game | Exception], None],
    ) -> None:
        self._person, self._side, self._first_turn = _Person(), side, len(board.moves)
        white, black = (self._person, opponent) if side is Color.WHITE else (opponent, self._person)
        self._referee = Referee(white, black, Board._of(board._history.prefix(0)), clock, seed)
        for move in board.moves:
            self._referee.impose(move)
        self._changing, self._show = changing, show
        self._begin_turn()
        self.stop = Job(self._run).stop

    @property
    def can_take_back(self) -> bool:
        return self.listening and len(self.game.moves) - 2 >= self._first_turn

    def answer(self, choice: Move | Resign | None) -> None:
        """Play the person's turn. ``None`` takes back their last one, and the reply to it."""
        self.listening = False
        self._person.answers.put(choice)

    def seconds_left(self, color: Color) -> float | None:
        if self._clock is None:
            return None
        spent = self._clock.now() - self._began if color is self.mover else 0
        return max(self._clock.remaining(color) - spent, 0)

    def _begin_turn(self) -> None:
        self.game, self.mover = self._referee.game(), self._referee.board.turn
        self.listening = self.mover is self._side
        self._clock = self._referee.clock
        self._began = self._clock.now() if self._clock else 0.0

    def _run(self) -> None:
        try:
            with self._referee:
                while not self._referee.is_over:
                    self._take_turn()
        except Exception as error:
            with self._changing():
                self._show(error)

    def _take_turn(self) -> None:
        try:
            self._referee.take_turn()
        except TakeBack:
            self._referee.take_back()
            self._referee.take_back()
        with self._changing():
            self._begin_turn()
            self._show(self.game)
