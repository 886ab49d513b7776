"""Progress and other words for a person, on a stream that may be a log file, or closed."""

import contextlib
import sys
import time
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm

# Set by the command line's --quiet.
quiet = False

_SECONDS_BETWEEN_LOGGED_LINES = 30


def printable(text: str) -> str:
    """With control characters spelled out, so that a file cannot give the terminal orders."""
    return "".join(c if c.isprintable() or c in "\n\u3000\xa0" else ascii(c)[1:-1] for c in text)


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
