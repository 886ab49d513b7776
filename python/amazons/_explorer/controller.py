"""The state of one explorer, and what each control does to it."""

from __future__ import annotations

import contextlib
import dataclasses
import io
import threading
from collections.abc import Callable, Iterator

from .._analysis.review import Verdict
from .._analysis.searching import Evaluator
from .._core import Move
from .._records.files import guessing, parsed, unpacked
from .._support.stopping import check_stop
from .._values.board import Board
from .._values.clock import Clock
from .._values.color import Color
from ..agents import Agent, Neural
from . import editing, menus
from .analyst import Analyst
from .playing import Playing
from .study import Study

OVERLAYS = "territory", "regions", "values", "lines", "policy"


class Controller(Playing):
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
        evaluator: Evaluator,
        redraw: Callable[[], None],
    ) -> None:
        super().__init__(study, menus.opponents(evaluator, opponent, network), side, clock, seed)
        self.shown, self.network, self._evaluator = shown, network, evaluator
        self.mode = "explore" if opponent is None and clock is None else "play"
        self.brush, self.games = "*", menus.games([])
        self.analyst = Analyst(self.changing, evaluator)
        self._redraw, self._lock = redraw, threading.RLock()

    @contextlib.contextmanager
    def changing(self) -> Iterator[None]:
        """Hold the state for a change, then put the engine to work on it, and redraw."""
        with self._lock:
            check_stop()
            yield
            board, game = self.study.board, self.study.game
            if self.duel:
                self.analyst.stop_review()
            # During a game the engine leaves the processor to the opponent, unless it is asked.
            self.analyst.ask(
                board if "lines" in self.shown and not board.is_over else None,
                game if game.moves and not self.duel else None,
            )
            self._redraw()

    def handle(self, action: str, *values: str | bytes) -> None:
        """Obey the page. What cannot be done is said there."""
        with self.changing():
            self.notice = ""
            try:
                getattr(self, f"on_{action}")(*values)
            except ValueError as error:
                self.notice = str(error)

    def load(self, study: Study) -> None:
        """Begin afresh. A clock waits for the person, who may not be looking yet."""
        with self.changing():
            self._replace(study)
            self.notice = ""
            agent_is_due = not study.at_result and study.board.turn is not self.sides.picked
            if self.mode == "play" and agent_is_due and not self.clocks.picked:
                self.on_start()

    def close(self) -> None:
        with self._lock:
            self.on_stop()
            self.analyst.stop_review()
            self.analyst.ask(None, None)

    def _replace(self, study: Study) -> None:
        self._evaluator.check(study.start)
        self.on_stop()
        self.analyst.stop_review()
        self._change(study)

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
        return bool(self.study.chosen) or len(self.past.done) > self._before_duel * bool(self.duel)

    def on_undo(self, _: str) -> None:
        """During a game that is the person's last move and the reply, and the game goes on."""
        if self.study.chosen:
            self.study = dataclasses.replace(self.study, chosen=self.study.chosen[:-1])
        elif self.can_undo:
            playing = self.duel is not None
            self.on_stop()
            self.analyst.stop_review()
            self.study = self.past.undo(self.study)
            if playing:
                self._play_on()

    def on_redo(self, _: str) -> None:
        if not self.duel and self.past.undone:
            self.study = self.past.redo(self.study)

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

    def on_delete(self, _: str) -> None:
        if not self.duel:
            self._change(self.study.pruned())

    def on_comment(self, node_and_text: str) -> None:
        node, _, text = node_and_text.partition(" ")
        if not self.duel:
            self._change(self.study.changed(int(node), comment=text))

    def on_review(self, _: str) -> None:
        line = [node.id for node in self.study.line]

        def note(verdict: Verdict) -> None:
            self.study = self.study.judged(line[verdict.turn], verdict)

        if self.analyst.reviewing:
            self.analyst.stop_review()
        elif len(line) > 1 and not self.duel:
            self.past.keep(self.study)
            self.analyst.review(self.study.game, note)

    # Files

    def on_open(self, name: str, content: bytes) -> None:
        found = parsed(name, unpacked(name, io.BytesIO(content)), guessing())
        games, notes = found.games, found.warnings
        if games:
            self._replace(Study.of(games[0]))
            self.games = menus.games(games)
            self.mode = "file" if len(games) > 1 else "explore"
        self.notice = "".join(notes[:1]) + f" (and {len(notes) - 1} more)" * (len(notes) > 1)

    def on_game(self, index: str) -> None:
        self._replace(Study.of(list(self.games.options.values())[int(index)]))
        self.games.index = int(index)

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
        self._replace(Study.of(board))
        if not board.teams:
            self.brush = {"T": "Q", "t": "q"}.get(self.brush, self.brush)
