"""How far `td` and AlphaZero scale on a Ray cluster before their one learner is the limit.

It measures a cluster of two one-CPU nodes, and simulates larger ones from the costs that it finds.
Usage: python benches/cluster.py. Linux only: the cluster gets a network namespace of its own.
"""

import collections
import heapq
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest import mock

sys.path.append(str(Path(__file__).parent.parent / "tests"))

import numpy as np
import ray
import ray_cluster
from amazons import train
from amazons.integrations import ray as on_ray
from forking import no_rating

SECONDS, WORKERS = 30, 2
RUNS: list[tuple[str, dict[str, Any]]] = [
    ("td", {"nodes": 150, "games": 128}),
    ("td", {"nodes": 1500, "games": 32}),
    ("alphazero", {"games": 64}),
    ("alphazero", {"games": 16, "simulations": 128}),
]
# What a learner on an accelerator is taken to need for a step, in seconds.
FAST_LEARNER = 20e-6


def tasks(since: float) -> list[tuple[float, float]]:
    """When each task that began after that time began, and how long it took."""
    time.sleep(2)  # Workers report once a second.
    events = (one for one in ray.timeline() if one.get("cat") == "task:execute")
    return [(one["ts"] / 1e6, one["dur"] / 1e6) for one in events if one["ts"] / 1e6 >= since]


def idle(work: Callable[[], object]) -> float:
    """The fraction of the workers' time in which they run no task, once all have begun."""
    began = time.time()
    work()
    starts, lengths = np.transpose(sorted(tasks(began))[WORKERS:])
    first, last = starts[WORKERS - 1], starts[-1]
    busy = ((starts + lengths).clip(first, last) - starts.clip(first, last)).sum()
    return float(1 - busy / (WORKERS * (last - first)))


def simulated(shards: list[float], steps: float, learning: float, cpus: int) -> float:
    """Steps a second, with two generations queued, shards that take such times and have so many
    `steps`, and a learner that takes `learning` seconds for each step."""
    rng, free, now, generations = np.random.default_rng(0), [0.0] * cpus, 0.0, 100

    def start() -> float:
        ends = []
        for seconds in rng.choice(shards, cpus):
            ends.append(max(free[0], now) + seconds)
            heapq.heapreplace(free, ends[-1])
        return float(max(ends))

    queued = collections.deque([start(), start()])
    for _ in range(generations):
        now = max(now, queued.popleft())
        queued.append(start())
        now += cpus * steps * learning
    return generations * cpus * steps / now


def measure(algorithm: str, options: dict[str, Any]) -> None:
    marks = []

    def mark(row: dict[str, Any], _: object) -> bool:
        # The first generation pays for starting the workers, so timing begins after it.
        if row["steps"]:
            marks.append((row["steps"], row["generation"], time.time(), time.process_time()))
        return not marks or marks[-1][2] - marks[0][2] < SECONDS

    with mock.patch("amazons._runs.run._rating", no_rating):
        brief = {"minutes": 2, "progress": False, "threads": 1, "callback": mark}
        getattr(train, algorithm)(ray=ray_cluster.ADDRESS, **brief, **options)
    steps, generations, wall, busy = np.subtract(marks[-1], marks[0])
    shards, size = [seconds for _, seconds in tasks(marks[0][2])], steps / generations / WORKERS
    larger = (f"{simulated(shards, size, FAST_LEARNER, cpus):,.0f}" for cpus in (8, 64, 512))
    print(
        f"{algorithm} {options}: {steps / wall:,.0f} steps a second. One worker plays "
        f"{size / np.mean(shards):,.0f}, and the learner could take {steps / busy:,.0f}. "
        f"With a fast learner and 8, 64 and 512 CPUs: {', '.join(larger)}",
        flush=True,
    )


def free(obs: Any) -> tuple[Any, Any]:
    return np.zeros((len(obs), 100), np.float32), np.zeros(len(obs), np.float32)


def main() -> None:
    ray_cluster.start(WORKERS)
    ray.init(ray_cluster.ADDRESS)
    with tempfile.TemporaryDirectory() as out:
        job = {"games": 40 * 256, "games_per_shard": 256, "simulations": 16, "out": out}
        share = idle(lambda: on_ray.generate(free, **job))
    print(f"With a free network, generate's workers are idle for {share:.1%} of the time")
    options = {"ray": ray_cluster.ADDRESS, "minutes": 0.7, "rate_games": 2, "progress": False}
    share = idle(lambda: train.alphazero(games=16, simulations=128, **options))
    print(f"AlphaZero's, with 128 simulations, are idle for {share:.1%}", flush=True)
    for algorithm, own in RUNS:
        measure(algorithm, own)


if __name__ == "__main__":
    if ray_cluster.is_isolated():
        main()
    else:
        ray_cluster.isolated(__file__, check=True)
