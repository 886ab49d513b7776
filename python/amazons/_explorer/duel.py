"""A game between the person at the page and an agent, refereed in the background."""

import contextlib
import queue
from collections.abc import Callable, Sequence

from .._core import Move
from .._games.referee import Referee
from .._support.stopping import check_stop
from .._values.board import Board
from .._values.clock import Clock
from .._values.color import Color
from .._values.game import Game
from ..agents._protocol import RESIGN, Agent, Resign
from .jobs import Changing, Job
from .kernel import Pauses

_POLL_SECONDS = 0.05


class _Person:
    """The agent at the page."""

    def __init__(self) -> None:
        self.answers: queue.SimpleQueue[Move | Resign] = queue.SimpleQueue()

    def select(self, board: Board, clock: Clock | None = None) -> Move | Resign:
        began = clock.now() if clock else 0.0
        while not clock or clock.now() - began <= clock.remaining(board.turn):
            check_stop()
            with contextlib.suppress(queue.Empty):
                return self.answers.get(timeout=_POLL_SECONDS)
        # The referee looks at the clock first, and calls this a loss on time.
        return RESIGN

    def __repr__(self) -> str:
        return "human"


class Duel:
    """Plays on from a board. It calls `show` with the game after each turn, or with an error.

    With `left`, the clocks go on from those times.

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
        left: Sequence[float],
        seed: int | None,
        changing: Changing,
        show: Callable[[Game | Exception], None],
    ) -> None:
        self._person, self._side, self._changing, self._show = _Person(), side, changing, show
        self._pauses = Pauses(clock, self._redraw) if clock else None
        white, black = (self._person, opponent) if side is Color.WHITE else (opponent, self._person)
        start, clock = (
            Board._of(board._history.prefix(0)),
            self._pauses.clock if self._pauses else None,
        )
        self._referee = Referee(white, black, start, clock, seed)
        for move in board.moves:
            self._referee.impose(move)
        if left:
            self._referee.set_clocks(left)
        self._begin_turn()
        self._job = Job(self._run)

    @property
    def is_paused(self) -> bool:
        return self._pauses is not None and self._pauses.since is not None

    def answer(self, choice: Move | Resign) -> None:
        """Play the person's turn."""
        self.listening = False
        self._person.answers.put(choice)

    def stop(self) -> None:
        self._job.stop()
        if self._pauses:
            self._pauses.close()

    def _redraw(self) -> None:
        with self._changing():
            pass

    def seconds_left(self) -> tuple[float, ...]:
        """White's and Black's, or nothing without a clock."""
        if not (clock := self._clock):
            return ()
        spent = clock.now() - self._began
        return tuple(max(clock.remaining(c) - spent * (c is self.mover), 0) for c in Color)

    def _begin_turn(self) -> None:
        self.game, self.mover = self._referee.game(), self._referee.board.turn
        self.listening = self.mover is self._side
        self._clock = self._referee.clock
        self._began = self._clock.now() if self._clock else 0.0

    def _run(self) -> None:
        try:
            with self._referee:
                while not self._referee.is_over:
                    self._referee.take_turn()
                    with self._changing():
                        self._begin_turn()
                        self._show(self.game)
        except Exception as error:
            with self._changing():
                self._show(error)
