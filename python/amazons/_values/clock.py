"""Blitz."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

from .. import _core
from .._support import checks
from .._support.pickles import PICKLE, exported
from .color import Color, as_color


@exported("amazons")
class Clock:
    """A time control. Each game runs a copy, so one clock serves any number of games.

    Args:
        seconds: What each side has for the whole game. Partners share it.
        increment: Seconds added after each turn.
        now: The source of time, which a test can replace.
    """

    def __init__(
        self, seconds: float, increment: float = 0, now: Callable[[], float] = time.monotonic
    ) -> None:
        if not callable(now):
            raise checks.wrong_type("now", "a function", now)
        self._books = _core.Clocks(
            checks.real("seconds", seconds), checks.real("increment", increment)
        )
        self.now = now

    @property
    def seconds(self) -> float:
        """What each side starts with."""
        return self._books.seconds

    @property
    def increment(self) -> float:
        """What a side gains after each turn."""
        return self._books.increment

    def remaining(self, color: Color | str) -> float:
        """The seconds that a side had left when this turn began."""
        return self._books.left[as_color("color", color)]

    def _showing(self, left: list[float] | None) -> Clock:
        """A copy with other times on it, or the starting ones."""
        clock = Clock(self.seconds, self.increment, self.now)
        clock._books = _core.Clocks(self.seconds, self.increment, left)
        return clock

    def __repr__(self) -> str:
        return f"Clock({self.seconds:g}, increment={self.increment:g})"

    def __getstate__(self) -> dict[str, Any]:
        return PICKLE.stamped(books=(self.seconds, self.increment, self._books.left), now=self.now)

    def __setstate__(self, state: dict[str, Any]) -> None:
        PICKLE.check(state, "this pickle")
        self._books, self.now = _core.Clocks(*state["books"]), state["now"]


def optional_clock(clock: Clock | None) -> Clock | None:
    if clock is not None and not isinstance(clock, Clock):
        raise checks.wrong_type("clock", "a Clock, such as Clock(300)", clock)
    return clock
