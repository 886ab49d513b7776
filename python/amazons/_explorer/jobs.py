"""Work on another thread, so that clicks are answered meanwhile."""

import atexit
import contextlib
import threading
from collections.abc import Callable

from .._support.stopping import Stopped, stop_when

# Wraps each change that a job makes to what is on show. It raises `Stopped` in a stopped job.
Changing = Callable[[], contextlib.AbstractContextManager[None]]

_SECONDS_TO_END = 1.0


class Job(threading.Thread):
    """Starts at once."""

    def __init__(self, work: Callable[[], None]) -> None:
        super().__init__(name="amazons explorer", daemon=True)
        self._work, self._unwanted = work, threading.Event()
        self.start()

    def run(self) -> None:
        stop_when(self._unwanted)
        with contextlib.suppress(Stopped):
            self._work()

    def stop(self) -> None:
        """Ask it to end, and do not wait."""
        self._unwanted.set()


@atexit.register
def _end_all() -> None:
    """Python must not shut down around a thread that is inside the core or a network."""
    jobs = [thread for thread in threading.enumerate() if isinstance(thread, Job)]
    for job in jobs:
        job.stop()
    for job in jobs:
        job.join(_SECONDS_TO_END)
