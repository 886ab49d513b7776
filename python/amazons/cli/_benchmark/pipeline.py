"""The way from the games to a learner, with a network that costs nothing or a simulated device.

It uses only public names, so `benches/release.py` can run it on the last release.
"""

import functools
import tempfile
import time
from typing import Any

import numpy as np

import amazons
from amazons import selfplay

from .timing import Workload, timed

_AREA, _SIMULATIONS, _BATCH = 100, 16, 1024
# What the simulated device takes for each call, and for each position.
_CALL_SECONDS, _POSITION_SECONDS = 200e-6, 3e-6


class FreeNetwork:
    """It answers zeros, at once or after the time that a device would take."""

    def __init__(self, simulated: bool) -> None:
        self.simulated, self.positions, self.seconds = simulated, 0, 0.0
        self._zeros = np.zeros((8 * _BATCH, _AREA), np.float32)

    def __call__(self, obs: Any) -> tuple[Any, Any]:
        self.positions += len(obs)
        if self.simulated:
            began = time.perf_counter()
            time.sleep(_CALL_SECONDS + _POSITION_SECONDS * len(obs))
            self.seconds += time.perf_counter() - began
        return self._zeros[: len(obs)], self._zeros[: len(obs), 0]


def _generate(network: FreeNetwork, out: str, games: int, **options: Any) -> float:
    """The seconds that it takes."""
    options |= {"simulations": _SIMULATIONS, "seed": 0, "progress": False}
    return timed(0, lambda: selfplay.generate(network, games=games, out=out, **options))[1]


def self_play(count: str, territory: Any, simulated: bool = False) -> Workload:
    """It counts ``games``, ``positions``, or the ``microseconds`` in which the device is busy."""

    def workload() -> tuple[int, float]:
        network, games = FreeNetwork(simulated), 1024 if count == "microseconds" else 256
        with tempfile.TemporaryDirectory() as out:
            threads = None if simulated else 1
            seconds = _generate(network, out, games, territory=territory, threads=threads)
        counts = {"games": games, "positions": network.positions}
        return counts.get(count, round(1e6 * network.seconds)), seconds

    return workload


@functools.cache
def _games() -> Any:
    """A folder that lasts as long as the process."""
    folder = tempfile.TemporaryDirectory()
    _generate(FreeNetwork(False), folder.name, 512)
    return folder


def loading(territory: Any) -> Workload:
    folder, options = _games().name, {"batch_size": _BATCH, "territory": territory}
    return lambda: timed(
        selfplay.count(folder)[1], lambda: _drain(selfplay.load(folder, **options))
    )


def replaying(territory: Any) -> Workload:
    (replay := selfplay.Replay(10**6, territory, seed=0)).add(_games().name)
    return lambda: timed(20 * _BATCH, lambda: _drain(replay.sample(_BATCH) for _ in range(20)))


def _drain(batches: Any) -> None:
    for _ in batches:
        pass


def training(name: str, territory: Any, simulated: bool = False) -> Workload:
    """With the trainer's defaults on a CPU, but AlphaZero's generations and batches are fixed."""
    import torch

    class Module(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.bias = torch.nn.Parameter(torch.zeros(()))

        def forward(self, obs: Any) -> tuple[Any, Any]:
            logits = torch.from_numpy(network(obs)[0]) + self.bias
            return logits, logits[:, 0]

    network, trainer = FreeNetwork(simulated), getattr(amazons.train, name)
    options = {"steps": 100_000} | ({} if name == "ppo" else {"games": 256, "batch_size": 256})

    def workload() -> tuple[int, float]:
        rows: list[dict[str, Any]] = []
        brief = {"rate_games": 2, "progress": False, "callback": lambda row, _: rows.append(row)}
        trainer("standard", network=Module(), territory=territory, **options, **brief)
        return int(rows[-1]["steps"]), rows[-1]["seconds"]

    return workload
