"""Where a trainer's games are played."""

import contextlib
from collections.abc import Iterator

from .._support.jobs import Runner, run_here


@contextlib.contextmanager
def players(address: str | None) -> Iterator[tuple[Runner, int]]:
    """What plays the shards, here or on a Ray cluster, and how many it can play at once."""
    if address is None:
        yield run_here, 1
    else:
        from ..integrations import ray

        with ray._connected(address) as workers:
            yield ray._run_on_cluster, workers
