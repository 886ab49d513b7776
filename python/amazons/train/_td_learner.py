"""The learning half of `td`: the recent samples, and the updates that are drawn from them."""

import collections
import math
from collections.abc import Callable, Iterable

import numpy as np
import torch
from torch import Tensor

from .._nn.evaluation import Evaluation
from ..agents import Search
from ._optimiser import foreach
from ._td_games import Samples

_WEIGHT_DECAY = 0.05
_RATING_NODES = 1000
# The engine wins more surely from a lead than the players of these games do.
_SHARPNESS = 1.55
# The samples before an arrow are many, and their targets are soon out of date.
_ARROW_WINDOW, _ARROW_REUSE = 2, 0.6


class TdLearner:
    search = f"{_RATING_NODES:,} nodes a turn"

    def __init__(self, model: Evaluation, batch_size: int, reuse: float) -> None:
        self.module, self._batch_size, self._reuse = model, batch_size, reuse
        self._recent: collections.deque[list[list[Samples]]] = collections.deque()
        tensors = [*model.parameters(), *model._arrow.learnable()]
        self.optimiser = torch.optim.AdamW(
            tensors, betas=(0.9, 0.99), weight_decay=_WEIGHT_DECAY, foreach=foreach(model)
        )
        self.optimiser.zero_grad()

    def agent(self) -> Search:
        return Search(nodes=_RATING_NODES, evaluation=self.module)

    def checkpoint(self, steps: int) -> bytes:
        return self.module._evaluation_file(steps=steps)

    def learn(self, shards: list[list[Samples]], window: int, rate: float, seed: int) -> float:
        """Add a generation, and learn from the last `window` of them. Returns the mean loss."""
        self._recent.appendleft(shards)
        while len(self._recent) > window:
            self._recent.pop()
        self.optimiser.param_groups[0]["lr"] = rate
        rng, recent = np.random.default_rng(seed), list(self._recent)
        draws = self._reuse * sum(len(whole[1]) for whole, _ in shards)
        loss = self._fit(self.module, (whole for old in recent for whole, _ in old), draws, rng)
        halves = (half for old in recent[:_ARROW_WINDOW] for _, half in old)
        try:
            self._track_arrow(True)
            self._fit(self.module._before_arrow, halves, _ARROW_REUSE * draws, rng)
        finally:
            self._track_arrow(False)
        self.module._calibrate(_SHARPNESS)
        return loss

    def _track_arrow(self, tracked: bool) -> None:
        for tensor in self.module._arrow.learnable():
            tensor.requires_grad_(tracked)

    def _fit(
        self,
        values: Callable[[Tensor], Tensor],
        samples: Iterable[Samples],
        draws: float,
        rng: np.random.Generator,
    ) -> float:
        device, losses = self.module.linear.weight.device, []
        columns = map(np.concatenate, zip(*samples, strict=True))
        features, targets = (torch.from_numpy(column).to(device) for column in columns)
        if not len(targets):
            return 0.0
        batches = rng.integers(
            len(targets), size=(math.ceil(draws / self._batch_size), self._batch_size)
        )
        for rows in torch.from_numpy(batches).to(device):
            loss = (values(features.index_select(0, rows)) - targets[rows]).square().mean()
            torch.autograd.backward(loss)
            self.optimiser.step()
            self.optimiser.zero_grad()
            losses.append(loss.detach())
        return torch.stack(losses).mean().item()
