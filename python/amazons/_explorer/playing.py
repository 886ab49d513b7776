"""The Play tab: a game against an agent, whose moves grow a line of the study."""

import abc
import contextlib
import dataclasses

from .._core import Move
from .._values.clock import Clock
from .._values.color import Color
from .._values.game import Game
from ..agents import RESIGN, Agent
from . import clocks, menus
from .duel import Duel
from .past import Past
from .studies import Studies
from .study import Pause, Study


class Playing(abc.ABC):
    """The part of the controller that starts, follows and stops that game."""

    def __init__(
        self,
        studies: Studies,
        opponents: menus.Menu[Agent],
        side: Color,
        clock: Clock | None,
        seed: int | None,
    ) -> None:
        self.studies, self.past, self.notice = studies, Past(), ""
        self.opponents, self.clocks, self._seed = opponents, menus.clocks(clock), seed
        self.sides = menus.Menu({color.name.title(): color for color in Color}, int(side))
        self.duel: Duel | None = None
        # As it was before the person's last move in that game.
        self._before_move: Study | None = None

    @abc.abstractmethod
    def changing(self) -> contextlib.AbstractContextManager[None]: ...

    @property
    def study(self) -> Study:
        return self.studies.study

    @study.setter
    def study(self, study: Study) -> None:
        self.studies = self.studies.showing(study)

    def _change(self, study: Study) -> None:
        """Every change to the tree can be undone."""
        if study.root is not self.study.root:
            self.past.keep(self.studies)
        self.study = study

    def _move(self, move: Move) -> None:
        if not self.duel:
            return self._change(self.study.played(move))
        study = self.study.continued(move)
        self.past.keep(self.studies, is_turn=True)
        self._before_move, self.study = self.study, study
        return self.duel.answer(move)

    def on_opponent(self, index: str) -> None:
        self.opponents.index = int(index)

    def on_side(self, index: str) -> None:
        self.sides.index = int(index)

    def on_clock(self, index: str) -> None:
        self.clocks.index = int(index)

    def on_start(self, _: str = "") -> None:
        """Play on from the position on show or, if the game ended there, from its start."""
        self.on_stop()
        before = self.studies
        if self.study.at_result:
            self.studies = before.begun(Game(self.study.start))
        self._play_on()
        # Even before a move, the game has new players.
        if self.study.root is not before.study.root:
            self.past.keep(before)

    def _play_on(self) -> None:
        study, left = self.study, clocks.resumed(self.study, self.clocks.picked)
        terms = self.opponents.picked, self.sides.picked, self.clocks.picked, left, self._seed
        self.duel = Duel(study.board, *terms, self.changing, self._follow_duel)
        self._before_move, self.study = None, study.resumed().concluded(self.duel.game)
        self._note_clocks(self.duel)

    def on_resign(self, _: str) -> None:
        if self.duel and self.duel.listening:
            self._note_clocks(self.duel)
            self.duel.answer(RESIGN)

    def on_stop(self, _: str = "") -> None:
        if self.duel:
            # The clocks are those of the last position that the referee has seen.
            if len(self.duel.game.moves) == len(self.study.game.moves):
                self._note_clocks(self.duel)
            self.duel.stop()
            self.duel, self.study = None, self.study.at_node(self.study.last).at(self.study.turn)

    def _note_clocks(self, duel: Duel) -> None:
        if clock := self.clocks.picked:
            paused = Pause(self.study.last, clock, duel.seconds_left())
            self.study = dataclasses.replace(self.study, paused=paused)

    def _follow_duel(self, news: Game | Exception) -> None:
        if isinstance(news, Exception):
            self.on_stop()
            self.notice = f"the opponent failed: {news!r}"
            return
        assert self.duel
        study, turns = self.study.at(len(self.study.line)), len(news.moves)
        if self._before_move and turns < study.turn:
            # The flag fell before that move came.
            study = self._before_move.at(turns)
        elif turns > study.turn:
            # The opponent's first move has no move of the person's to be undone with.
            if not self._before_move:
                self.past.keep(self.studies.showing(study))
            study = study.continued(news.moves[-1])
        elif news.reason not in (None, "no moves") and self.duel.mover is self.sides.picked:
            self.past.keep(self.studies.showing(study))
        study, is_move = study.concluded(news), news.winner is None or news.reason == "no moves"
        if news.times and is_move and study.line[-1].end and study.line[-1].end.is_duel:
            study = study.changed(study.last, time=news.times[-1])
        self.study, self.notice = study, news.headers.get("fault", "")
        if news.winner is None:
            self._note_clocks(self.duel)
            return
        self.duel.stop()
        if self.study.game.winner is None:
            self.notice = news._result()
        self.duel, self.study = None, self.study.at_node(self.study.last)
