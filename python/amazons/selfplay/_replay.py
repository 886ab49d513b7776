"""A window of recent samples, in memory."""

import collections
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._records.shards import Shard, shard_paths
from .._support import checks, terminal
from .._support.files import StrPath
from .._support.stopping import awaited, executor


class Batch(NamedTuple):
    """One row for each searched action. Values and ownership are for the side that acts."""

    obs: NDArray[np.uint8]
    mask: NDArray[np.int8]
    policy: NDArray[np.float32]
    value: NDArray[np.float32]
    search_value: NDArray[np.float32]
    ownership: NDArray[np.float32]


class Replay:
    """A replay buffer: the newest samples of some shards, in memory. ``len`` counts them.

    A sample takes about 200 bytes. Its planes are made when it is drawn.

    Args:
        capacity: The most samples that it keeps.
        territory: As for `Env`.
        augment: Whether each sample gets a random symmetry when it is drawn.
        seed: Decides the draws.
    """

    def __init__(
        self,
        capacity: int,
        territory: checks.Territory = False,
        augment: bool = True,
        seed: int | None = None,
    ) -> None:
        self._capacity = checks.integer("capacity", capacity, most=2**32 - 1)
        options = checks.territory(territory), checks.flag("augment", augment), checks.seed(seed)
        self._samples = _core.Replay(self._capacity, *options)

    def __len__(self) -> int:
        return len(self._samples)

    def add(self, source: StrPath | Iterable[StrPath]) -> None:
        """Add the samples of what `load` takes, in order. If any cannot be used, none is added."""
        shards, count = collections.deque[_core.Samples](), 0
        for path in terminal.bar(shard_paths(source), unit="shard", delay=2, leave=False):
            shards.append(Shard.read(path).samples())
            count += len(shards[-1])
            while count - len(shards[0]) >= self._capacity:
                count -= len(shards.popleft())
        add_samples(self._samples, list(shards), source)

    def sample(self, batch_size: int) -> Batch:
        """Samples drawn uniformly, with replacement, as `load` yields them. They have one size."""
        if not (
            batch := self._samples.draw(checks.integer("batch_size", batch_size, most=2**32), 1)
        ):
            raise ValueError("the replay buffer is empty: add() some games first")
        return Batch(*batch)

    def batches(self, batch_size: int, count: int) -> Iterator[Batch]:
        """So many results of `sample`. Another thread draws each while the one before is in use."""
        with executor(1) as thread:
            ahead = collections.deque([thread.submit(self.sample, batch_size)])
            for left in reversed(range(checks.integer("count", count))):
                ahead.extend([thread.submit(self.sample, batch_size)] if left else [])
                yield awaited(ahead.popleft())


def add_samples(replay: _core.Replay, shards: list[_core.Samples], source: object) -> None:
    try:
        replay.add(shards)
    except ValueError as error:
        raise ValueError(f"cannot use a game of {source}: {error}") from None
