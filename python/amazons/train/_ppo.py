"""Masked PPO by self-play. One network plays both sides. Copy this file and make it yours."""

import torch
from torch import Tensor

from .. import _checks
from .._board import Board
from .._color import Color
from .._envs import VectorEnv
from .._files import StrPath
from ._advantages import advantages
from ._monitor import Monitor
from ._network import Network, as_device, masked, seeded

# Chosen by short runs on 6x6 with two CPU cores. Steps cost so little that each is used once.
BOARDS = 256
HORIZON = 24
MINIBATCH = 512
LEARNING_RATE = 3e-3
LAMBDA = 0.9
CLIP = 0.2
ENTROPY_BONUS = 0.01


def ppo(
    setup: Board | str = "6x6",
    *,
    misere: bool | None = None,
    teams: bool | None = None,
    first: Color | str | None = None,
    minutes: float | None = None,
    steps: int | None = None,
    seed: int = 0,
    device: str | torch.device = "cpu",
    out: StrPath | None = None,
    progress: bool = True,
) -> Network:
    """Train a network, and return it. Ctrl-C stops early, and still saves and returns it.

    Args:
        setup, misere, teams, first: As for `Board`.
        minutes, steps: Stop at whichever comes first. With neither, train for two minutes.
        seed: With `steps` alone, a run repeats exactly on the same machine.
        device: Where PyTorch runs the network.
        out: A new or empty folder for ``model.safetensors`` and ``curve.csv``.
        progress: Show a progress bar and the result.
    """
    start = Board(setup, misere=misere, teams=teams, first=first)
    seed, device = _checks.seed(seed), as_device(device)
    envs = VectorEnv(BOARDS, start)
    obs, info = envs.reset(seed=seed)
    with seeded(seed):
        network = Network(obs.shape[1:]).to(device)
    random = torch.Generator(device).manual_seed(seed)
    optimiser = torch.optim.Adam(network.parameters(), LEARNING_RATE, eps=1e-5)

    with Monitor(network, start, minutes, steps, out, progress) as monitor:
        while monitor.done < 1:
            seen, rewards, discounts = [], [], []
            with torch.no_grad():
                for _ in range(HORIZON):
                    planes = torch.from_numpy(obs).to(device)
                    mask = torch.from_numpy(info["action_mask"]).to(device)
                    logits, value = network(planes)
                    log_policy = masked(logits, mask)
                    action = torch.multinomial(log_policy.exp(), 1, generator=random)
                    seen.append((planes, mask, action, log_policy.gather(1, action), value))
                    obs, reward, _, _, info = envs.step(action.squeeze(1).cpu())
                    rewards.append(reward)
                    discounts.append(info["discount"])
                _, last_value = network(torch.from_numpy(obs).to(device))

            columns = [torch.stack(column) for column in zip(*seen, strict=True)]
            gains = advantages(rewards, discounts, columns[-1].cpu(), last_value.cpu(), lam=LAMBDA)
            columns = [c.flatten(0, 1) for c in (*columns, torch.from_numpy(gains).to(device))]

            optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - monitor.done)
            order = torch.randperm(BOARDS * HORIZON, generator=random, device=device)
            for rows in order.view(-1, MINIBATCH):
                optimiser.zero_grad()
                torch.autograd.backward(_loss(network, *(column[rows] for column in columns)))
                torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
                optimiser.step()
            monitor.advance(BOARDS * HORIZON)
    return network


def _loss(
    network: Network,
    planes: Tensor,
    mask: Tensor,
    action: Tensor,
    old_log_chance: Tensor,
    old_value: Tensor,
    gain: Tensor,
) -> Tensor:
    logits, value = network(planes)
    log_policy = masked(logits, mask)
    ratio = (log_policy.gather(1, action) - old_log_chance).exp().squeeze(1)
    scaled = (gain - gain.mean()) / (gain.std() + 1e-8)
    policy_loss = -torch.min(ratio * scaled, ratio.clamp(1 - CLIP, 1 + CLIP) * scaled).mean()
    value_loss: Tensor = (value - (old_value + gain)).square().mean()
    entropy = -(log_policy.exp() * log_policy).sum(1).mean()
    return policy_loss + value_loss - ENTROPY_BONUS * entropy
