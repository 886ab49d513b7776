"""The engine's side of UCI, in Fairy-Stockfish's dialect."""

import math
import re
import sys
import threading
import time
from collections.abc import Iterable

from .. import _core
from .._analysis.engine import Analysis, Thinking
from .._support import checks
from .._support.stopping import Stopped, obey
from .._support.terminal import printable
from .._values.board import Board
from .._values.clock import Clock
from .._values.color import Color
from ..agents import RESIGN, Agent, Search
from ..agents._protocol import dismiss, for_game, name_of

_MOST = {"threads": 1024, "multipv": 500}
# The words of `go` that take a number.
_LIMITS = "movetime", "nodes", "wtime", "btime", "winc", "binc", "movestogo", "depth", "mate"
_PROVEN_CENTIPAWNS = 10_000


def _say(*lines: str) -> None:
    sys.stdout.write("".join(f"{line}\n" for line in lines))
    sys.stdout.flush()


def _complain(error: object) -> None:
    _say(f"info string {' '.join(printable(str(error)).split())[:300]}")


def _text(move: _core.Move) -> str:
    return f"{move.origin}{move.destination},{move.destination}{move.arrow}"


class Server:
    """Commands are read on the calling thread, and each `go` has a thread of its own."""

    def __init__(self, agent: Agent, seed: int) -> None:
        self._agent, self._seed, self._board = agent, checks.seed(seed), Board()
        self._player = for_game(agent, seed)
        self._options = {"threads": getattr(agent, "threads", 1), "multipv": 1}
        self._thread: threading.Thread | None = None
        self._search: Thinking | None = None
        self._stop = threading.Event()

    def serve(self, lines: Iterable[str]) -> None:
        try:
            for command, *words in filter(None, map(str.split, lines)):
                if command == "quit":
                    break
                try:
                    self._obey(command, words)
                except ValueError as error:
                    _complain(error)
        finally:
            self._end_search()
            dismiss(self._player, self._agent)

    def _obey(self, command: str, words: list[str]) -> None:
        if command == "uci":
            spin = "option name {} type spin default {} min 1 max {}"
            _say(
                f"id name amazons {_core.__version__} {printable(name_of(self._agent))}",
                "id author the amazons maintainers",
                spin.format("Threads", self._options["threads"], _MOST["threads"]),
                spin.format("MultiPV", 1, _MOST["multipv"]),
                "option name UCI_Variant type combo default amazons var amazons",
                "uciok",
            )
        elif command == "isready":
            _say("readyok")
        elif command == "setoption":
            self._set(" ".join(words).lower())
        elif command == "ucinewgame":
            self._end_search()
            dismiss(self._player, self._agent)
            self._seed, self._board = _core.Rng(self._seed, 0).seed(), Board()
            self._player = for_game(self._agent, self._seed)
        elif command == "position":
            self._board = _position(words)
        elif command == "go":
            self._go(words)
        elif command == "stop":
            self._end_search()
        elif command not in ("debug", "ponderhit"):
            raise ValueError(f"unknown command {command}")

    def _set(self, text: str) -> None:
        name, _, value = text.removeprefix("name ").partition(" value ")
        if name in _MOST:
            self._options[name] = checks.integer(name, _number(name, value), most=_MOST[name])
        elif (name, value) != ("uci_variant", "amazons"):
            raise ValueError(f"there is no option {name} that can be {value!r}")

    def _go(self, words: list[str]) -> None:
        limits, rest = {}, iter(words)
        for word in rest:
            if word in _LIMITS:
                limits[word] = max(0, _number(word, next(rest, "")))
            elif word != "infinite":
                raise ValueError(f"go does not know {word}")
        self._end_search()
        board, endless, self._stop = self._board.copy(), "infinite" in words, threading.Event()
        clock = None
        if f"{'wb'[board.turn]}time" in limits:
            times = [limits.get(f"{side}time", 0) / 1000 for side in "wb"]
            increment = limits.get(f"{'wb'[board.turn]}inc", 0) / 1000
            clock = Clock(max(*times, 1), increment)._showing(times)
        if type(agent := self._agent) is Search and not board.is_over:
            budget = (None, None) if endless else _budget(agent, board, limits, clock)
            options = self._options["multipv"], self._options["threads"], self._seed
            self._search = Thinking(board, agent._weights, budget, *options)
        self._thread = threading.Thread(
            target=self._think, args=(board, clock, endless), daemon=True
        )
        self._thread.start()

    def _think(self, board: Board, clock: Clock | None, endless: bool) -> None:
        began, move = time.monotonic(), None
        try:
            for analysis in self._search.improving() if self._search else ():
                _say(*_info(analysis, time.monotonic() - began))
                move = analysis.best
            if not board.is_over and not self._search:
                obey(self._stop)
                move = None if (choice := self._player.select(board, clock)) is RESIGN else choice
        except Stopped:
            pass
        except Exception as error:
            _complain(error)
        if move is None and self._stop.is_set():
            move = next(iter(board.legal_moves), None)
        if endless:
            self._stop.wait()
        _say(f"bestmove {_text(move) if move else '(none)'}")

    def _end_search(self) -> None:
        self._stop.set()
        if self._search:
            self._search.stop()
        if self._thread:
            self._thread.join()
        self._search = self._thread = None


def _number(name: str, text: str) -> int:
    if not re.fullmatch(r"-?[0-9]{1,15}", text):
        raise ValueError(f"{name} needs a whole number, not {text!r}")
    return int(text)


def _position(words: list[str]) -> Board:
    end = words.index("moves") if "moves" in words else len(words)
    if words[:end] != ["startpos"] and words[:1] != ["fen"]:
        raise ValueError("position needs startpos, or fen and a FEN")
    board = Board(" ".join(words[1:end])) if words[0] == "fen" else Board()
    for move in words[end + 1 :]:
        board.push(move)
    return board


def _budget(
    agent: Search, board: Board, limits: dict[str, int], clock: Clock | None
) -> tuple[int | None, float | None]:
    """The tightest of the limits of the command and of the agent, or with none a second."""
    nodes, seconds = [limits.get("nodes"), agent.nodes], [agent.seconds]
    if "movetime" in limits:
        seconds.append(limits["movetime"] / 1000)
    if clock:
        seconds.append(
            _core.seconds_on_clock(board._history, clock.remaining(board.turn), clock.increment)
        )
    most_nodes = min((limit for limit in nodes if limit is not None), default=None)
    usual = 1.0 if most_nodes is None else None
    return most_nodes, min((limit for limit in seconds if limit is not None), default=usual)


def _info(analysis: Analysis, seconds: float) -> Iterable[str]:
    speed = analysis.nodes / max(seconds, 1e-3)
    work = f"nodes {analysis.nodes} nps {speed:.0f} time {1000 * seconds:.0f}"
    for rank, line in enumerate(analysis.lines, 1):
        value = line.score if analysis.board.turn is Color.WHITE else -line.score
        # On the usual scale, 400 centipawns are odds of ten to one.
        centipawns = 800 / math.log(10) * math.atanh(max(-0.999, min(value, 0.999)))
        score = round(_PROVEN_CENTIPAWNS * value if line.proven else centipawns)
        moves = " ".join(map(_text, line.moves))
        yield f"info depth {len(line.moves)} multipv {rank} score cp {score} {work} pv {moves}"
