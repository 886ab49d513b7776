"""Reading game records."""

import codecs
import contextlib
import dataclasses
import gzip
import os
import re
import warnings
import zlib
from typing import IO, Any

from .. import _core
from .._core import IllegalMoveError, NotationError
from .._support import checks
from .._support.files import StrPath
from .._support.stopping import watching
from .._values.board import Board, variant
from .._values.color import Color
from .._values.game import Game

_LAYOUTS = "one-game", "game-per-line", "game-per-paragraph"
FORMATS = "sgf", "json", "text", "playthrough", *_LAYOUTS

# About half a million standard games.
LARGEST_FILE = 512 << 20

_ENCODINGS = [
    *("ascii", "utf-8", "utf-8-sig", "gb18030", "cp1252"),
    *(f"utf-{bits}{order}" for bits in (16, 32) for order in ("", "-le", "-be")),
]
# SGF's first CA[], unless a byte order mark shows that an editor has saved the file anew.
_STATED = re.compile(rb"(?!\xef\xbb\xbf).*?[;\]]\s*CA\[([\w-]+)\]", re.DOTALL)
# What we write is UTF-8, and a kill may have cut its last character in two.
_OURS = re.compile(rb'\(;FF\[4]GM\[18]CA\[UTF-8]|\[Amazons "|{"amazons":')
_NOT_TEXT = "it may not be text at all"

# The notation and the layout, the start, the variant, and whether to skip bad games.
Options = tuple[
    tuple[str | None, str],
    _core.History | None,
    tuple[bool | None, bool | None, Color | None],
    bool,
]


def as_options(
    format: str | None = None,
    setup: Board | str | None = None,
    misere: bool | None = None,
    teams: bool | None = None,
    first: Color | str | None = None,
    on_error: str = "raise",
) -> Options:
    """From the arguments of `read`."""
    skip = checks.choice("on_error", on_error, ("raise", "skip")) == "skip"
    format = None if format is None else checks.choice("format", format, FORMATS)
    start = None if setup is None else Board(setup)._history
    notation = (None, format) if format in _LAYOUTS else (format, "guess")
    return notation, start, variant(misere, teams, first), skip


def guessing(start: Board | None = None, skip: bool = False) -> Options:
    return as_options(setup=start, on_error="skip" if skip else "raise")


@dataclasses.dataclass(frozen=True)
class Reading:
    """A source's games, the line on which each begins, and what a reader should be warned of."""

    games: list[Game]
    lines: list[int]
    warnings: list[str]

    def warned(self) -> list[Game]:
        for warning in self.warnings:
            warnings.warn(warning, stacklevel=3)
        return self.games


class IllegalRecordError(IllegalMoveError, NotationError):
    """A record with an illegal move in it."""


def read(
    source: StrPath | IO[Any] | None = None,
    *,
    text: str | None = None,
    format: str | None = None,
    encoding: str | None = None,
    setup: Board | str | None = None,
    misere: bool | None = None,
    teams: bool | None = None,
    first: Color | str | None = None,
    on_error: str = "raise",
) -> list[Game]:
    """Read every game of a record, replaying each. The notation is found from the content.

    Whatever cannot be accounted for raises `NotationError`, with the file, game, line and move.
    For an illegal move the error is an `IllegalMoveError` too.

    Args:
        source: A path or an open file. A path that ends in ``.gz`` is unpacked.
        text: Pasted text, in place of `source`.
        format: ``sgf``, ``json``, ``playthrough`` or ``text``; or for a plain list whose games
            cannot be told apart, ``one-game``, ``game-per-line`` or ``game-per-paragraph``.
        encoding: Overrides SGF's ``CA[]``. With neither, it is detected among UTF-8, UTF-16,
            UTF-32, GBK and Windows-1252.
        setup, misere, teams, first: As for `Board`, for games that do not state their own. A
            game that states another variant is refused.
        on_error: ``"skip"`` passes over each bad game, with a warning that gives its lines.
    """
    if (source is None) == (text is None):
        raise TypeError("give either a path or an open file, or text=")
    if text is not None and not isinstance(text, str):
        raise checks.wrong_type("text", "a string", text)
    options = as_options(format, setup, misere, teams, first, on_error)
    name, content = ("the text", text or "") if source is None else load(source)
    return parsed(name, content, options, encoding).warned()


