"""Progress and stopping for long native work, on any thread.

Python gives Ctrl-C to the main thread alone. It passes that on to its workers through an event.
"""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar

from . import terminal

T = TypeVar("T")

_this_thread = threading.local()

_SECONDS_BEFORE_PROGRESS = 2


class Stopped(BaseException):
    """Unwinds a worker whose work is no longer wanted."""


def stop_when(stop: threading.Event) -> None:
    """From now on, `check_stop` on this thread raises once `stop` is set."""
    _this_thread.stop = stop


def check_stop() -> None:
    if (stop := getattr(_this_thread, "stop", None)) and stop.is_set():
        raise Stopped


@contextlib.contextmanager
def executor(threads: int) -> Iterator[ThreadPoolExecutor]:
    """Threads whose work is stopped, and whose queue is dropped, when the block ends."""
    stop = threading.Event()
    pool = ThreadPoolExecutor(threads, initializer=stop_when, initargs=(stop,))
    try:
        yield pool
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def awaited(future: Future[T]) -> T:
    # On Windows, a wait with no timeout cannot be ended by Ctrl-C.
    while not wait([future], timeout=0.1).done:
        check_stop()
    return future.result()


@contextlib.contextmanager
def watching(
    task: str, detail: Callable[[], str] = str, shown: bool = True
) -> Iterator[Callable[[], None]]:
    """A function for the core to poll. After two seconds it shows that the work goes on."""
    due = time.monotonic() + _SECONDS_BEFORE_PROGRESS
    bars: list[Any] = []

    def poll() -> None:
        check_stop()
        if (
            shown
            and not bars
            and time.monotonic() >= due
            and threading.current_thread() is threading.main_thread()
        ):
            bars.append(
                terminal.bar(desc=task, bar_format="{desc}: {elapsed}{postfix}", leave=False)
            )
        for bar in bars:
            bar.set_postfix_str(detail(), refresh=False)
            bar.update()

    try:
        yield poll
    finally:
        for bar in bars:
            bar.close()
