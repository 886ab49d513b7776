"""Measure two Ray workers against two plain processes, and where the learner becomes the limit.

Run it with ``python benches/ray_workers.py``. It needs the ``train`` and ``ray`` extras, and Linux:
it starts its own cluster, in a network namespace with loopback alone.
"""

import argparse
import functools
import multiprocessing
import platform
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from pathlib import Path
from typing import Any
from unittest import mock

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

import ray_cluster

WORKERS = 2


def compare(args: argparse.Namespace) -> None:
    from amazons import Board, selfplay
    from amazons._nn.network import seeded
    from amazons.integrations import ray
    from amazons.train import Network

    with seeded(0):
        network = Network(Board(args.setup).observation(territory=True).shape, blocks=2)

    def run(runner: Any, games_per_shard: int) -> tuple[float, list[bytes]]:
        games = args.shards * games_per_shard
        with tempfile.TemporaryDirectory() as out:
            began = time.perf_counter()
            paths = selfplay.generate(
                network.evaluate,
                games=games,
                games_per_shard=games_per_shard,
                out=out,
                setup=args.setup,
                simulations=args.simulations,
                territory=True,
                seed=0,
                threads=1,
                progress=False,
                _runner=runner,
            )
            return games / (time.perf_counter() - began), [path.read_bytes() for path in paths]

    def in_pool(plan: Any, evaluate: Any, shards: Sequence[int], _: Any) -> Iterator[Any]:
        play = functools.partial(plan.play, evaluate=evaluate)
        return zip(shards, pool.map(play, shards), strict=True)

    ray_cluster.start_two_nodes()
    runners = {"plain processes": in_pool, "Ray workers": ray._run_on_cluster}
    rates: dict[str, list[float]] = {name: [] for name in runners}
    with (
        ProcessPoolExecutor(WORKERS, multiprocessing.get_context("spawn")) as pool,
        ray._connected(ray_cluster.ADDRESS),
    ):
        for runner in runners.values():
            run(runner, min(16, args.games_per_shard))
        for _ in range(args.rounds):
            results = {name: run(runner, args.games_per_shard) for name, runner in runners.items()}
            if results["plain processes"][1] != results["Ray workers"][1]:
                sys.exit("the two played different games")
            for name, (rate, _) in results.items():
                rates[name].append(rate)
    for name, found in rates.items():
        rounds = ", ".join(f"{rate:.1f}" for rate in found)
        print(f"Two {name}: {statistics.median(found):.1f} games/s ({rounds})")
    plain, on_ray = map(statistics.median, rates.values())
    print(f"Ray reaches {on_ray / plain:.0%} of the plain processes")


def learner_limit(args: argparse.Namespace) -> None:
    """Time both halves of the trainer's first generation, which is one shard."""
    from amazons.train import _alphazero

    seconds = {"_play": 0.0, "_learn": 0.0}

    def timed(name: str) -> Callable[..., Any]:
        function = getattr(_alphazero, name)

        def call(*arguments: Any, **options: Any) -> Any:
            began = time.perf_counter()
            result = function(*arguments, **options)
            seconds[name] += time.perf_counter() - began
            return result

        return call

    with (
        tempfile.TemporaryDirectory() as out,
        mock.patch.multiple(_alphazero, **{name: timed(name) for name in seconds}),
    ):
        options = {"simulations": args.simulations, "steps": 1, "progress": False}
        _alphazero.alphazero(args.setup, out=out, **options)
    play, learn = seconds.values()
    print(f"A shard takes P = {play:.2f} s to play and L = {learn:.2f} s to learn from")
    print(f"The learner takes half the time at {play / learn:.1f} workers")
    print(f"A cluster gains at most {1 + play / learn:.1f} times")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--setup", default="6x6")
    parser.add_argument("--simulations", type=int, default=16)
    parser.add_argument("--games-per-shard", type=int, default=64)
    parser.add_argument("--shards", type=int, default=4)
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    if not ray_cluster.is_isolated():
        if why := ray_cluster.obstacle():
            sys.exit(f"Ray starts only in a network namespace, and none can be made: {why}")
        sys.exit(ray_cluster.isolated(__file__, *sys.argv[1:]).returncode)
    print(f"{platform.platform()}, Ray {version('ray')}, PyTorch {version('torch')}")
    # First, while no process of Ray's competes for the cores.
    learner_limit(args)
    compare(args)


if __name__ == "__main__":
    main()
