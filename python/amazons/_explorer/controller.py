"""The state of one explorer, and what each control does to it."""

from __future__ import annotations

import contextlib
import dataclasses
import threading
from collections.abc import Callable, Iterator
from typing import Generic, TypeVar

from .._analysis.evaluators import Weights
from .._core import Move
from .._support.stopping import check_stop
from .._values.board import Board
from .._values.clock import Clock
from .._values.color import Color
from .._values.game import Game
from ..agents import RESIGN, Agent, Greedy, Neural, Random, Search
from ..agents._protocol import name_of
from . import editing
from .analyst import Analyst
from .duel import Duel
from .study import Study

T = TypeVar("T")

OVERLAYS = "territory", "regions", "lines", "policy"


@dataclasses.dataclass
class Menu(Generic[T]):
    """Options by their labels, and the place of the one that is picked."""

    options: dict[str, T]
    index: int = 0

    @property
    def picked(self) -> T:
        return list(self.options.values())[self.index]


def _opponents(weights: Weights, *own: Agent | None) -> Menu[Agent]:
    agents = [
        *(agent for agent in own if agent is not None),
        Search(evaluation=weights),
        Greedy(),
        Random(),
    ]
    options: dict[str, Agent] = {}
    for agent in agents:
        options.setdefault(name_of(agent), agent)
    return Menu(options)


def _clocks(own: Clock | None) -> Menu[Clock | None]:
    options: dict[str, Clock | None] = {}
    for clock in own, None, Clock(60), Clock(180, 2), Clock(300):
        options.setdefault(_label(clock) if clock else "No clock", clock)
    return Menu(options)


def _label(clock: Clock) -> str:
    base = f"{clock.seconds:g} s" if clock.seconds % 60 else f"{clock.seconds / 60:g} min"
    return base + (f" + {clock.increment:g} s" if clock.increment else "")


