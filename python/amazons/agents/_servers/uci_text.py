"""UCI's lines, in Fairy-Stockfish's dialect: what a client's words ask, and how to answer."""

import dataclasses
import math
import re
from collections.abc import Callable, Iterator

from ... import _core
from ..._analysis.results import Analysis, Line
from ..._models.searching import Limits
from ..._values.board import Board
from ..._values.clock import Clock
from ..._values.color import Color

# The words of `go` that take a number.
_NUMBERS = "movetime", "nodes", "wtime", "btime", "winc", "binc", "movestogo", "depth", "mate"
_PROVEN_CENTIPAWNS = 10_000


def move_text(move: _core.Move) -> str:
    return f"{move.origin}{move.destination},{move.destination}{move.arrow}"


def number(name: str, text: str) -> int:
    if not re.fullmatch(r"-?[0-9]{1,15}", text):
        raise ValueError(f"{name} needs a whole number, not {text!r}")
    return int(text)


def position(words: list[str]) -> Board:
    end = words.index("moves") if "moves" in words else len(words)
    if words[:end] != ["startpos"] and words[:1] != ["fen"]:
        raise ValueError("position needs startpos, or fen and a FEN")
    board = Board(" ".join(words[1:end])) if words[0] == "fen" else Board()
    for move in words[end + 1 :]:
        board.push(move)
    return board


@dataclasses.dataclass(frozen=True)
class Go:
    """What ``go`` asks. `limits` include the clock's."""

    board: Board
    limits: Limits
    clock: Clock | None
    only: tuple[_core.Move, ...]
    infinite: bool
    ponder: bool

    @staticmethod
    def parse(board: Board, words: list[str], complain: Callable[[object], None]) -> "Go":
        """A client waits for a move whatever it sent, so what makes no sense is passed over."""
        numbers, only = {}, []
        for index, word in enumerate(words):
            try:
                if word in _NUMBERS:
                    numbers[word] = max(0, number(word, "".join(words[index + 1 : index + 2])))
                elif "searchmoves" in words[:index] and re.fullmatch(r"([a-p]\d+\W?){3,4}", word):
                    only.append(board._history.after(word).moves()[-1])
            except ValueError as error:
                complain(error)
        clock, side = None, "wb"[board.turn]
        if f"{side}time" in numbers:
            times = [numbers.get(f"{side}time", 0) / 1000 for side in "wb"]
            clock = Clock(max(*times, 1), numbers.get(f"{side}inc", 0) / 1000)._showing(times)
        seconds = numbers["movetime"] / 1000 if "movetime" in numbers else None
        limits = Limits(numbers.get("nodes"), seconds).within(Limits.on_clock(board, clock))
        return Go(board.copy(), limits, clock, tuple(only), "infinite" in words, "ponder" in words)


def info(analysis: Analysis, seconds: float) -> Iterator[str]:
    speed = analysis.nodes / max(seconds, 1e-3)
    work = f"nodes {analysis.nodes} nps {speed:.0f} time {1000 * seconds:.0f}"
    for rank, line in enumerate(analysis.lines, 1):
        score, moves = _score(analysis.board, line), " ".join(map(move_text, line.moves))
        yield f"info depth {len(line.moves)} multipv {rank} score {score} {work} pv {moves}"


def last_info(board: Board) -> str:
    """Of a side that has no move to give. UCI's ``mate 0`` means that it has lost."""
    has_won = board.winner == board.turn
    return f"info depth 0 score {f'cp {_PROVEN_CENTIPAWNS}' if has_won else 'mate 0'}"


def _score(board: Board, line: Line) -> str:
    value = line.score if board.turn is Color.WHITE else -line.score
    if not line.proven:
        # On the usual scale, 400 centipawns are odds of ten to one.
        return f"cp {round(800 / math.log(10) * math.atanh(max(-0.999, min(value, 0.999))))}"
    if (later := _core.turns_left(board._history.after(line.moves[0]))) is None:
        return f"cp {round(_PROVEN_CENTIPAWNS * value)}"
    return f"mate {round(value) * (later // 2 + 1)}"
