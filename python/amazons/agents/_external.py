"""Another program as an agent."""

from __future__ import annotations

import os
import shutil
from collections.abc import Sequence
from typing import Any

from .._core import IllegalMoveError, Move
from .._support import checks
from .._support.files import StrPath
from .._support.pickles import PICKLE, exported
from .._values.board import Board, unfinished
from .._values.clock import Clock, optional_clock
from ._dialects import Botzone, Dialect, Uci
from ._protocol import Contract, ForfeitError

_DIALECTS: dict[str, type[Dialect]] = {"uci": Uci, "botzone": Botzone}


@exported("amazons.agents")
class External:
    """Another engine, through its standard input and output.

    In a game, one that crashes, hangs or answers nonsense loses, and ``headers["fault"]`` says
    why. Outside a game that is a `RuntimeError`.

    Args:
        command: The program and its arguments, as a list. No shell runs it.
        protocol: ``"uci"`` as Fairy-Stockfish speaks it, on 10x10, or ``"botzone"``, on 8x8.
        seconds: For each turn. Without it a UCI engine gets the clock, or else one second. Botzone
            has no way to say this, so a bot keeps its own limit.
        timeout: How much longer than that to wait for an answer.
    """

    def __init__(
        self,
        command: Sequence[StrPath],
        protocol: str = "uci",
        *,
        seconds: float | None = None,
        timeout: float = 10,
    ) -> None:
        if isinstance(command, (str, bytes)) or not isinstance(command, Sequence):
            raise checks.wrong_type("command", "a list, such as ['./engine', '--flag']", command)
        if not command:
            raise ValueError("command is empty")
        program, *arguments = [os.fspath(part) for part in command]
        if not (found := shutil.which(program)):
            raise FileNotFoundError(f"there is no program {program!r} that can be run")
        protocol = checks.choice("protocol", protocol, _DIALECTS)
        self._options: dict[str, Any] = {
            "command": [os.path.abspath(found), *arguments],
            "protocol": protocol,
            "seconds": None if seconds is None else checks.positive("seconds", seconds),
            "timeout": checks.positive("timeout", timeout),
        }
        self._dialect = _DIALECTS[protocol](self._options["command"])

    def select(self, board: Board, clock: Clock | None = None) -> Move:
        """Ask the program, starting it if need be."""
        history, clock, seconds = unfinished(board), optional_clock(clock), self._options["seconds"]
        allowed = seconds or (clock.remaining(board.turn) if clock else 1)
        try:
            move = self._dialect.ask(board, clock, seconds, allowed + self._options["timeout"])
            history.after(move)
        except BaseException as error:
            # It may still be thinking, and its next line would answer the wrong question.
            self.close()
            if isinstance(error, IllegalMoveError):
                raise ForfeitError(f"{self!r} played {error}") from None
            raise
        return move

    def for_game(self, seed: int) -> External:
        """A player with a process of its own. Neither protocol has a way to pass the seed."""
        return External(**self._options)

    def close(self) -> None:
        """End the program. The next `select` starts it again."""
        self._dialect.close()

    def __agent__(self) -> Contract:
        command, protocol, seconds, _ = self._options.values()
        terms = repr((command[1:], protocol, seconds)).encode()
        files = tuple(filter(os.path.isfile, [word.rpartition("=")[2] for word in command[1:]]))
        return Contract.inferred(self)._replace(
            contents=lambda: [terms], files=(command[0], *files)
        )

    def __repr__(self) -> str:
        return str(os.path.basename(self._options["command"][0]))

    def __getstate__(self) -> dict[str, Any]:
        return PICKLE.stamped(options=self._options)

    def __setstate__(self, state: dict[str, Any]) -> None:
        PICKLE.check(state, "this pickle")
        self._options = state["options"]
        self._dialect = _DIALECTS[self._options["protocol"]](self._options["command"])