class Controller:
    """The page and the background jobs take turns to change it, each inside `changing`.

    The page's message ``{"do": "go", "value": "3"}`` calls ``on_go("3")``.
    """

    def __init__(
        self,
        study: Study,
        *,
        shown: set[str],
        network: Neural | None,
        opponent: Agent | None,
        side: Color,
        clock: Clock | None,
        seed: int | None,
        weights: Weights,
        redraw: Callable[[], None],
    ) -> None:
        self.study, self.shown, self.network, self._weights = study, shown, network, weights
        self.mode = "explore" if opponent is None and clock is None else "play"
        self.brush, self.notice = "*", ""
        self.opponents, self.clocks = _opponents(weights, opponent, network), _clocks(clock)
        self.sides = Menu({color.name.title(): color for color in Color}, int(side))
        self.duel: Duel | None = None
        self.analyst = Analyst(self.changing, weights)
        self._seed, self._redraw, self._lock = seed, redraw, threading.RLock()

    @contextlib.contextmanager
    def changing(self) -> Iterator[None]:
        """Hold the state for a change, then put the engine to work on it, and redraw."""
        with self._lock:
            check_stop()
            yield
            board, game = self.study.board, self.study.game
            # During a game the engine leaves the processor to the opponent, unless it is asked.
            self.analyst.ask(
                board if "lines" in self.shown and not board.is_over else None,
                game if game.moves and not self.duel else None,
            )
            self._redraw()

    def handle(self, action: str, value: str) -> None:
        """Obey the page. What cannot be done is said there."""
        with self.changing():
            self.notice = ""
            try:
                getattr(self, f"on_{action}")(value)
            except ValueError as error:
                self.notice = str(error)

    def load(self, study: Study) -> None:
        """Begin afresh. A clock waits for the person, who may not be looking yet."""
        self._weights.for_position(study.board._history)
        with self.changing():
            self.on_stop()
            self.study, self.notice = study, ""
            agent_is_due = not study.at_result and study.board.turn is not self.sides.picked
            if self.mode == "play" and agent_is_due and not self.clocks.picked:
                self.on_start()

    def close(self) -> None:
        with self._lock:
            self.on_stop()
            self.analyst.ask(None, None)

    # Exploring

    def on_refresh(self, _: str) -> None:
        """A new view wants the clocks as they are now."""

    def on_mode(self, mode: str) -> None:
        if not self.duel:
            self.mode, self.study = mode, self.study.at(self.study.turn)

    def on_show(self, overlay: str) -> None:
        self.shown ^= {overlay}

    def on_go(self, turn: str) -> None:
        self.study = self.study.at(int(turn))

    def on_step(self, turns: str) -> None:
        self.study = self.study.at(self.study.turn + int(turns))

    def on_end(self, _: str) -> None:
        self.study = self.study.at(len(self.study.game.moves))

    def on_return(self, _: str) -> None:
        if self.study.side and not self.duel:
            self.study = self.study.returned()

    def on_cancel(self, _: str) -> None:
        self.study = self.study.at(self.study.turn)

    def on_undo(self, _: str) -> None:
        if self.study.chosen or not self.duel:
            self.study = self.study.undone()
        elif self.duel.can_take_back:
            self.duel.answer(None)

    def on_square(self, square: str) -> None:
        if self.mode == "edit":
            self._edit(editing.painted(self.study.board, square, self.brush))
        else:
            self._act(lambda study: study.clicked(square))

    def on_move(self, move: str) -> None:
        self._act(lambda study: study.played(Move.parse(move)))

    def _act(self, change: Callable[[Study], Study]) -> None:
        """Make all or part of a turn. Against an agent, the first such starts the game."""
        if self.mode == "play" and not self.duel:
            if self.study.at_result:
                raise ValueError("the game is over")
            self.on_start()
        if self.duel and not self.duel.listening:
            return
        if self.duel and not self.study.at_end:
            raise ValueError("this is an earlier position: go to the last one to move")
        before, self.study = self.study, change(self.study)
        if self.duel and self.study.turn > before.turn:
            self.duel.answer(self.study.game.moves[-1])

    # Playing

    def on_opponent(self, index: str) -> None:
        self.opponents.index = int(index)

    def on_side(self, index: str) -> None:
        self.sides.index = int(index)

    def on_clock(self, index: str) -> None:
        self.clocks.index = int(index)

    def on_start(self, _: str = "") -> None:
        """Play on from the position on show or, if the game ended there, from its start."""
        self.on_stop()
        study = Study.of(self.study.game.start) if self.study.at_result else self.study.opened()
        terms = self.opponents.picked, self.sides.picked, self.clocks.picked, self._seed
        self.duel = Duel(study.board, *terms, self.changing, self._follow_duel)
        self.study = study.showing(self.duel.game)

    def on_resign(self, _: str) -> None:
        if self.duel and self.duel.listening:
            self.duel.answer(RESIGN)

    def on_stop(self, _: str = "") -> None:
        if self.duel:
            self.duel.stop()
        self.duel = None

    def _follow_duel(self, news: Game | Exception) -> None:
        if isinstance(news, Exception):
            self.duel, self.notice = None, f"the opponent failed: {news!r}"
            return
        self.study, self.notice = self.study.showing(news), news.headers.get("fault", "")
        if news.winner is not None:
            self.duel = None

    # Editing

    def on_brush(self, letter: str) -> None:
        self.brush = letter

    def on_due(self, seat: str) -> None:
        self._edit(editing.with_due(self.study.board, seat))

    def on_misere(self, _: str) -> None:
        self._edit(Board(self.study.board, misere=not self.study.board.misere))

    def on_teams(self, _: str) -> None:
        self._edit(Board(self.study.board, teams=not self.study.board.teams))

    def on_clear(self, _: str) -> None:
        self._edit(editing.emptied(self.study.board))

    def on_fen(self, text: str) -> None:
        self._edit(editing.pasted(self.study.board, text))

    def _edit(self, board: Board) -> None:
        self._weights.for_position(board._history)
        self.on_stop()
        self.study = self.study.edited(board)
        if not board.teams:
            self.brush = {"T": "Q", "t": "q"}.get(self.brush, self.brush)
