"""Reading game records."""

import codecs
import contextlib
import dataclasses
import gzip
import io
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
from .page import sgf_in

_LAYOUTS = "one-game", "game-per-line", "game-per-paragraph"
FORMATS = "sgf", "json", "text", "playthrough", *_LAYOUTS

# About half a million standard games.
LARGEST_FILE = 512 << 20

_UNICODE = ["ascii", "utf-8", "utf-8-sig"]
_UNICODE += [f"utf-{bits}{order}" for bits in (16, 32) for order in ("", "-le", "-be")]
# Nearly any bytes are valid in these, so a detector can only guess between them.
_GUESSED = {"gb18030": "GBK", "cp1252": "Windows-1252"}
# How our own text, JSON Lines and pages begin. They are UTF-8.
_OURS = b'[Amazons "', b'{"amazons":', b"<!DOCTYPE html>"
_SGF_CHARSET = re.compile(rb"[;\]]\s*CA\[([\w-]+)\]")
_GZIP = b"\x1f\x8b"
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
    """A source's games, the line on which each begins, and what a reader should be warned of.

    `guess` names the source and its encoding, if that could only be guessed.
    """

    games: list[Game]
    lines: list[int]
    warnings: list[str]
    guess: str | None

    def warned(self) -> list[Game]:
        advice = f"{self.guess}: if a name looks wrong, give encoding="
        for warning in self.warnings + [advice] * bool(self.guess):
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
        source: A path or an open file. One that gzip has packed is unpacked.
        text: Pasted text, in place of `source`.
        format: ``sgf``, ``json``, ``playthrough`` or ``text``; or for a plain list whose games
            cannot be told apart, ``one-game``, ``game-per-line`` or ``game-per-paragraph``.
        encoding: Overrides SGF's ``CA[]``. With neither, it is detected among UTF-8, UTF-16,
            UTF-32, GBK and Windows-1252. The last two are a guess, and give a warning.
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
    guess = None
    if isinstance(content, bytes):
        if content.startswith(b"PAR1"):
            raise NotationError(f"{name} is a Parquet file: Book and selfplay.load read shards")
        try:
            text, guessed = _decode(content, encoding)
            content = text.removeprefix("\ufeff")
            guess = guessed and f"{name} states no encoding, so {guessed} was guessed"
        except (UnicodeError, LookupError) as error:
            why = f"{name} cannot be decoded ({error}): {_NOT_TEXT}. If it is, give encoding="
            raise NotationError(why) from None
    try:
        if (sgf := sgf_in(content)) is not None:
            content, guess = sgf, None
    except ValueError as error:
        raise NotationError(f"{name}: {error}") from None

    with watching("reading") as poll:
        records, notes, failure = _core.read_records(content, *options, poll)
    if failure:
        hint = f"; {_NOT_TEXT}" if re.search("[\0-\10]", content[:4096]) else ""
        raise (IllegalRecordError if failure[1] else NotationError)(f"{name}, {failure[0]}{hint}")
    games, lines = [Game._of(record) for _, record in records], [line for line, _ in records]
    return Reading(games, lines, [f"{name}, {note}" for note in notes], guess)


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
        return name, unpacked(name, source)
    except UnicodeError as error:
        why = f"{_shown(name)} cannot be decoded ({error}): open it in binary mode"
        raise NotationError(why) from None


def unpacked(name: str, file: IO[bytes]) -> bytes | str:
    """The content of a file, which gzip may have packed."""
    content = _content(file)
    if not (isinstance(content, bytes) and content.startswith(_GZIP)):
        return content
    try:
        return _content(gzip.GzipFile(fileobj=io.BytesIO(content)))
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


def _decode(data: bytes, encoding: str | None) -> tuple[str, str | None]:
    """The text, and the name of its encoding if that is a guess."""
    if encoding:
        return data.decode(encoding), None
    if stated := _stated_encoding(data):
        # An editor may have saved it anew. A kill may have cut its last character in two.
        with contextlib.suppress(UnicodeError, LookupError):
            return codecs.getincrementaldecoder(stated)().decode(data), None
    import chardet  # Here, because it is slow to import.

    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=[*_UNICODE, *_GUESSED])
    encoding = found["encoding"] or "utf-8"
    return data.decode(encoding), _GUESSED.get(codecs.lookup(encoding).name)


def _stated_encoding(data: bytes) -> str | None:
    if data.startswith((*_OURS, codecs.BOM_UTF8)):
        return "utf-8"
    name = found[1].decode().lower() if (found := _SGF_CHARSET.search(data, 0, 2000)) else None
    # Files that say GB2312 or GBK often use more of GB18030, which contains both.
    return "gb18030" if name and name.startswith("gb") else name
