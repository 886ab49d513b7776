"""The memory that boards take, as the operating system sees it."""

import os
import subprocess
import sys
from pathlib import Path

from ..._envs import VectorEnv

_STATM = Path("/proc/self/statm")


def bytes_per_board(boards: int) -> float | None:
    """Measured in a fresh process, whose heap has no holes to hide in. Linux only."""
    if not _STATM.exists():
        return None
    script = f"from {__name__} import _growth; print(_growth({boards}))"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    return int(done.stdout) / boards


def _growth(boards: int) -> int:
    def resident() -> int:
        return int(_STATM.read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")

    VectorEnv(1).reset()
    before = resident()
    envs = VectorEnv(boards, threads=1)
    envs.reset(seed=0)
    return resident() - before
