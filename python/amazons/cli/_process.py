"""What a command needs of its process, to run under a scheduler or in a pipeline."""

import contextlib
import errno
import io
import os
import signal
import sys
import threading
from collections.abc import Iterator

from .._support import terminal


@contextlib.contextmanager
def unattended(quiet: bool) -> Iterator[None]:
    """SIGTERM and SIGHUP do what Ctrl-C does, and no output stream can end the work."""
    with contextlib.ExitStack() as stack:
        for name in (
            ("SIGTERM", "SIGHUP") if threading.current_thread() is threading.main_thread() else ()
        ):
            number = getattr(signal, name, None)
            # One that is ignored, as under nohup, stays so.
            if number and signal.getsignal(number) is signal.SIG_DFL:
                stack.callback(signal.signal, number, signal.SIG_DFL)
                signal.signal(number, signal.default_int_handler)
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        stack.callback(setattr, terminal, "quiet", terminal.quiet)
        stack.callback(_drop_closed_pipes)
        terminal.quiet = quiet
        yield


def _drop_closed_pipes() -> None:
    """Python would otherwise fail on them once more as it exits."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError as error:
            # Windows reports a closed pipe as an invalid argument.
            if error.errno not in (errno.EPIPE, errno.EINVAL):
                raise
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
