"""The protocols of other engines. Each class talks to one program for one game."""

import contextlib
import re
import time
from collections.abc import Sequence

from .._core import Move, NotationError
from .._values.board import Board
from .._values.clock import Clock
from .._values.color import Color
from ._botzone import KEEP_RUNNING, NO_MOVE, line_of, move_in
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

    # Version 14 takes an arrow for a pawn, which it drops from a pocket that its FEN must have.
    _pocket = ""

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
        fen = board.fen()
        if self._pocket:
            fen = fen.replace("*", "P").replace(" ", f"{self._pocket} ", 1)
        process.send(f"position fen {fen}", f"go {limits}")
        answer = _until(process, "bestmove", time.monotonic() + wait)[-1]
        try:
            # Version 14 leaves out the arrow's square if it is the one that the amazon left.
            return Move.parse(re.sub(r"^([a-j]\d+)([a-j]\d+)p$", r"\1\2\1", answer.split()[1]))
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
        said = " ".join(_until(process, "readyok", deadline))
        pocket = re.search(r"variant amazons .* startpos \S+(\[P[Pp]*\])", said)
        self._pocket = pocket[1] if pocket else ""
        return process


def _until(process: Process, word: str, deadline: float) -> list[str]:
    """Its lines about options and the variant, then the first that starts with `word`."""
    options: list[str] = []
    while (line := process.receive(deadline)).split()[0] != word:
        if line.startswith(("option", "info string variant")) and len(options) < 1000:
            options.append(line)
    return [*options, line]


class Botzone(Dialect):
    """Botzone's plain protocol.

    Some bots read to the end of their input, so it is closed after a request. A bot that then asks
    to keep running is started once more, with its input left open.
    """

    _SECONDS_TO_SAY_SO = 1.0

    def __init__(self, command: Sequence[str]) -> None:
        super().__init__(command)
        self._known: tuple[Move, ...] = ()
        self._data = ["", ""]
        # Unknown until it has answered once.
        self._stays: bool | None = None

    def ask(self, board: Board, clock: Clock | None, seconds: float | None, wait: float) -> Move:
        start, moves = Board._of(board._history.prefix(0)), board.moves
        if start != Board("8x8", first=start.turn):
            raise ValueError("a Botzone bot needs a board that has been played from the 8x8 start")
        lines, move = [line_of(move, start.turn) for move in moves], None
        if moves[:-1] != self._known:
            self._data[0] = ""
        elif self._process:
            self._process.send(lines[-1])
            try:
                move = self._answer(self._process, start.turn, wait)
            except ForfeitError as error:
                if error.reason == "time":
                    raise
                # It may have taken the empty data lines for a request. It can still play afresh.
                self._stays = False
        if not move:
            self.close()
            self._process = Process(self._command)
            nothing = [NO_MOVE] if len(moves) % 2 == 0 else []
            self._process.send(
                str(len(moves) // 2 + 1), *nothing, *lines, *self._data, last=not self._stays
            )
            move = self._answer(self._process, start.turn, wait)
        self._known = (*moves, move)
        return move

    def _answer(self, process: Process, first: Color, wait: float) -> Move:
        answer = process.receive(time.monotonic() + wait)
        if not (move := move_in(answer, first)):
            raise ForfeitError(f"the bot answered {answer[:60]!r}, which is not a move")
        # Its next lines are debugging text, data and globaldata.
        deadline, more = time.monotonic() + self._SECONDS_TO_SAY_SO, list[str]()
        with contextlib.suppress(ForfeitError):
            while KEEP_RUNNING not in more[-1:]:
                more.append(process.receive(deadline, blank=True))
                del more[3:-1]
        asks = KEEP_RUNNING in more
        self._data = [*more[1 : len(more) - asks], "", ""][:2]
        if not (asks and self._stays):
            self.close()
        self._stays = asks if self._stays is None else self._stays and asks
        return move