def parsed(
    name: str, content: bytes | str, options: Options, encoding: str | None = None
) -> Reading:
    name = _shown(name)
    if len(content) > LARGEST_FILE:
        raise _too_large(name)
    if isinstance(content, bytes):
        try:
            content = _decode(content, encoding).removeprefix("\ufeff")
        except (UnicodeError, LookupError) as error:
            why = f"{name} cannot be decoded ({error}): {_NOT_TEXT}. If it is, give encoding="
            raise NotationError(why) from None

    with watching("reading") as poll:
        records, notes, failure = _core.read_records(content, *options, poll)
    if failure:
        hint = f"; {_NOT_TEXT}" if re.search("[\0-\10]", content[:4096]) else ""
        raise (IllegalRecordError if failure[1] else NotationError)(f"{name}, {failure[0]}{hint}")
    games, lines = [Game._of(record) for _, record in records], [line for line, _ in records]
    return Reading(games, lines, [f"{name}, {note}" for note in notes])


def load(source: StrPath | IO[Any]) -> tuple[str, bytes | str]:
    """A source's name, and its content up to just past the limit."""
    if isinstance(source, (str, os.PathLike)):
        path = os.fspath(source)
        if not os.path.exists(path):
            raise FileNotFoundError(f"there is no file {path[:80]!r}; pasted text goes in text=")
        if os.path.getsize(path) > LARGEST_FILE:
            raise _too_large(_shown(path))
        with open(path, "rb") as file:
            return path, unpacked(path, file)
    if not hasattr(source, "read"):
        raise checks.wrong_type("source", "a path or an open file", source)
    name = str(getattr(source, "name", "the file"))
    try:
        return name, _content(source)
    except UnicodeError as error:
        why = f"{_shown(name)} cannot be decoded ({error}): open it in binary mode"
        raise NotationError(why) from None


def unpacked(name: str, file: IO[bytes]) -> bytes | str:
    try:
        return _content(gzip.GzipFile(fileobj=file) if name.lower().endswith(".gz") else file)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise NotationError(f"{_shown(name)} cannot be unpacked: {error}") from None


def _content(file: IO[Any] | gzip.GzipFile) -> bytes | str:
    pieces, size = [], 0
    while size <= LARGEST_FILE and (piece := file.read(1 << 20)):
        pieces.append(piece)
        size += len(piece)
    return pieces[0][:0].join(pieces) if pieces else ""


def _shown(name: str) -> str:
    return name if name.isprintable() else repr(name)


def _too_large(name: str) -> NotationError:
    return NotationError(f"{name} is larger than {LARGEST_FILE >> 20} MB: split it")


def _decode(data: bytes, encoding: str | None) -> str:
    """Raises `UnicodeError`, or `LookupError` for an unknown encoding."""
    if encoding:
        return data.decode(encoding)
    if _OURS.match(data):
        with contextlib.suppress(UnicodeError):
            return codecs.getincrementaldecoder("utf-8")().decode(data)
    # Had it been in UTF-16 or UTF-32, its CA[] would not have been found.
    if (stated := _STATED.match(data[:2000])) and not re.match(rb"(?i)utf.?[137]", stated[1]):
        # Files that say GB2312 often use more of GB18030. A CA[] that does not fit is stale.
        with contextlib.suppress(UnicodeError, LookupError):
            return data.decode("gb18030" if stated[1][:2].lower() == b"gb" else stated[1].decode())
    import chardet  # Here, because it is slow to import.

    # chardet weighs only the first 16 kB, and moves alone can fill that. So runs of ASCII are cut
    # short, except in UTF-16 and UTF-32, which have zeros and must keep their alignment.
    sample = data if 0 in data else re.sub(rb"([\x01-\x7f]{16})[\x01-\x7f]+", rb"\1", data)
    found = chardet.detect(sample, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)
    return data.decode(found["encoding"] or "utf-8")
