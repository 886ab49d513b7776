"""The state of one explorer, and what each control does to it."""

from __future__ import annotations

import contextlib
import dataclasses
import threading
from collections.abc import Callable, Iterator

from .._analysis.review import Verdict
from .._core import Move
from .._models.model import Model
from .._support.stopping import check_stop
from .._values.board import Board
from .._values.clock import Clock
from .._values.color import Color
from .._values.game import Game
from ..agents import Agent, Neural
from . import editing, menus
from .analyst import Analyst
from .browsing import Browsing
from .studies import Studies
from .study import Study

OVERLAYS = "territory", "regions", "values", "lines", "policy"
_TYPED = "comment", "preface"
MARKS = "", "!!", "!", "!?", "?!", "?", "??"


class Controller(Browsing):
    """The page and the background jobs take turns to change it, each inside `changing`.

    The page's message ``{"do": "go", "value": "3"}`` calls ``on_go("3")``.
    """

    def __init__(
        self,
        studies: Studies,
        *,
        shown: set[str],
        network: Neural | None,
        opponent: Agent | None,
        side: Color,
        clock: Clock | None,
        seed: int | None,
        model: Model,
        redraw: Callable[[], None],
    ) -> None:
        super().__init__(studies, menus.opponents(model, opponent, network), side, clock, seed)
        self.shown, self.network, self.model = {"book", *shown}, network, model
        self.mode = "explore" if opponent is None and clock is None else "play"
        self.brush, self.first_board = "*", studies.study.start
        # The page sees from this that the kernel has heard it.
        self.messages = 0
        # The node whose comment is being typed. All of that is one step for Undo.
        self._typing: int | None = None
        # The node whose preface was last typed. Its box stays when it is emptied.
        self.prefaced: int | None = None
        # The root of the game under review, and the steps that were done when that began.
        self._reviewed, self._before_review = 0, 0
        self.analyst = Analyst(self.changing, model)
        self._redraw, self.lock = redraw, threading.RLock()

    @contextlib.contextmanager
    def changing(self) -> Iterator[None]:
        """Hold the state for a change, then put the engine to work on it, and redraw."""
        with self.lock:
            check_stop()
            yield
            board, game = self.study.board, self.study.game
            is_undone = len(self.past.done) < self._before_review
            if self.analyst.reviewing and (
                self.duel or is_undone or not self.studies.has(self._reviewed)
            ):
                self.analyst.stop_review()
                self.notice = self.notice or "the review has stopped before its end"
            # During a game the engine leaves the processor to the opponent, unless it is asked.
            self.analyst.ask(
                board if "lines" in self.shown and not board.is_over else None,
                game if game.moves and not self.duel else None,
            )
            self._redraw()

    def handle(self, action: str, *values: str | bytes) -> None:
        """Obey the page. What cannot be done is said there."""
        with self.changing():
            self.messages += 1
            if action != "refresh":
                self.notice, self._typing = "", self._typing if action in _TYPED else None
            try:
                getattr(self, f"on_{action}")(*values)
            except ValueError as error:
                self.notice = str(error)

    def load(self, change: Callable[[Studies], Studies]) -> None:
        """Show another game. A clock waits for the person, who may not be looking yet."""
        with self.changing():
            self._replace(change)
            study, self.notice, self._typing = self.study, "", None
            agent_is_due = not study.at_result and study.board.turn is not self.sides.picked
            if self.mode == "play" and agent_is_due and not self.clocks.picked:
                self.on_start()

    def close(self) -> None:
        with self.lock:
            self.on_stop()
            self.analyst.stop_review()
            self.analyst.ask(None, None)

    def _replace(self, change: Callable[[Studies], Studies]) -> None:
        studies = change(self.studies)
        self.model.check(studies.study.start)
        if self.duel:
            # Stopping notes the clocks in the study that is left.
            self.on_stop()
            studies = change(self.studies)
        if studies.study.root is not self.study.root:
            self.past.keep(self.studies)
        self.studies = studies

    # Exploring

    def on_refresh(self, _: str) -> None:
        """A view wants everything as it is now."""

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
        self.study = self.study.at(len(self.study.line))

    def on_node(self, node: str) -> None:
        line = [one.id for one in self.study.line]
        if not self.duel:
            self.study = self.study.at_node(int(node))
        elif int(node) in line:
            self.study = self.study.at(line.index(int(node)))

    def on_return(self, _: str) -> None:
        if not self.duel:
            self.study = self.study.returned()

    def on_mistake(self, way: str) -> None:
        self.study = self.study.at_mark(int(way))

    def on_cancel(self, _: str) -> None:
        self.study = self.study.at(self.study.turn)

    # Studying

    @property
    def can_undo(self) -> bool:
        done = self.past.done
        return bool(self.study.chosen or (done and (not self.duel or done[-1].is_turn)))

    def on_undo(self, _: str) -> None:
        """During a game that is the person's last move and the reply, and the game goes on."""
        if self.study.chosen:
            self.study = dataclasses.replace(self.study, chosen=self.study.chosen[:-1])
        elif self.can_undo:
            playing = self.duel is not None
            self.on_stop()
            self.studies = self.past.undo(self.studies)
            if playing:
                self._play_on()

    def on_redo(self, _: str) -> None:
        if not self.duel and self.past.undone:
            self.studies = self.past.redo(self.studies)

    def on_square(self, square: str) -> None:
        if self.mode == "edit":
            self._edit(editing.painted(self.study.board, square, self.brush))
        elif self._may_move():
            if isinstance(clicked := self.study.clicked(square), Move):
                self._move(clicked)
            else:
                self.study = clicked

    def on_move(self, text: str) -> None:
        move = Move.parse(text)
        if self._may_move():
            self._move(move)

    def _may_move(self) -> bool:
        """Against an agent, the first try starts the game."""
        if self.mode == "play" and not self.duel:
            if self.study.at_result:
                raise ValueError("the game is over")
            self.on_start()
        if self.duel and self.duel.listening and not self.study.at_end:
            raise ValueError("this is an earlier position: go to the last one to move")
        return not self.duel or self.duel.listening

    def on_promote(self, _: str) -> None:
        if not self.duel:
            self._change(self.study.promoted())

    def on_delete(self, node: str) -> None:
        """The page names the node that it shows, so a click that outruns the redraw is void."""
        if not self.duel and node in ("", str(self.study.node.id)):
            self._change(self.study.pruned())

    def on_comment(self, node_and_text: str) -> None:
        self._type(node_and_text, Study.commented)

    def on_preface(self, node_and_text: str) -> None:
        self._type(node_and_text, lambda study, node, text: study.changed(node, preface=text))
        self.prefaced = self._typing

    def _type(self, node_and_text: str, change: Callable[[Study, int, str], Study]) -> None:
        """It comes at each key, so that the kernel has every word."""
        number, _, text = node_and_text.partition(" ")
        node, text = int(number), text.encode(errors="replace").decode()
        if self._typing != node and not self.duel:
            self.past.keep(self.studies)
        self.studies = self.studies.changed(node, lambda study: change(study, node, text))
        self._typing = node

    def on_mark(self, index: str) -> None:
        if not self.duel:
            self._change(self.study.marked(MARKS[int(index)]))

    def on_review(self, _: str) -> None:
        line = [node.id for node in self.study.line]

        def note(verdict: Verdict) -> None:
            def judged(studies: Studies) -> Studies:
                node = line[verdict.turn]
                return studies.changed(node, lambda study: study.judged(node, verdict))

            # So that a review is one step, whatever is done meanwhile.
            self.past.amend(self._before_review, judged)
            self.studies = judged(self.studies)

        if self.analyst.reviewing:
            self.analyst.stop_review()
        elif len(line) > 1 and not self.duel:
            self.past.keep(self.studies)
            self._reviewed, self._before_review = line[0], len(self.past.done)
            self.analyst.review(self.study.game, note)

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
        if board != self.study.board:
            self._replace(lambda studies: studies.begun(Game(board)))
        if not board.teams:
            self.brush = {"T": "Q", "t": "q"}.get(self.brush, self.brush)
