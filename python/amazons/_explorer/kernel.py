"""Stopping the clocks while the kernel runs a cell, when it cannot hear a move."""

from collections.abc import Callable

import IPython

from .._values.clock import Clock


class Pauses:
    """Calls `changed` when a cell begins to hold up a clock, and when it ends."""

    def __init__(self, clock: Clock, changed: Callable[[], None]) -> None:
        self.clock = Clock(clock.seconds, clock.increment, self._now)
        self.since: float | None = None
        self._source, self._skipped, self._changed = clock.now, 0.0, changed
        self._shell = IPython.get_ipython()
        self._hooks = {"pre_run_cell": self._pause, "post_run_cell": self._resume}
        for event, hook in self._hooks.items() if self._shell else ():
            self._shell.events.register(event, hook)

    def close(self) -> None:
        while self._shell and self._hooks:
            self._shell.events.unregister(*self._hooks.popitem())

    def _now(self) -> float:
        since = self.since
        return (self._source() if since is None else since) - self._skipped

    def _pause(self, _: object) -> None:
        self.since = self._source()
        self._changed()

    def _resume(self, _: object) -> None:
        if self.since is not None:
            self._skipped += self._source() - self.since
            self.since = None
            self._changed()
