"""The engine's side of UCI."""

import copy
import dataclasses
import sys
import threading
import time
from collections.abc import Iterable

from ... import _core
from ..._analysis.results import Analysis, as_analysis
from ..._analysis.thinking import Thinking
from ..._models.searching import Query
from ..._support import checks
from ..._support.stopping import Stopped, check_stop, stop_when
from ..._support.terminal import printable
from ..._values.board import Board
from .. import RESIGN, Agent, Search
from .._protocol import Contract, dismiss, for_game, name_of
from . import uci_text
from .uci_text import Go, move_text

_MOST = {"threads": 1024, "multipv": 500}
# For the score of an agent that has none of its own.
_NODES_FOR_A_SCORE = 1000


def _say(*lines: str) -> None:
    sys.stdout.write("".join(f"{line}\n" for line in lines))
    sys.stdout.flush()


def _complain(error: object) -> None:
    _say(f"info string {' '.join(printable(str(error)).split())[:300]}")


class _Answer(threading.Thread):
    """Works out the answer to one ``go``, and gives it, whatever goes wrong.

    A client that `ponders` is also told which reply to expect.
    """

    def __init__(self, player: Agent, go: Go, lines: int, ponders: bool) -> None:
        super().__init__(daemon=True)
        self.go, self._player, self._began = go, player, time.monotonic()
        self._stopped, self._wanted, self._line = threading.Event(), True, tuple[_core.Move, ...]()
        self._ponders, self._thinking = ponders, None
        if (search := Contract.of(player).search) and not go.board.is_over:
            try:
                query = Query(
                    go.limits, lines, go.only, endless=go.infinite or go.ponder, strict=True
                )
                self._thinking = Thinking(go.board, search(go.board, query))
            except Exception as error:
                _complain(error)
                self._stopped.set()
        self.start()

    def end(self, wanted: bool = True) -> None:
        """Unless the answer is `wanted`, it is not given."""
        self._wanted = wanted
        self._stopped.set()
        if self._thinking:
            self._thinking.stop()
        self.join()

    def run(self) -> None:
        go, resigns = self.go, False
        try:
            if self._thinking:
                for analysis in self._thinking.improving():
                    self._report(analysis)
            elif not (go.board.is_over or go.ponder or self._stopped.is_set()):
                resigns = not self._select()
        except Stopped:
            pass
        except Exception as error:
            _complain(error)
        if go.infinite or go.ponder:
            self._stopped.wait()
        if not self._wanted:
            return
        if go.board.is_over or resigns:
            return _say(uci_text.last_info(go.board), "bestmove (none)")
        if not self._line:
            self._score(go.only)
        best, *reply = map(move_text, self._line[:2])
        _say(" ponder ".join([f"bestmove {best}", *reply * self._ponders]))

    def _select(self) -> bool:
        """Asks an agent that has only ``select``. Returns whether it plays on."""
        stop_when(self._stopped)
        try:
            choice = self._player.select(self.go.board.copy(), self.go.clock)
        finally:
            stop_when(threading.Event())
        if choice is not RESIGN:
            move = self.go.board._history.after(choice).moves()[-1]
            self._score([move] if move in self.go.only or not self.go.only else self.go.only)
        return choice is not RESIGN

    def _score(self, moves: Iterable[_core.Move]) -> None:
        """Reports the best of some moves, or of all, by a short search."""
        board, scorer = self.go.board, Search(nodes=_NODES_FOR_A_SCORE, seed=0)
        (search := scorer._search(board, Query(only=tuple(moves)))).run(check_stop)
        self._report(as_analysis(board, search.found()))

    def _report(self, analysis: Analysis) -> None:
        _say(*uci_text.info(analysis, time.monotonic() - self._began))
        self._line = analysis.lines[0].moves


class Server:
    """Commands are read on the calling thread, and each ``go`` has a thread of its own."""

    def __init__(self, agent: Agent, seed: int) -> None:
        self._agent, self._seed, self._board = agent, seed, Board()
        self._options = {"threads": Contract.of(agent).threads, "multipv": 1}
        self._ponders = False
        # Of this game, from its first search.
        self._player: Agent | None = None
        self._answer: _Answer | None = None

    def serve(self, lines: Iterable[str]) -> None:
        try:
            for command, *words in filter(None, map(str.split, lines)):
                if command == "quit":
                    break
                try:
                    self._execute(command, words)
                except ValueError as error:
                    _complain(error)
        finally:
            self._end_game()

    def _execute(self, command: str, words: list[str]) -> None:
        if command == "uci":
            spin = "option name {} type spin default {} min 1 max {}"
            _say(
                f"id name amazons {_core.__version__} {printable(name_of(self._agent))}",
                "id author the amazons maintainers",
                spin.format("Threads", self._options["threads"], _MOST["threads"]),
                spin.format("MultiPV", 1, _MOST["multipv"]),
                "option name Ponder type check default false",
                "option name UCI_Variant type combo default amazons var amazons",
                "uciok",
            )
        elif command == "isready":
            _say("readyok")
        elif command == "setoption":
            self._set(" ".join(words).lower())
        elif command == "ucinewgame":
            self._end_game()
            self._board = Board()
        elif command == "position":
            self._board = uci_text.position(words)
        elif command == "go":
            self._end_search()
            self._go(Go.parse(self._board, words, _complain))
        elif command == "ponderhit":
            if self._answer and (go := self._answer.go).ponder:
                # The engine keeps its tree, so a new search goes on from the old.
                self._end_search(wanted=False)
                self._go(dataclasses.replace(go, ponder=False))
        elif command == "stop":
            self._end_search()
        elif command != "debug":
            raise ValueError(f"unknown command {command}")

    def _set(self, text: str) -> None:
        name, _, value = text.removeprefix("name ").partition(" value ")
        if name in _MOST:
            number = checks.integer(name, uci_text.number(name, value), most=_MOST[name])
            if name == "threads" and number != self._options[name]:
                self._end_game()
            self._options[name] = number
        elif name == "ponder" and value in ("true", "false"):
            self._ponders = value == "true"
        elif (name, value) != ("uci_variant", "amazons"):
            raise ValueError(f"there is no option {name} that can be {value!r}")

    def _go(self, go: Go) -> None:
        if self._player is None:
            if isinstance(self._agent, Search) and self._agent.threads != self._options["threads"]:
                self._agent = copy.copy(self._agent)
                self._agent.threads = self._options["threads"]
            self._player = for_game(self._agent, self._seed)
        self._answer = _Answer(self._player, go, self._options["multipv"], self._ponders)

    def _end_search(self, wanted: bool = True) -> None:
        if self._answer:
            self._answer.end(wanted)
        self._answer = None

    def _end_game(self) -> None:
        self._end_search()
        if self._player is not None:
            dismiss(self._player, self._agent)
            self._player, self._seed = None, _core.Rng(self._seed, 0).seed()
