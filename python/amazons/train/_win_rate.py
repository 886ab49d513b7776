"""PPO's measure of progress, which moves long before its Elo does."""

import numpy as np
from gymnasium.vector import AutoresetMode

from .._envs import VectorEnv
from .._networks.driving import Evaluate, answer_of
from .._support.checks import Territory
from .._values.board import Board
from .._values.color import Color


def win_rate(
    evaluate: Evaluate, start: Board, territory: Territory, games: int, seed: int
) -> float:
    """The share of games that the likeliest actions win against `Random`, half as each colour."""
    wins, mode = 0, AutoresetMode.NEXT_STEP
    for side in Color:
        envs = VectorEnv(
            games // 2,
            start,
            territory=territory,
            opponent="random",
            side=side,
            autoreset_mode=mode,
        )
        obs, info = envs.reset(seed=seed)
        playing = np.ones(envs.num_envs, bool)
        while playing.any():
            # Only each board's first game counts. Later ones would favour short games.
            actions = envs.sample_actions()
            logits = answer_of(evaluate, obs[playing])[0].clip(-1e30)
            actions[playing] = np.where(info["action_mask"][playing], logits, -np.inf).argmax(1)
            obs, reward, terminated, _, info = envs.step(actions)
            wins += int((reward[playing] > 0).sum())
            playing &= ~terminated
    return wins / games
