"""The learning half of `td`: the recent samples, and the updates that are drawn from them."""

import collections
import contextlib
import math
from collections.abc import Iterator

import numpy as np
import torch

from .._nn.native import NativeModule
from .._nn.samples import Samples
from ..agents import Search
from ._optimiser import foreach

_WEIGHT_DECAY = 0.05
_RATING_NODES = 1000
# The engine wins more surely from a lead than the players of these games do.
_SHARPNESS = 1.55
# The samples before an arrow are many, and their targets are soon out of date. So they come from so
# many generations, and a batch has so many of them for each of the others.
_ARROW_WINDOW, _ARROW_SHARE = 2, 0.6


class TdLearner:
    search = f"{_RATING_NODES:,} nodes a turn"

    def __init__(self, model: NativeModule, batch_size: int, reuse: float) -> None:
        self.module, self._batch_size, self._reuse = model, batch_size, reuse
        self._whole: collections.deque[Samples] = collections.deque()
        self._halves: collections.deque[Samples] = collections.deque(maxlen=_ARROW_WINDOW)
        self.optimiser = torch.optim.AdamW(
            model._learnable(),
            betas=(0.9, 0.99),
            weight_decay=_WEIGHT_DECAY,
            foreach=foreach(model),
        )
        self.optimiser.zero_grad()

    def agent(self) -> Search:
        return Search(nodes=_RATING_NODES, evaluation=self.module)

    def checkpoint(self, steps: int) -> bytes:
        return self.module._evaluation_file(steps=steps)

    def learn(self, samples: Samples, window: int, rate: float, seed: int) -> float:
        """Add a generation, and learn from the last `window` of them. Returns the mean loss."""
        awaits = samples["awaits_arrow"] > 0
        self._whole.appendleft(samples[~awaits])
        self._halves.appendleft(samples[awaits])
        while len(self._whole) > window:
            self._whole.pop()
        self.optimiser.param_groups[0]["lr"] = rate
        rng = np.random.default_rng(seed)
        count = math.ceil(self._reuse * len(self._whole[0]) / self._batch_size)
        whole = _batches(self._whole, count, self._batch_size, rng)
        halves = _batches(self._halves, count, round(_ARROW_SHARE * self._batch_size), rng)
        with self._tracking():
            losses = [self._update(*batch) for batch in zip(whole, halves, strict=True)]
        self.module._calibrate(_SHARPNESS)
        return torch.stack(losses).mean().item()

    def _update(self, whole: Samples, halves: Samples) -> torch.Tensor:
        values = self.module._values(whole, halves)
        targets = torch.from_numpy(np.concatenate([whole["target"], halves["target"]]))
        errors = (values - targets.to(values.device)).square()
        torch.autograd.backward(errors.mean())
        self.optimiser.step()
        self.optimiser.zero_grad()
        return errors.detach()[: len(whole)].mean()

    @contextlib.contextmanager
    def _tracking(self) -> Iterator[None]:
        """Some of what is learned is no parameter."""
        buffers = [t for t in self.module._learnable() if not isinstance(t, torch.nn.Parameter)]
        try:
            for tensor in buffers:
                tensor.requires_grad_(True)
            yield
        finally:
            for tensor in buffers:
                tensor.requires_grad_(False)


def _batches(
    generations: collections.deque[Samples], count: int, size: int, rng: np.random.Generator
) -> Iterator[Samples]:
    """Each generation gives its share. In a batch, boards of one size stand together."""
    shares = np.array([len(samples) for samples in generations])
    taken = rng.multinomial(count * size * bool(shares.sum()), shares / max(shares.sum(), 1))
    parts = [
        one.take(rng.integers(len(one), size=n))
        for one, n in zip(generations, taken, strict=True)
        if n
    ]
    rows = np.concatenate([generations[0][:0], *parts])
    for batch in np.split(rows.take(rng.permutation(len(rows))), count):
        yield batch.take(batch["size"].argsort(kind="stable"))
