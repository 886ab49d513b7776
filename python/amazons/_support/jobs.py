"""Work in shards, which can be done here or on a cluster, in any order."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Protocol


class Job(Protocol):
    """`model` is whatever its shards are played with. They call `report` often, with a count."""

    def play(self, shard: int, model: Any, report: Callable[[int], object], /) -> Any: ...
    def on_one_thread(self) -> "Job": ...


# Plays the given shards of a job, and yields each one's number and result once. It may tell the
# last argument how far an unfinished shard has got.
Runner = Callable[[Job, Any, Sequence[int], Callable[[int], object]], Iterable[tuple[int, Any]]]


def run_here(
    job: Job, model: Any, shards: Sequence[int], report: Callable[[int], object]
) -> Iterable[tuple[int, Any]]:
    return ((shard, job.play(shard, model, report)) for shard in shards)
