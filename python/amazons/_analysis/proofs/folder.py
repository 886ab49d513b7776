"""A proof's folder. docs/solving.md describes its files."""

from __future__ import annotations

import contextlib
import io
import json
import os
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..._support import files
from ..._support.formats import Format
from ..._values.board import Board
from ..._values.color import Color
from .tree import Attempt, Line, Tree

FORMAT = Format("proof", 1)
RESULTS, TREE = "results.jsonl", "tree.txt"
# A split of the widest position that a board can have takes less.
_LONGEST_LINE = 4 << 20


@contextlib.contextmanager
def opened(path: Path, board: Board, resume: bool) -> Iterator[Folder]:
    about = {"kind": "proof"} | FORMAT.stamped(fen=board.fen(), misere=board.misere)
    if resume and not (path / RESULTS).exists():
        advice: str | None = f"it has no {RESULTS}, so it holds no proof"
    else:
        advice = None if resume else "choose another folder, or resume its proof"
    with files.own_folder(path, advice):
        if not (path / RESULTS).exists():
            with files.replacing(path / RESULTS) as new:
                new.write(f"{json.dumps(about)}\n".encode())
        _check(path, board)
        with io.FileIO(path / RESULTS, "a") as file:
            yield Folder(path, board, file)


def _check(path: Path, board: Board) -> None:
    try:
        with (path / RESULTS).open("rb") as file:
            first = file.readline(_LONGEST_LINE)
        about = json.loads(first)
        is_newer = about["kind"] == "proof" and about["version"] > FORMAT.version
        if not first.endswith(b"\n"):
            raise ValueError
        found = None if is_newer else Board(about["fen"], misere=about["misere"])
    except (ValueError, LookupError, TypeError, RecursionError):
        raise ValueError(f"{path / RESULTS} is damaged at line 1, or is no proof") from None
    FORMAT.check(about, path)
    if found != board:
        raise FileExistsError(f"{path} holds the proof of another position: {found!r}")


class Folder:
    def __init__(self, path: Path, board: Board, file: io.FileIO) -> None:
        self._path, self._board, self._file = path, board, file
        # A line from the proof of another position then fails its check too.
        self._salt = zlib.crc32(f"{board.fen().rsplit(maxsplit=2)[0]} {board.misere}".encode())

    def _digest(self, row: dict[str, Any]) -> int:
        return zlib.crc32(json.dumps(row).encode(), self._salt)

    def add(self, attempt: Attempt) -> None:
        """It is on the disk when this returns."""
        row = _row(attempt)
        files.append(self._file, f"{json.dumps(row | {'check': self._digest(row)})}\n".encode())
        os.fsync(self._file.fileno())

    def read(self) -> Iterator[Attempt]:
        """A last line that a kill cut short is dropped from the file."""
        with (self._path / RESULTS).open("rb") as file:
            lines = iter(lambda: file.readline(_LONGEST_LINE), b"")
            next(lines)
            for number, text in enumerate(lines, 2):
                is_last = not text.endswith(b"\n") and len(text) < _LONGEST_LINE
                if attempt := self._attempt(text):
                    if is_last:
                        # An editor has saved it without its line break.
                        files.append(self._file, b"\n")
                    yield attempt
                elif is_last:
                    self._file.truncate(file.tell() - len(text))
                elif text.strip():
                    raise ValueError(
                        f"{self._path / RESULTS} is damaged at line {number}: delete that line, "
                        "and its subproblem is solved again"
                    )

    def _attempt(self, text: bytes) -> Attempt | None:
        with contextlib.suppress(ValueError, LookupError, TypeError, RecursionError):
            row = dict(json.loads(text))
            if row.pop("check") == self._digest(row):
                winner = Color[row["winner"].upper()] if "winner" in row else None
                costs = {move: (win, loss) for move, (win, loss) in row.get("costs", {}).items()}
                return Attempt(tuple(row["moves"]), row["nodes"], winner, row.get("move"), costs)
        return None

    def write_tree(self) -> None:
        """For a person. Of a settled position it has only the moves that prove it."""
        tree = Tree(self._board.turn)
        attempts = (one for read in self.read() for one in (read, *tree.add(read)))
        found = {attempt.line: (attempt.winner, attempt.move) for attempt in attempts}
        shown: set[Line] = set()
        with files.replacing(self._path / TREE) as file:
            for line, (winner, move) in sorted(found.items(), key=lambda item: item[0]):
                before, by = found.get(line[:-1], (None, None))
                is_won = before == (self._board.turn + len(line) - 1) % 2
                if line and (line[:-1] not in shown or (is_won and by != line[-1])):
                    continue
                shown.add(line)
                verdict = "open" if winner is None else f"{winner.name.title()} wins"
                verdict += (
                    f" by {move}" * (winner == (self._board.turn + len(line)) % 2) * bool(move)
                )
                name = line[-1] if line else self._board.fen()
                file.write(f"{'  ' * len(line)}{name}: {verdict}\n".encode())


def _row(attempt: Attempt) -> dict[str, Any]:
    row = {"moves": attempt.line, "nodes": attempt.nodes}
    if attempt.winner is None:
        return row | {"costs": attempt.costs}
    return row | {"winner": attempt.winner.name.lower(), "move": attempt.move}
