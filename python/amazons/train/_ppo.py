"""Masked PPO by self-play. One network plays both sides."""

from collections.abc import Callable, Iterator

import torch
from torch import Tensor

from .._envs import VectorEnv
from .._nn.network import Network, as_device, masked, seeded
from .._support import checks
from .._support.files import StrPath
from .._values.board import Board
from .._values.color import Color
from ..agents import Neural
from ._advantages import advantages
from ._folder import Folder
from ._monitor import Monitor
from ._run import Run
from ._win_rate import win_rate

# Chosen by races to 95% against a random player. Steps cost so little that each is used once.
BOARDS = 128
HORIZON = 12
MINIBATCH = 256
CHANNELS = 16
LEARNING_RATE = 5e-3
LAMBDA = 0.85
CLIP = 0.2
# With much less, self-play settles on a few lines, and the network forgets the rest of the game.
ENTROPY_BONUS = 0.15

_COLUMNS = ["steps", "seconds", "win_rate", "elo"]
_POINTS, _GAMES_PER_POINT, _GAMES_AT_THE_END = 20, 200, 1000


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
        out: A new or empty folder for the settings, checkpoints and ``curve.csv``.
        progress: Show a progress bar and the result.
    """
    start = Board(setup, misere=misere, teams=teams, first=first)
    run = Run.asked(start, {}, minutes=minutes, steps=steps, seed=checks.seed(seed))
    device = as_device(device)
    folder = None if out is None else Folder(out, "ppo", _COLUMNS)
    with seeded(run.seed):
        network = Network(start.observation(territory=True).shape, channels=CHANNELS).to(device)
    with Monitor(run, folder, progress) as monitor:
        try:
            _measure(network, start, monitor)
            iterations = _iterations(network, start, run.seed, lambda: monitor.done)
            while monitor.done < 1:
                monitor.advance(next(iterations))
                if monitor.passed(_POINTS):
                    _measure(network, start, monitor)
        finally:
            if folder:
                network.save(folder.model)
    return network


def _measure(network: Network, start: Board, monitor: Monitor) -> None:
    games = _GAMES_PER_POINT if monitor.done < 1 else _GAMES_AT_THE_END
    rate = win_rate(network, start, games, seed=monitor.steps)
    monitor.status = f"wins {rate:.0%} against random"
    monitor.summary = f"It won {rate:.1%} of {games:,} games against a random player."
    monitor.record(network, Neural(network), win_rate=rate)


def _iterations(
    network: Network, start: Board, seed: int, done: Callable[[], float]
) -> Iterator[int]:
    """Play, learn, and yield the number of steps, for ever. The learning rate ends with `done`."""
    device = network.policy.weight.device
    # The territory planes make it learn about ten times as fast. Shaping ends no stronger, and
    # without it the values are expected results, which a search needs.
    envs = VectorEnv(BOARDS, start, territory=True, adjudicate=True)
    obs, info = envs.reset(seed=seed)
    random = torch.Generator(device).manual_seed(seed)
    optimiser = torch.optim.Adam(network.parameters(), eps=1e-5)
    while True:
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

        optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - done())
        order = torch.randperm(BOARDS * HORIZON, generator=random, device=device)
        for rows in order.view(-1, MINIBATCH):
            _update(network, optimiser, *(column[rows] for column in columns))
        yield BOARDS * HORIZON


def _update(
    network: Network,
    optimiser: torch.optim.Optimizer,
    planes: Tensor,
    mask: Tensor,
    action: Tensor,
    old_log_chance: Tensor,
    old_value: Tensor,
    gain: Tensor,
) -> None:
    logits, value = network(planes)
    log_policy = masked(logits, mask)
    ratio = (log_policy.gather(1, action) - old_log_chance).exp().squeeze(1)
    scaled = (gain - gain.mean()) / (gain.std() + 1e-8)
    policy_loss = -torch.min(ratio * scaled, ratio.clamp(1 - CLIP, 1 + CLIP) * scaled).mean()
    value_loss = (value - (old_value + gain)).square().mean()
    entropy = -(log_policy.exp() * log_policy).sum(1).mean()
    optimiser.zero_grad()
    torch.autograd.backward(policy_loss + value_loss - ENTROPY_BONUS * entropy)
    torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
    optimiser.step()
