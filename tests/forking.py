"""Processes that begin with PyTorch imported, which takes each new interpreter ten seconds."""

import contextlib
import multiprocessing
import os
import sys
import tempfile
import types
from pathlib import Path

_CONTEXT = multiprocessing.get_context("spawn" if sys.platform == "win32" else "forkserver")
_PRELOADED = ["torch._dynamo", "amazons.train._alphazero", "amazons.train._td", "pyarrow.parquet"]


def no_rating(*_):
    return types.SimpleNamespace(elo=0, interval=(-1, 1))


def run_forked(script, folder="."):
    """Runs it as a main program, without ratings in its trainers, and returns what it printed."""
    _CONTEXT.set_forkserver_preload(_PRELOADED)
    with tempfile.TemporaryDirectory() as scratch:
        said = Path(scratch, "said")
        process = _CONTEXT.Process(target=_run, args=(script, Path(folder).resolve(), said))
        process.start()
        try:
            process.join(300)
        finally:
            process.kill()
        assert process.exitcode == 0
        return said.read_text("utf-8").strip()


def _run(script, folder, said):
    from amazons._runs import run

    run._rating = no_rating
    os.chdir(folder)
    sys.path.insert(0, str(folder))
    with said.open("w", encoding="utf-8") as file, contextlib.redirect_stdout(file):
        exec(script, {"__name__": "__main__"})
