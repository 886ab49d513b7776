"""Reading a record from the page. What `read` would want as an argument is offered as a choice."""

from __future__ import annotations

import codecs
import contextlib
import dataclasses
import functools
import io
import re
from collections.abc import Iterator
from typing import Any

from .. import _core
from .._records.book_entry import counted
from .._records.files import Reading, as_options, parsed, unpacked
from .._values.board import Board
from .._values.game import Game

ENCODINGS = {
    "Detect it": None,
    "Unicode (UTF-8)": "utf-8",
    "Unicode (UTF-16 LE)": "utf-16-le",
    "Unicode (UTF-16 BE)": "utf-16-be",
    "Western (Windows-1252)": "cp1252",
    "Central European (Windows-1250)": "cp1250",
    "Central European (ISO 8859-2)": "iso8859-2",
    "Cyrillic (Windows-1251)": "cp1251",
    "Cyrillic (KOI8-R)": "koi8-r",
    "Greek (Windows-1253)": "cp1253",
    "Turkish (Windows-1254)": "cp1254",
    "Hebrew (Windows-1255)": "cp1255",
    "Arabic (Windows-1256)": "cp1256",
    "Simplified Chinese (GBK)": "gb18030",
    "Traditional Chinese (Big5)": "big5hkscs",
    "Japanese (Shift JIS)": "cp932",
    "Japanese (EUC-JP)": "euc-jp",
    "Korean (EUC-KR)": "cp949",
}

# The clause in which the readers name an argument.
_ADVICE = re.compile(
    r"[:;.] (?:[Ii]f [^:;]+, )?(?:say|give) (?:which with |the start with )?"
    r'\w+=(?:"[\w-]+"|True)?(?: or \w+="[\w-]+")?'
)
_NOT_TEXT = re.compile("[:;] it may not be text at all")
_CHOICES: dict[str, tuple[str, dict[str, Any]]] = {
    'format="one-game"': ("It is one game", {"format": "one-game"}),
    'format="game-per-line"': ("Each line is a game", {"format": "game-per-line"}),
    'format="game-per-paragraph"': ("Each paragraph is a game", {"format": "game-per-paragraph"}),
    'first="black"': ("Black moves first", {"first": "black"}),
    "misere=True": ("It is misère", {"misere": True}),
}
_MARKS_OF_UNICODE = codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE


@dataclasses.dataclass(frozen=True)
class Upload:
    """A record, and what became of reading it with some answers.

    Attributes:
        answers: Arguments for `read`.
        notice: Why there are no games, or what to know about them.
        details: All that there is to know, if that is more than the notice says.
        choices: Further answers that may help, by their labels.
    """

    name: str
    content: bytes | str
    answers: dict[str, Any] = dataclasses.field(default_factory=dict)
    games: list[Game] = dataclasses.field(default_factory=list)
    notice: str = ""
    details: str = ""
    choices: dict[str, dict[str, Any]] = dataclasses.field(default_factory=dict)

    @staticmethod
    def of(name: str, content: bytes, board: Board) -> Upload:
        """`board` is on show, and may be offered as the start."""
        return Upload(name, unpacked(name, io.BytesIO(content))).answered({}, board)

    def answered(self, more: dict[str, Any], board: Board) -> Upload:
        answers, choices = self.answers | more, {}
        try:
            found = self._read(answers)
            advice = f"{found.guess}: if a name looks wrong, choose another in the Encoding menu"
            games, notes = found.games, found.warnings + [advice] * bool(found.guess)
        except _core.NotationError as error:
            games, notes = [], [str(error)]
            if self.is_guessed or 0 in self._unmarked:
                cause = _NOT_TEXT.sub("", _ADVICE.sub("", notes[0])).rstrip(".")
                notes += [
                    f"{cause}. If it is in another encoding, choose that in the Encoding menu"
                ]
            with contextlib.suppress(_core.NotationError):
                if good := len(self._read(answers | {"on_error": "skip"}).games):
                    label = f"Open the {counted(good, 'good game')}, and skip the rest"
                    choices[label] = {"on_error": "skip"}
        choices = dict(choice for note in notes for choice in _advised(note, board)) | choices
        notes = [_ADVICE.sub("", note) for note in (notes if games else notes[-1:])]
        notice = "".join(notes[:1]) + f" (and {len(notes) - 1:,} more, in the File tab)" * (
            len(notes) > 1
        )
        details = "\n".join(notes) * (len(notes) > 1)
        return Upload(self.name, self.content, answers, games, notice, details, choices)

    def _read(self, answers: dict[str, Any]) -> Reading:
        options = {name: value for name, value in answers.items() if name != "encoding"}
        return parsed(self.name, self.content, as_options(**options), answers.get("encoding"))

    @property
    def _unmarked(self) -> bytes:
        """The content, unless it says for certain how it is encoded."""
        content = self.content
        return b"" if isinstance(content, str) or content.startswith(_MARKS_OF_UNICODE) else content

    @property
    def is_guessed(self) -> bool:
        return self._unmarked.decode(errors="ignore").encode() != self._unmarked

    @functools.cached_property
    def has_encoding(self) -> bool:
        """Whether the choice of one could matter."""
        return not self._unmarked.isascii() or 0 in self._unmarked


def _advised(note: str, board: Board) -> Iterator[tuple[str, dict[str, Any]]]:
    yield from (choice for advice, choice in _CHOICES.items() if advice in note)
    if "setup=" in note:
        presets = (name for name in re.findall(r"from ([\w-]+)", note) if name in _core.PRESETS)
        yield from ((f"It starts from {name}", {"setup": name}) for name in presets)
        yield "It starts from the position on show", {"setup": board}
