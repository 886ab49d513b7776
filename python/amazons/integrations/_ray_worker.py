"""What a Ray worker keeps from one task to the next."""

import pickle
import sys
from collections.abc import Callable
from typing import Any

from .._models.model import Model
from .._support.jobs import Job

# AlphaZero has the shards of so many generations queued at once.
_JOBS_KEPT = 2
_jobs: dict[str, tuple[Job, Any]] = {}


def unpacked(name: str, fetch: Callable[[], bytes], on_gpu: bool) -> tuple[Job, Any]:
    """A job and its model, which are fetched and moved to the GPU only once."""
    if name not in _jobs:
        job, model = pickle.loads(fetch())
        # Ray limits threads through OMP_NUM_THREADS, but only on nodes where it was not set.
        if torch := sys.modules.get("torch"):
            torch.set_num_threads(1)
        _jobs[name] = (
            job,
            model.placed(1, "cuda" if on_gpu else None) if isinstance(model, Model) else model,
        )
        for old in list(_jobs)[:-_JOBS_KEPT]:
            del _jobs[old]
    return _jobs[name]
