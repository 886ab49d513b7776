"""Progress and other words for a person, on a stream that may be a log file, or closed."""

import contextlib
import sys
import time
import unicodedata
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm

# Set by the command line's --quiet.
quiet = False

_SECONDS_BETWEEN_LOGGED_LINES = 30


def printable(text: str) -> str:
    """One line, with control characters escaped, so that no name can forge output."""
    return "".join(c if c.isprintable() or c in "\u3000\xa0" else ascii(c)[1:-1] for c in text)


def lines(*texts: str) -> str:
    """Each text on a line of its own."""
    return "\n".join(map(printable, texts))


def table(rows: Iterable[Iterable[object]], align: str) -> list[str]:
    """The lines of a table. `align` has ``<`` (left) or ``>`` (right) for each column."""
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]

    def padded(cell: str, width: int, side: str) -> str:
        gap = " " * (width - _width(cell))
        return cell + gap if side == "<" else gap + cell

    return ["  ".join(map(padded, row, widths, align)).rstrip() for row in cells]


def _width(text: str) -> int:
    """In a terminal's columns, of which a Chinese character fills two."""
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def tell(text: str) -> None:
    """Write to standard error, if there is one."""
    with contextlib.suppress(AttributeError, OSError, ValueError):
        sys.stderr.write(text)
        sys.stderr.flush()


class _Screen:
    """Standard error, for a bar that is redrawn in place."""

    write = staticmethod(tell)

    def __getattr__(self, name: str) -> Any:
        return getattr(sys.stderr, name)

    def flush(self) -> None:
        pass


class _Log:
    """Standard error, for an occasional plain line."""

    def __init__(self) -> None:
        self._last = time.monotonic()

    def write(self, text: str) -> None:
        if text.strip() and time.monotonic() - self._last >= _SECONDS_BETWEEN_LOGGED_LINES:
            self._last = time.monotonic()
            tell(f"{text.strip()}\n")

    def flush(self) -> None:
        pass


def _redraws() -> bool:
    try:
        return sys.stderr.isatty() or "ipykernel" in sys.modules or "marimo" in sys.modules
    except (AttributeError, ValueError):
        return False


def bar(items: Iterable[Any] | None = None, *, shown: bool = True, **options: Any) -> "tqdm[Any]":
    """A progress bar. `options` are tqdm's."""
    options["disable"] = quiet or not shown
    if _redraws():
        options |= {"file": _Screen(), "dynamic_ncols": True}
    else:
        options |= {"file": _Log(), "ascii": True, "position": 0, "mininterval": 1, "miniters": 0}
    return tqdm(**options) if items is None else tqdm(items, **options)
