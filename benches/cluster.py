"""How far `td` and AlphaZero scale on a Ray cluster before their one learner is the limit.

Usage: python benches/cluster.py. Linux only: each cluster gets a network namespace of its own.
"""

import sys
import time
from pathlib import Path
from typing import Any
from unittest import mock

sys.path.append(str(Path(__file__).parent.parent / "tests"))

import ray_cluster
from amazons import train
from forking import no_rating

SECONDS = 20
RUNS: list[tuple[str, dict[str, Any]]] = [
    ("td", {}),
    ("td", {"nodes": 1500, "games": 16}),
    ("alphazero", {}),
    ("alphazero", {"games": 32, "simulations": 128}),
]


def measure(algorithm: str, options: dict[str, Any]) -> tuple[float, float]:
    """The seconds of a step, and those that this process, the learner, was busy for it."""
    marks = []

    def mark(row: dict[str, Any], _: object) -> bool:
        # The first generation pays for starting the workers, so timing begins after it.
        if row["steps"]:
            marks.append((row["steps"], time.perf_counter(), time.process_time()))
        return not marks or marks[-1][1] - marks[0][1] < SECONDS

    options = {"ray": ray_cluster.ADDRESS, "minutes": 5, "progress": False, **options}
    with mock.patch("amazons._runs.run._rating", no_rating):
        getattr(train, algorithm)(callback=mark, **options)
    steps, wall, busy = (last - first for first, last in zip(marks[0], marks[-1], strict=True))
    return wall / steps, busy / steps


def main(workers: int) -> None:
    ray_cluster.start(workers)
    for algorithm, options in RUNS:
        wall, busy = measure(algorithm, options)
        print(
            f"{algorithm} {options}, {workers} CPUs: {1 / wall:,.0f} steps a second; "
            f"the learner alone could take {1 / busy:,.0f}",
            flush=True,
        )


if __name__ == "__main__":
    if ray_cluster.is_isolated():
        main(int(sys.argv[1]))
    else:
        for workers in "12":
            ray_cluster.isolated(__file__, workers, check=True)
