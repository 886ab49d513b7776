"""PPO's measure of progress, which moves long before its Elo does."""

from typing import Any

import numpy as np
import torch
from gymnasium.vector import AutoresetMode

from .._envs import VectorEnv
from .._nn.network import Network, masked
from .._values.board import Board
from .._values.color import Color


@torch.no_grad()
def win_rate(network: Network, start: Board, games: int, seed: int) -> float:
    """The share of games that the likeliest actions win against `Random`, half as each colour."""
    device, wins = network.policy.weight.device, 0
    options: dict[str, Any] = {"territory": network._wants_territory(start), "opponent": "random"}
    for side in Color:
        envs = VectorEnv(
            games // 2, start, side=side, autoreset_mode=AutoresetMode.NEXT_STEP, **options
        )
        obs, info = envs.reset(seed=seed)
        playing = np.ones(envs.num_envs, bool)
        while playing.any():
            # Only each board's first game counts. Later ones would favour short games.
            actions = envs.sample_actions()
            logits, _ = network(torch.from_numpy(obs[playing]).to(device))
            mask = torch.from_numpy(info["action_mask"][playing]).to(device)
            actions[playing] = masked(logits, mask).argmax(1).cpu().numpy()
            obs, reward, terminated, _, info = envs.step(actions)
            wins += int((reward[playing] > 0).sum())
            playing &= ~terminated
    return wins / games
