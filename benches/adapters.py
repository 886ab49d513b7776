"""Measure what each adapter adds to its library's own cost, and MaskablePPO beside OpenSpiel.

Run it with ``python benches/adapters.py``. It needs the three extras and ``open_spiel``.
"""

import argparse
import platform
import random
import statistics
import time
from importlib.metadata import version
from typing import Any

import amazons
import gymnasium
import numpy as np
import pyspiel
import torch
from amazons import _core
from amazons.cli._benchmark.timing import Workload, rates, timed
from amazons.integrations import pettingzoo, sb3, torchrl
from pettingzoo import AECEnv
from pettingzoo.utils.wrappers import OrderEnforcingWrapper
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv
from tensordict import TensorDict, TensorDictBase
from torchrl.envs import EnvBase

BOARDS = 64
# Many short comparisons withstand a busy machine better than one long one.
REPEATS = 5
# The mean length of a random game, measured: all its steps, and one side's.
SELF_PLAY_STEPS = 209
LEARNER_STEPS = 105


class IdleAEC(AECEnv):  # type: ignore[misc]
    """Two agents take turns, and see the same arrays for ever."""

    def __init__(self, like: AECEnv) -> None:
        super().__init__()
        like.reset()
        self.like, self.obs = like.unwrapped, like.last()[0]
        self.possible_agents = like.possible_agents

    def action_space(self, agent: str) -> Any:
        return self.like.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Any = None) -> None:
        self.agents, self.steps = list(self.possible_agents), 0
        self.agent_selection = self.agents[0]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, Any] = {agent: {} for agent in self.agents}

    def step(self, action: Any) -> None:
        if self.terminations[self.agent_selection]:
            self._was_dead_step(action)
            return
        self.steps += 1
        self.agent_selection = self.agents[self.steps % 2]
        if self.steps == SELF_PLAY_STEPS:
            self.terminations = dict.fromkeys(self.agents, True)

    def observe(self, agent: str) -> Any:
        return self.obs


class IdleVecEnv(VecEnv):
    """A batch that returns the same arrays for ever, with no loop over environments."""

    render_mode = None

    def __init__(self, like: sb3.VecEnv) -> None:
        super().__init__(like.num_envs, like.observation_space, like.action_space)
        self.obs, self.masks = like.reset(), list(like.action_masks())
        self.rewards, self.dones = np.zeros(BOARDS, np.float32), np.zeros(BOARDS, bool)

    def reset(self) -> Any:
        return self.obs

    def step_wait(self) -> Any:
        return self.obs, self.rewards, self.dones, [{} for _ in range(BOARDS)]

    def env_method(self, *args: Any, **kwargs: Any) -> list[Any]:
        return self.masks

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [None] * BOARDS

    def _nothing(self, *args: Any, **kwargs: Any) -> Any:
        pass

    step_async = set_attr = env_is_wrapped = close = _nothing


class IdleEnv(gymnasium.Env[Any, Any]):
    """One board that returns the same arrays for ever, for the library's own `DummyVecEnv`."""

    def __init__(self) -> None:
        like = amazons.Env()
        self.observation_space, self.action_space = like.observation_space, like.action_space
        self.obs, self.mask = like.reset()[0], like.action_masks()

    def reset(self, *, seed: int | None = None, options: Any = None) -> Any:
        return self.obs, {}

    def step(self, action: Any) -> Any:
        return self.obs, 0.0, False, False, {}

    def action_masks(self) -> Any:
        return self.mask


class IdleTorchRL(EnvBase):  # type: ignore[misc]
    """A batch with the adapter's specs, which returns the same tensors and ends games as often."""

    def __init__(self, like: torchrl.Env) -> None:
        super().__init__(batch_size=like.batch_size)
        start = like.reset()
        for kind in ("observation", "action", "reward", "done"):
            setattr(self, f"full_{kind}_spec", getattr(like, f"full_{kind}_spec").clone())
        self.start, self.steps = dict(start), 0
        reward = torch.zeros(BOARDS, 1)
        self.script = []
        ends = torch.arange(BOARDS)[:, None] * LEARNER_STEPS // BOARDS
        for step in range(LEARNER_STEPS):
            done = ends == step
            self.script.append({**self.start, "reward": reward, "done": done, "terminated": done})

    def _reset(self, tensordict: TensorDictBase | None, **kwargs: Any) -> TensorDictBase:
        return TensorDict({k: v.clone() for k, v in self.start.items()}, self.batch_size)

    def _step(self, tensordict: TensorDictBase) -> TensorDictBase:
        self.steps += 1
        return TensorDict(self.script[self.steps % LEARNER_STEPS], self.batch_size)

    def _set_seed(self, seed: int | None) -> None:
        pass


