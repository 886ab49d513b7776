"""A child program that is spoken to in lines, and may misbehave in any way."""

import contextlib
import os
import queue
import signal
import subprocess
import threading
import time
import weakref
from collections.abc import Sequence
from typing import IO

from .._support.stopping import check_stop
from ._protocol import ForfeitError

_LONGEST_LINE = 1 << 16
_MOST_UNREAD_LINES = 1000
_POLL_SECONDS = 0.1


class Process:
    """It ends with `close`, when it is collected, or when Python exits."""

    def __init__(self, command: Sequence[str]) -> None:
        self._name = os.path.basename(command[0])
        try:
            # A session of its own lets `close` end its children too.
            self._child = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                bufsize=0,
                start_new_session=True,
            )
        except OSError as error:
            raise ForfeitError(f"{self._name} could not be started: {error}") from error
        self._lines: queue.Queue[bytes] = queue.Queue(_MOST_UNREAD_LINES)
        closed = threading.Event()
        arguments = self._child.stdout, self._lines, closed
        threading.Thread(target=_pump, args=arguments, daemon=True).start()
        self.close = weakref.finalize(self, _end, self._child, closed, os.getpid())

    def send(self, *lines: str, last: bool = False) -> None:
        """After the `last` lines, its input ends."""
        assert self._child.stdin is not None
        # If it has gone, the next read says so.
        with contextlib.suppress(OSError):
            self._child.stdin.write("".join(f"{line}\n" for line in lines).encode())
            if last:
                self._child.stdin.close()

    def receive(self, deadline: float, blank: bool = False) -> str:
        """The next line, which may be `blank` or not. `deadline` is on `time.monotonic`'s scale."""
        while (left := deadline - time.monotonic()) > 0:
            check_stop()
            with contextlib.suppress(queue.Empty):
                line = self._lines.get(timeout=min(left, _POLL_SECONDS))
                if not line:
                    raise ForfeitError(f"{self._name} ended without answering")
                if (text := line.decode(errors="replace").strip()) or blank:
                    return text
        raise ForfeitError(f"{self._name} did not answer in time", "time")


def _pump(output: IO[bytes], lines: "queue.Queue[bytes]", closed: threading.Event) -> None:
    """Pass on each line, then an empty one for the end."""
    with output, open(output.fileno(), "rb", closefd=False) as buffered:
        line = b"\n"
        while line and not closed.is_set():
            line = buffered.readline(_LONGEST_LINE)
            while not closed.is_set():
                with contextlib.suppress(queue.Full):
                    lines.put(line, timeout=_POLL_SECONDS)
                    break


def _end(child: "subprocess.Popen[bytes]", closed: threading.Event, owner: int) -> None:
    if os.getpid() != owner:
        return
    closed.set()
    if hasattr(os, "killpg"):
        with contextlib.suppress(OSError):
            os.killpg(child.pid, signal.SIGKILL)
    child.kill()
    child.wait()
    if child.stdin:
        child.stdin.close()
