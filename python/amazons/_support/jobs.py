"""Work in shards, which can be done here or on a cluster, in any order."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Protocol

Report = Callable[[int], object]


class Job(Protocol):
    def play(
        self, shards: Sequence[int], model: Any, report: Report, /
    ) -> Iterable[tuple[int, Any]]:
        """Yields each shard's number and result once. It calls `report` often, with a count."""

    def on_one_thread(self) -> "Job": ...


# Has `Job.play` run somewhere.
Runner = Callable[[Job, Any, Sequence[int], Report], Iterable[tuple[int, Any]]]


def run_here(
    job: Job, model: Any, shards: Sequence[int], report: Report
) -> Iterable[tuple[int, Any]]:
    return job.play(shards, model, report)
