"""Timing several workloads fairly against each other."""

import statistics
import time
from collections.abc import Callable, Iterable, Mapping

ROUNDS = 7

# Does some work, and returns how many steps it took and how many seconds they needed.
Workload = Callable[[], tuple[int, float]]


def timed(steps: int, work: Callable[[], object]) -> tuple[int, float]:
    began = time.perf_counter()
    work()
    return steps, time.perf_counter() - began


def rate(workload: Workload, seconds: float) -> float:
    """Steps per second, over at least that long."""
    steps, spent = workload()
    while spent < seconds:
        more_steps, more_time = workload()
        steps, spent = steps + more_steps, spent + more_time
    return steps / spent


def rates(
    workloads: Mapping[str, Workload],
    seconds: float,
    watch: Callable[[list[str]], Iterable[str]] = iter,
    rounds: int = ROUNDS,
) -> dict[str, float]:
    """Each workload's median steps per second.

    They take turns in rounds, so a slow spell of the machine touches all of them alike. `watch` may
    show their progress.
    """
    samples: dict[str, list[float]] = {name: [] for name in workloads}
    schedule = [name for _ in range(rounds) for name in workloads]
    for name in watch(schedule):
        samples[name].append(rate(workloads[name], seconds / rounds))
    return {name: statistics.median(found) for name, found in samples.items()}