class OpenSpielEnv(gymnasium.Env[Any, Any]):
    """The usual glue: one OpenSpiel game as a Gymnasium environment, against a random player."""

    def __init__(self) -> None:
        self.game = pyspiel.load_game("amazons", {"board_size": 10})
        self.shape = self.game.observation_tensor_shape()
        self.observation_space = gymnasium.spaces.Box(0, 1, self.shape, np.float32)
        self.action_space = gymnasium.spaces.Discrete(self.game.num_distinct_actions())

    def observe(self) -> Any:
        return np.asarray(self.state.observation_tensor(0), np.float32).reshape(self.shape)

    def reset(self, *, seed: int | None = None, options: Any = None) -> Any:
        self.state = self.game.new_initial_state()
        return self.observe(), {}

    def step(self, action: Any) -> Any:
        self.state.apply_action(int(action))
        while self.state.current_player() == 1:
            self.state.apply_action(random.choice(self.state.legal_actions()))
        return self.observe(), self.state.returns()[0], self.state.is_terminal(), False, {}

    def action_masks(self) -> Any:
        return np.asarray(self.state.legal_actions_mask(), bool)


def agent_loop(env: AECEnv, *, sample: bool) -> Workload:
    """PettingZoo's usual loop, with random legal actions or else the first."""

    def workload() -> tuple[int, float]:
        steps, began = 0, time.perf_counter()
        env.reset()
        for agent in env.agent_iter():
            obs, _, over, _, _ = env.last()
            mask = obs["action_mask"]
            if over:
                env.step(None)
            else:
                env.step(env.action_space(agent).sample(mask) if sample else mask.argmax())
            steps += 1
        return steps, time.perf_counter() - began

    return workload


def stepping(envs: VecEnv) -> Workload:
    """No learner: only the masks and the step, with the first legal action."""
    envs.reset()

    def play() -> None:
        for _ in range(LEARNER_STEPS):
            envs.step(get_action_masks(envs).argmax(1))

    return lambda: timed(BOARDS * LEARNER_STEPS, play)


def maskable_ppo(envs: VecEnv, *, epochs: int | None) -> Workload:
    """A rollout and its training, or with no epochs the rollout alone."""
    model = MaskablePPO(
        "MlpPolicy", envs, n_steps=32, batch_size=512, n_epochs=epochs or 1, seed=0, device="cpu"
    )
    if epochs is None:
        model.train = lambda: None  # type: ignore[method-assign]
    model.set_logger(Logger(None, []))
    model.learn(1)
    return lambda: timed(BOARDS * 32, lambda: model.learn(1, reset_num_timesteps=False))


def rollout(env: EnvBase) -> Workload:
    """Random legal actions. Each rollout starts new games, so it is a few games long."""
    steps = 3 * LEARNER_STEPS
    return lambda: timed(BOARDS * steps, lambda: env.rollout(steps, break_when_any_done=False))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=1.0, help="the least for each figure")
    seconds = parser.parse_args().seconds
    if _core.PROFILE != "release":
        parser.error("this is a debug build, whose speed means nothing")
    torch.set_num_threads(1)
    libraries = ("pettingzoo", "sb3-contrib", "torchrl", "torch", "open_spiel")
    print(f"amazons {amazons.__version__}, Python {platform.python_version()}", end=", ")
    print(", ".join(f"{name} {version(name)}" for name in libraries))
    print(f"Standard board, one thread, {BOARDS} boards in a batch. Steps per second.\n")

    def vec_env() -> sb3.VecEnv:
        return sb3.VecEnv(BOARDS, opponent="random", threads=1)

    def torchrl_env() -> torchrl.Env:
        return torchrl.Env(BOARDS, opponent="random", threads=1)

    print(f"{'':34}{'adapter':>12}{'do-nothing':>12}{'added':>8}{'OpenSpiel':>12}{'ratio':>8}")

    def row(name: str, ours: Workload, idle: Workload, peer: Workload | None = None) -> None:
        workloads = {"ours": ours, "idle": idle} | ({"peer": peer} if peer else {})
        runs = [rates(workloads, seconds / REPEATS) for _ in range(REPEATS)]
        speed = {key: statistics.median(run[key] for run in runs) for key in workloads}
        added = statistics.median(run["idle"] / run["ours"] for run in runs) - 1
        line = f"{name:34}{speed['ours']:12,.0f}{speed['idle']:12,.0f}{added:8.0%}"
        if peer:
            ratio = statistics.median(run["ours"] / run["peer"] for run in runs)
            line += f"{speed['peer']:12,.0f}{ratio:8.2f}"
        print(line, flush=True)

    pair = pettingzoo.env(), OrderEnforcingWrapper(IdleAEC(pettingzoo.env()))
    row("PettingZoo, random actions", *(agent_loop(env, sample=True) for env in pair))
    row("PettingZoo, with no sampling", *(agent_loop(env, sample=False) for env in pair))
    row("TorchRL, rollout", rollout(torchrl_env()), rollout(IdleTorchRL(torchrl_env())))

    def three() -> list[VecEnv]:
        return [vec_env(), IdleVecEnv(vec_env()), DummyVecEnv([OpenSpielEnv] * BOARDS)]

    row("MaskablePPO, learning, 4 epochs", *(maskable_ppo(e, epochs=4) for e in three()))
    row("MaskablePPO, rollouts alone", *(maskable_ppo(e, epochs=None) for e in three()))
    row("VecEnv, with no learner", *map(stepping, three()))
    row("  against DummyVecEnv", stepping(vec_env()), stepping(DummyVecEnv([IdleEnv] * BOARDS)))


if __name__ == "__main__":
    main()
