"""The native batch as a Stable-Baselines3 vector environment, and a network for its planes."""

import logging
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from .._envs import VectorEnv
from .._envs.resets import as_options
from .._support import checks
from .._support.extras import needs
from .._values.board import Board

with needs("sb3"):
    import torch
    from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
    from stable_baselines3.common.vec_env import base_vec_env
    from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn
    from torch import nn

__all__ = ["BoardCNN", "VecEnv"]


class VecEnv(base_vec_env.VecEnv):
    """Many boards, stepped in one call, with the masks that ``MaskablePPO`` asks for.

    It takes the arguments of `amazons.VectorEnv`, except ``autoreset_mode`` and ``copy``. Give it
    an ``opponent``: the library's algorithms assume that one player takes every step.

    Attributes:
        native: The `amazons.VectorEnv` inside.
    """

    def __init__(self, num_envs: int, setup: Board | str = "standard", **options: Any) -> None:
        # The library stores an observation only after the next step, so it must be a copy.
        for name in ("autoreset_mode", "copy"):
            if name in options:
                raise TypeError(f"VecEnv takes no {name}=: Stable-Baselines3 needs the default")
        self.native = native = VectorEnv(num_envs, setup, **options)
        self.render_mode = native.render_mode
        super().__init__(
            native.num_envs, native.single_observation_space, native.single_action_space
        )
        if options.get("opponent") is None:
            logging.getLogger("amazons").warning(
                "This VecEnv has no opponent, so Stable-Baselines3 would learn from both sides' "
                'rewards as if they were one player\'s. To train, give it opponent="random".'
            )

    def reset(self) -> NDArray[Any]:
        """Start new games, using up what `seed` and `set_options` were given."""
        seed, options = self._seeds[0], self._options
        self._reset_seeds()
        self._reset_options()
        if len(options) != self.num_envs:
            raise ValueError(f"set_options needs {self.num_envs} dicts, not {len(options)}")
        if options == options[:1] * self.num_envs:
            obs, _ = self.native.reset(seed=seed, options=options[0])
        else:
            setups = [as_options(own, ["setup"]).get("setup") for own in options]
            like = self.native._options.setup
            starts = [
                Board(s, misere=like.misere, teams=like.teams) for s in setups if s is not None
            ]
            chosen = np.array([setup is not None for setup in setups])
            self.native.reset(seed=seed)
            obs, _ = self.native.reset(options={"setup": starts, "reset_mask": chosen})
        self.reset_infos = self.native._batch.by_board()
        return obs

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        obs, rewards, over, truncated, info = self.native.step(self._actions)
        infos = self.native._batch.by_board()
        if "final_obs" not in info:
            return obs, rewards, over, infos
        for board in info["_final_obs"].nonzero()[0].tolist():
            infos[board]["terminal_observation"] = info["final_obs"][board]
            infos[board]["TimeLimit.truncated"] = not over[board]
        return obs, rewards, over | truncated, infos

    def action_masks(self) -> NDArray[np.bool_]:
        """The legal actions, ``(num_envs, actions)``."""
        return self.native.action_masks()

    def get_images(self) -> list[NDArray[np.uint8] | None]:
        """Each board's frame, with ``render_mode="rgb_array"``."""
        drawn = self.render_mode == "rgb_array"
        return list(self.native.render()) if drawn else [None] * self.num_envs

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        """Each board's ``action_masks`` or ``render``."""
        if method_name not in ("action_masks", "render"):
            raise AttributeError(f"one board has no method {method_name!r}: see VecEnv.native")
        results = getattr(self.native, method_name)(*args, **kwargs)
        if results is not None and indices is None:
            return list(results)
        return [None if results is None else results[i] for i in self._get_indices(indices)]

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        """An attribute of this object, once for each board: they have none of their own."""
        value = getattr(self, attr_name)
        return [value for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        if set(self._get_indices(indices)) != set(range(self.num_envs)):
            raise ValueError(f"the boards share their attributes: set {attr_name!r} on all")
        setattr(self, attr_name, value)

    def env_is_wrapped(
        self,
        wrapper_class: "type[gymnasium.Wrapper[Any, Any, Any, Any]]",
        indices: VecEnvIndices = None,
    ) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def close(self) -> None:
        self.native.close()


class BoardCNN(BaseFeaturesExtractor):
    """A features extractor for a board of any size: 3x3 convolutions that keep every square.

    The library's own ``NatureCNN`` needs a picture of at least 36x36, with values up to 255.

    Args:
        observation_space: ``(planes, height, width)``.
        channels: The features of each square. There are ``channels * height * width`` in all.
        layers: The number of convolutions.
    """

    def __init__(
        self, observation_space: gymnasium.spaces.Box, channels: int = 16, layers: int = 2
    ) -> None:
        if len(observation_space.shape or ()) != 3:
            raise ValueError(f"BoardCNN needs (planes, height, width), not {observation_space}")
        planes, height, width = observation_space.shape
        channels = checks.integer("channels", channels, most=4096)
        layers = checks.integer("layers", layers, most=256)
        super().__init__(observation_space, channels * height * width)
        self.layers = nn.Sequential()
        for inputs in [planes] + [channels] * (layers - 1):
            self.layers.extend([nn.Conv2d(inputs, channels, 3, padding=1), nn.ReLU()])

    def forward(self, observations: torch.Tensor) -> torch.Tensor:
        """From ``(batch, planes, height, width)`` to ``(batch, features_dim)``."""
        # With channels last, small convolutions run much faster on a CPU.
        x: torch.Tensor = self.layers(observations.contiguous(memory_format=torch.channels_last))
        return x.permute(0, 2, 3, 1).flatten(1)
