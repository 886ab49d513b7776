"""Reading and writing game records."""

import contextlib
import os
import re
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Any

from .. import _core
from .._core import IllegalMoveError, NotationError
from .._support import checks, terminal
from .._support.files import StrPath, replacing, writable
from .._support.stopping import watching
from .._values.board import Board, variant
from .._values.color import Color
from .._values.game import Game, each_game

_LAYOUTS = "one-game", "game-per-line", "game-per-paragraph"
FORMATS = "sgf", "json", "text", "playthrough", *_LAYOUTS
_EXTENSIONS = {".sgf": "sgf", ".txt": "text", ".jsonl": "json"}

# About half a million standard games.
LARGEST_FILE = 512 << 20

_ENCODINGS = [
    *("ascii", "utf-8", "utf-8-sig", "gb18030", "cp1252"),
    *(f"utf-{bits}{order}" for bits in (16, 32) for order in ("", "-le", "-be")),
]
# SGF's first CA[], unless a byte order mark shows that an editor has saved the file anew.
_STATED = re.compile(rb"(?!\xef\xbb\xbf).*?[;\]]\s*CA\[([\w-]+)\]", re.DOTALL)


# The notation and the layout, the start, the variant, and whether to skip bad games.
_Options = tuple[
    tuple[str | None, str],
    _core.History | None,
    tuple[bool | None, bool | None, Color | None],
    bool,
]
_GUESS: _Options = (None, "guess"), None, (None, None, None), False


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
        source: A path or an open file.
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
    skip = checks.choice("on_error", on_error, ("raise", "skip")) == "skip"
    format = None if format is None else checks.choice("format", format, FORMATS)
    start = None if setup is None else Board(setup)._history
    name, content = ("the text", text) if source is None else _load(source)
    name = name if name.isprintable() else repr(name)
    if content is None or len(content) > LARGEST_FILE:
        raise NotationError(f"{name} is larger than {LARGEST_FILE >> 20} MB: split it")
    options = (
        (None, format) if format in _LAYOUTS else (format, "guess"),
        start,
        variant(misere, teams, first),
        skip,
    )
    games, notes = parsed(name, content, encoding, options)
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return games


def parsed(
    name: str, content: bytes | str, encoding: str | None = None, options: _Options = _GUESS
) -> tuple[list[Game], list[str]]:
    """The games, and what a reader should be warned of."""
    if isinstance(content, bytes):
        try:
            content = _decode(content, encoding).removeprefix("\ufeff")
        except (UnicodeError, LookupError) as error:
            raise NotationError(f"{name} cannot be decoded ({error}): give encoding=") from None

    with watching("reading") as poll:
        records, notes, failure = _core.read_records(content, *options, poll)
    if failure:
        raise (IllegalRecordError if failure[1] else NotationError)(f"{name}, {failure[0]}")
    return [Game._of(record) for record in records], [f"{name}, {note}" for note in notes]


def _load(source: StrPath | IO[Any]) -> tuple[str, bytes | str | None]:
    """A source's name, and its content unless that is known to be too large."""
    if isinstance(source, (str, os.PathLike)):
        path = os.fspath(source)
        if not os.path.exists(path):
            raise FileNotFoundError(f"there is no file {path[:80]!r}; pasted text goes in text=")
        with open(path, "rb") as file:
            return path, None if os.path.getsize(path) > LARGEST_FILE else _load(file)[1]
    if not hasattr(source, "read"):
        raise checks.wrong_type("source", "a path or an open file", source)
    name, pieces, size = str(getattr(source, "name", "the file")), [], 0
    try:
        while size <= LARGEST_FILE and (piece := source.read(1 << 20)):
            pieces.append(piece)
            size += len(piece)
    except UnicodeError as error:
        raise NotationError(f"{name} cannot be decoded ({error}): open it in binary mode") from None
    return name, pieces[0][:0].join(pieces) if pieces else ""


def _decode(data: bytes, encoding: str | None) -> str:
    """Raises `UnicodeError`, or `LookupError` for an unknown encoding."""
    if encoding:
        return data.decode(encoding)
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


def format_for(path: StrPath) -> str:
    """The format that a path's extension names."""
    extension = Path(path).suffix.lower()
    if extension not in _EXTENSIONS:
        raise ValueError(f"cannot write {path}: its extension must be {', '.join(_EXTENSIONS)}")
    return _EXTENSIONS[extension]


def write(games: Game | Iterable[Game], path: StrPath) -> None:
    """Write games as SGF (``.sgf``), plain text (``.txt``) or JSON Lines (``.jsonl``).

    Each format keeps a game whole, except that text drops variations, with a warning. The file is
    replaced in one step, or left as it was.
    """
    format, warned = format_for(path), False
    with replacing(writable(path)) as file:
        for game in terminal.bar(
            each_game(games), desc="writing", unit="game", delay=2, leave=False
        ):
            if format == "text" and not warned and game._record.variations:
                warned = True
                why = f"{path} drops the variations, which .sgf and .jsonl keep"
                warnings.warn(why, stacklevel=2)
            file.write(_core.write_record(game._whole(), format).encode())
