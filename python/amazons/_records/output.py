"""Writing games. Every command and function that does so goes through `Output`."""

import contextlib
import math
import os
import time
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path

from .. import _core
from .._support import terminal
from .._support.files import StrPath, append, back_up, locked, replacing, writable
from .._values.game import Game, each_game
from .files import guessing, load, parsed
from .page import page

_EXTENSIONS = {".sgf": "sgf", ".txt": "text", ".jsonl": "json", ".html": "page"}
_SECONDS_BETWEEN_SYNCS = 0.5


class Output:
    """A file of games that no other job can write while this one holds it.

    It never has fewer games than it had at first, unless that file is kept as a backup. It reads
    after a kill at any byte: it is replaced in one step, and `read` passes over half a last game.
    """

    def __init__(self, path: StrPath, file: Path, format: str, keep: bool) -> None:
        # `file` is where `path` led at first, whatever then becomes of the working folder.
        self.path, self.file, self._format = path, file, format
        # It is kept before it gets fewer games than this. `None` until they have been counted.
        self._least: float | None = math.inf if keep else None
        self._warned, self._synced = False, 0.0

    @staticmethod
    @contextlib.contextmanager
    def open(path: StrPath, *, keep: bool = False, appends: bool = False) -> Iterator["Output"]:
        """With `keep`, whatever the file holds is kept as a backup when it is replaced."""
        if (extension := Path(path).suffix.lower()) not in _EXTENSIONS:
            raise ValueError(f"cannot write {path}: its extension must be {', '.join(_EXTENSIONS)}")
        if appends and extension == ".html":
            raise ValueError(f"{path} cannot grow game by game: write .sgf, and convert that")
        file = writable(path)
        with locked(file.with_name(f".{file.name}.lock"), path):
            yield Output(path, file, _EXTENSIONS[extension], keep)

    def read(self) -> list[Game]:
        """The games that can be read. If it has anything else, it will be kept."""
        if not (self.file.is_file() and self.file.stat().st_size):
            self._least = 0
            return []
        self._least = math.inf
        found = parsed(*load(self.file), guessing(skip=True))
        if not (found.warnings or found.guess):
            self._least = len(found.games)
        return found.games

    def replace(self, games: Iterable[Game]) -> None:
        count = 0

        def counted() -> Iterator[Game]:
            nonlocal count
            for game in terminal.bar(games, desc="writing", unit="game", delay=2, leave=False):
                count += 1
                yield game

        with replacing(self.file) as draft:
            if self._format == "page":
                draft.write(page(counted()).encode())
            else:
                draft.writelines(map(self._record, counted()))
            if self._least is None:
                with contextlib.suppress(_core.NotationError):
                    self.read()
            if count < (self._least or 0):
                back_up(self.path)
                self._least = 0

    def append(self, game: Game) -> None:
        """After `replace`, so that the file is in our form and ends with a whole game."""
        with self.file.open("ab", 0) as file:
            append(file, self._record(game))
            if time.monotonic() - self._synced > _SECONDS_BETWEEN_SYNCS:
                os.fsync(file.fileno())
                self._synced = time.monotonic()

    def _record(self, game: Game) -> bytes:
        if self._format == "text" and not self._warned and game._record.variations:
            self._warned = True
            why = f"{self.path} drops the variations, which .sgf and .jsonl keep"
            warnings.warn(why, stacklevel=4)
        return _core.write_record(game._whole(), self._format).encode()


def write(games: Game | Iterable[Game], path: StrPath) -> None:
    """Write games as SGF (``.sgf``), text (``.txt``), JSON Lines (``.jsonl``) or ``.html``.

    The HTML page shows its games in any browser, offline, and `read` takes it back.

    Each format keeps a game whole, except that text drops variations, with a warning. The file is
    replaced in one step, or left as it was. If it had more games, or anything that cannot be read,
    it is kept as ``NAME.bak``. One that another job is writing raises `FileExistsError`.
    """
    with Output.open(path) as output:
        output.replace(each_game(games))
