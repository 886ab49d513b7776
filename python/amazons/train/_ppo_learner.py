"""PPO's rounds: play some steps on every board, then learn from them."""

import copy
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from .. import _core
from .._envs import VectorEnv
from .._networks.modules import ModuleEvaluator
from .._networks.network import masked, sample
from ..agents import Pool
from ._advantages import advantages
from ._learner import NetworkLearner, restored
from ._settings import PpoRun

LOSSES = ["policy_loss", "value_loss", "entropy", "kl"]


class _Sampler:
    """A module as an opponent, which draws from its policy."""

    def __init__(self, module: nn.Module | None, random: torch.Generator) -> None:
        self.module, self._random = module, random

    def act(self, obs: NDArray[Any], mask: NDArray[np.int8]) -> NDArray[np.int64]:
        logits, _ = ModuleEvaluator(self.module)(obs)
        return sample(logits, torch.from_numpy(mask).to(logits.device), self._random).cpu().numpy()


class _Boards:
    """An environment, and what it last showed."""

    def __init__(self, envs: VectorEnv, seed: int) -> None:
        self.envs = envs
        self.obs, info = envs.reset(seed=seed)
        self.mask = info["action_mask"]


class Rollouts:
    """`steps` are those of the run so far, so that a resumed run does not repeat its games."""

    def __init__(self, learner: NetworkLearner, run: PpoRun, steps: int) -> None:
        self._learner, self._run, rng = learner, run, _core.Rng(run.seed, steps)
        self._random = torch.Generator(learner.device).manual_seed(rng.seed())
        self._pool = Pool([_Sampler(learner.module, self._random)]) if run.pool else None
        options: dict[str, Any] = {
            "territory": run.territory,
            "shaping": run.shaping,
            "shaping_gamma": run.gamma,
            "opening_turns": run.opening_turns,
            "opponent": self._pool,
            "side": "random" if run.pool else None,
        }
        # For each setup: the boards that are adjudicated, and those that are played out.
        self._groups: list[list[_Boards]] = []
        for index, start in enumerate(run.setups[: run.boards]):
            count = len(range(index, run.boards, len(run.setups)))
            whole = round(count * run.endings)
            self._groups.append(
                [
                    _Boards(VectorEnv(boards, start, adjudicate=adjudicate, **options), rng.seed())
                    for boards, adjudicate in ((count - whole, True), (whole, False))
                    if boards
                ]
            )

    def add_opponent(self, checkpoint: Path | None = None) -> None:
        """With a pool, add a checkpoint to it, or the network as it is now."""
        if self._pool:
            module = copy.deepcopy(self._learner.module)
            self._pool.add(
                _Sampler(restored(module, checkpoint) if checkpoint else module, self._random)
            )
            recent = min(self._run.pool, len(self._pool) - 1)
            self._pool.weights = [recent, *[0] * (len(self._pool) - 1 - recent), *[1] * recent]

    def learn(self, done: float) -> dict[str, float]:
        """One round, when that share of the run is over. Returns the mean of each of `LOSSES`."""
        run, losses = self._run, []
        self._learner.module.eval()
        played = [
            [*map(torch.cat, zip(*map(self._play, group), strict=True))] for group in self._groups
        ]
        self._learner.module.train()
        for _ in range(run.epochs):
            # The sizes take turns.
            for batches in itertools.zip_longest(*map(self._batches, played)):
                losses += [update(self._learner, run, done, *one) for one in batches if one]
        return dict(zip(LOSSES, torch.stack(losses).mean(0).tolist(), strict=True))

    def _batches(self, columns: list[Tensor]) -> Iterator[list[Tensor]]:
        order = torch.randperm(len(columns[0]), generator=self._random, device=self._learner.device)
        for rows in order.tensor_split(max(1, len(order) // self._run.batch_size)):
            yield [column[rows] for column in columns]

    @torch.no_grad()
    def _play(self, boards: _Boards) -> list[Tensor]:
        """The arguments of `update`, with a row for each step."""
        seen, rewards, discounts, device = [], [], [], self._learner.device
        for _ in range(self._run.horizon):
            planes, mask = (
                torch.from_numpy(array).to(device) for array in (boards.obs, boards.mask)
            )
            logits, value, _ = self._learner.heads(planes)
            action = sample(logits, mask, self._random)
            seen.append((planes, mask, action, logits, value))
            boards.obs, reward, _, _, info = boards.envs.step(action.cpu().numpy())
            boards.mask = info["action_mask"]
            rewards.append(reward)
            discounts.append(info["discount"])
        _, last, _ = self._learner.heads(torch.from_numpy(boards.obs).to(device))
        planes, mask, action, logits, value = map(torch.cat, zip(*seen, strict=True))
        values = value.view(len(seen), -1).cpu()
        gains = advantages(
            rewards, discounts, values, last.cpu(), gamma=self._run.gamma, lam=self._run.lam
        )
        chances = masked(logits, mask).gather(1, action[:, None]).squeeze(1)
        return [planes, mask, action, chances, value, torch.from_numpy(gains).flatten().to(device)]


def update(
    learner: NetworkLearner,
    run: PpoRun,
    done: float,
    planes: Tensor,
    mask: Tensor,
    action: Tensor,
    old_log_chance: Tensor,
    old_value: Tensor,
    gain: Tensor,
) -> Tensor:
    """One step of the optimiser. Returns each of `LOSSES`."""
    logits, value, _ = learner.heads(planes)
    log_policy = masked(logits, mask)
    log_ratio = log_policy.gather(1, action[:, None]).squeeze(1) - old_log_chance
    ratio, scaled = log_ratio.exp(), (gain - gain.mean()) / (gain.std() + 1e-8)
    policy_loss = -torch.min(
        ratio * scaled, ratio.clamp(1 - run.clip, 1 + run.clip) * scaled
    ).mean()
    value_loss = (value - (old_value + gain)).square().mean()
    entropy = -(log_policy.exp() * log_policy).sum(1).mean()
    loss = policy_loss + run.value_weight * value_loss - run.entropy * (1 - 0.8 * done) * entropy
    learner.optimiser.descend(loss, run.learning_rate * (1 - done))
    return torch.stack([policy_loss, value_loss, entropy, (ratio - 1 - log_ratio).mean()]).detach()
