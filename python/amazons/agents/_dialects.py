"""The protocols of other engines. Each class talks to one program for one game."""

import re
import time
from collections.abc import Sequence

from .._core import Move, NotationError, from_botzone, to_botzone
from .._values.board import Board
from .._values.clock import Clock
from .._values.color import Color
from ._process import Process
from ._protocol import ForfeitError


class Dialect:
    """What the protocols share: a command, and perhaps its running process."""

    def __init__(self, command: Sequence[str]) -> None:
        self._command = command
        self._process: Process | None = None

    def ask(self, board: Board, clock: Clock | None, seconds: float | None, wait: float) -> Move:
        raise NotImplementedError

    def close(self) -> None:
        if self._process:
            self._process.close()
        self._process = None


class Uci(Dialect):
    """UCI as Fairy-Stockfish speaks it."""

    def ask(self, board: Board, clock: Clock | None, seconds: float | None, wait: float) -> Move:
        if (board.width, board.height) != (10, 10) or board.misere or board.teams:
            raise ValueError("a UCI engine plays only on 10x10, without misere or teams")
        process = self._process or self._start(time.monotonic() + wait)
        if clock and seconds is None:
            white, black = (round(1000 * clock.remaining(color)) for color in Color)
            extra = round(1000 * clock.increment)
            limits = f"wtime {white} btime {black} winc {extra} binc {extra}"
        else:
            limits = f"movetime {max(1, round(1000 * (seconds or 1)))}"
        process.send(f"position fen {board.fen()}", f"go {limits}")
        answer = _until(process, "bestmove", time.monotonic() + wait)[-1]
        try:
            return Move.parse(answer.split()[1])
        except (IndexError, NotationError):
            raise ForfeitError(
                f"the engine answered {answer[:60]!r}, which is not a move"
            ) from None

    def _start(self, deadline: float) -> Process:
        process = self._process = Process(self._command)
        process.send("uci")
        variants = [line for line in _until(process, "uciok", deadline) if "UCI_Variant" in line]
        if variants and "amazons" not in variants[0].split():
            raise ValueError(
                "this engine does not play Amazons: it needs a build with all variants"
            )
        process.send("setoption name UCI_Variant value amazons", "ucinewgame", "isready")
        _until(process, "readyok", deadline)
        return process


def _until(process: Process, word: str, deadline: float) -> list[str]:
    """The options that the engine lists, then the first line that starts with `word`."""
    options: list[str] = []
    while (line := process.receive(deadline)).split()[0] != word:
        if line.startswith("option") and len(options) < 1000:
            options.append(line)
    return [*options, line]


class Botzone(Dialect):
    """Botzone's plain protocol."""

    _KEEP_RUNNING = ">>>BOTZONE_REQUEST_KEEP_RUNNING<<<"
    _SECONDS_TO_SAY_SO = 1.0

    def __init__(self, command: Sequence[str]) -> None:
        super().__init__(command)
        self._known: tuple[Move, ...] = ()

    def ask(self, board: Board, clock: Clock | None, seconds: float | None, wait: float) -> Move:
        start, moves = Board._of(board._history.prefix(0)), board.moves
        if start != Board("8x8", first=start.turn):
            raise ValueError("a Botzone bot needs a board that has been played from the 8x8 start")
        lines = [str(to_botzone(move, start.turn)) for move in moves]
        if self._process and moves[:-1] == self._known and self._kept_running(self._process):
            self._process.send(lines[-1])
        else:
            self.close()
            self._process = Process(self._command)
            nothing = ["-1 -1 -1 -1 -1 -1"] if len(moves) % 2 == 0 else []
            self._process.send(str(len(moves) // 2 + 1), *nothing, *lines)

        answer = self._process.receive(time.monotonic() + wait)
        numbers = [*map(int, answer.split())] if re.fullmatch(r"\d(\s+\d){5}", answer) else None
        if not (move := numbers and from_botzone(numbers, start.turn)):
            raise ForfeitError(f"the bot answered {answer[:60]!r}, which is not a move")
        self._known = (*moves, move)
        return move

    def _kept_running(self, process: Process) -> bool:
        deadline = time.monotonic() + self._SECONDS_TO_SAY_SO
        try:
            while process.receive(deadline) != self._KEEP_RUNNING:
                pass
        except ForfeitError:
            return False
        return True
