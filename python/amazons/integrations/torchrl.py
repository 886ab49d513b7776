"""The native batch as a TorchRL environment."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray

from .._envs import VectorEnv
from .._support import checks
from .._support.extras import needs
from .._values.board import Board
from ..agents import Pool

with needs("torchrl"):
    import torch
    from tensordict import TensorDict, TensorDictBase
    from torchrl.data import Binary, Bounded, Categorical, Composite, Unbounded
    from torchrl.envs import EnvBase

__all__ = ["Env"]


class _Actions(Categorical):  # type: ignore[misc]
    """A spec whose copies draw from the latest mask too. A collector's random policy holds one."""

    latest: list[torch.Tensor] | None = None

    def _linked(self, copy: "_Actions") -> "_Actions":
        copy.latest = self.latest
        return copy

    def clone(self) -> "_Actions":
        return self._linked(super().clone())

    def to(self, dest: Any) -> "_Actions":
        return self._linked(super().to(dest))

    def rand(self, shape: torch.Size | None = None) -> Any:
        if self.latest:
            self.update_mask(self.latest[0])
        return super().rand(shape)


class Env(EnvBase):  # type: ignore[misc]
    """Many boards, stepped in one call, with ``batch_size == (num_envs,)``.

    It takes the arguments of `amazons.VectorEnv`, except ``autoreset_mode`` and ``copy``, and a
    ``device`` for its tensors. The entries are ``"observation"``, ``"action_mask"`` and the rest
    of ``info``. The action spec follows the mask, so random actions are legal.

    Attributes:
        native: The `amazons.VectorEnv` inside.
    """

    def __init__(
        self,
        num_envs: int,
        setup: Board | str = "standard",
        *,
        device: torch.device | str | None = None,
        **options: Any,
    ) -> None:
        for name in ("autoreset_mode", "copy"):
            if name in options:
                raise TypeError(f"Env takes no {name}=: TorchRL resets boards and keeps tensors")
        if options.get("packed_mask"):
            raise TypeError("Env takes no packed_mask=: TorchRL samples from a plain mask")
        if options.get("max_episode_steps") is not None:
            raise TypeError("Env takes no max_episode_steps=: use TorchRL's StepCounter")
        # TorchRL resets a finished board before this mode would. The mode gives that board a mask
        # of all ones, which a loss or a sampler can use where an empty one would break it.
        native = VectorEnv(num_envs, setup, autoreset_mode=AutoresetMode.NEXT_STEP, **options)
        count = native.num_envs
        super().__init__(device=device, batch_size=torch.Size([count]))
        self.native = native
        self._next_seed: int | None = None

        one = (count, 1)
        columns = {
            "player": Categorical(2, one),
            "phase": Categorical(3, one),
            "discount": Bounded(-1, 1, one, dtype=torch.float32),
            "winner": Bounded(-1, 1, one, dtype=torch.int64),
        }
        if native.board(0).teams:
            columns["seat"] = Categorical(4, one)
        if options.get("on_illegal") == "lose":
            columns["illegal"] = Categorical(2, one, dtype=torch.bool)
        if options.get("clock") is not None:
            columns["time_left"] = Unbounded((count, 2), dtype=torch.float32)
        if isinstance(options.get("opponent"), Pool):
            columns["opponent"] = Unbounded(one, dtype=torch.int64)
        self._dtypes = {key: _as_numpy(spec.dtype) for key, spec in columns.items()}

        planes, actions = native._single_spaces()
        dtype, size = getattr(torch, str(planes.dtype)), int(actions.n)
        self.observation_spec = Composite(
            observation=Bounded(0, planes.high.max(), (count, *planes.shape), dtype=dtype),
            action_mask=Binary(size, (count, size), dtype=torch.bool),
            **columns,
            shape=(count,),
        )
        self._latest_mask: list[torch.Tensor] = []
        action_spec = _Actions(size, (count,))
        action_spec.latest = self._latest_mask
        self.action_spec = action_spec
        self.reward_spec = Unbounded(one, dtype=torch.float32)
        self.done_spec = Categorical(2, one, dtype=torch.bool)

    def _set_seed(self, seed: int | None) -> None:
        self._next_seed = None if seed is None else checks.seed(seed)

    def _reset(
        self,
        tensordict: TensorDictBase | None,
        seed: int | None = None,
        options: dict[str, Any] | None = None,
        **kwargs: Any,
    ) -> TensorDictBase:
        chosen = None if tensordict is None else tensordict.get("_reset", None)
        if chosen is not None:
            options = {**(options or {}), "reset_mask": chosen.numpy(force=True).reshape(-1)}
        seed = self._next_seed if seed is None else seed
        obs, info = self.native.reset(seed=seed, options=options)
        self._next_seed = None
        return self._gather(obs, info, np.zeros(self.native.num_envs, bool))

    def _step(self, tensordict: TensorDictBase) -> TensorDictBase:
        actions = tensordict.get("action").numpy(force=True)
        stepping = tensordict.get("_step", None)
        if stepping is not None and not stepping.all():
            return self._step_some(tensordict, actions, stepping.reshape(-1))
        return self._step_all(actions)

    def _step_all(self, actions: NDArray[Any]) -> TensorDictBase:
        obs, reward, over, _, info = self.native.step(actions)
        return self._gather(obs, info, over, reward=reward[:, None])

    def _step_some(
        self, tensordict: TensorDictBase, actions: NDArray[Any], stepping: torch.Tensor
    ) -> TensorDictBase:
        """For ``rollout(break_when_all_done=True)``, in which finished boards wait for the rest."""
        waiting = ~stepping.numpy(force=True)
        if not tensordict.get("done").numpy(force=True)[waiting].all():
            raise ValueError("the boards step together: only a finished one can skip a step")
        # The batch cannot leave a board out, so each plays one step of a game that no one sees.
        self.native.reset(options={"reset_mask": waiting})
        result = self._step_all(np.where(waiting, self.native.sample_actions(), actions))
        return result.where(stepping, self._skip_tensordict(tensordict))

    def _gather(
        self, obs: NDArray[Any], info: dict[str, Any], over: NDArray[np.bool_], **more: NDArray[Any]
    ) -> TensorDictBase:
        arrays = {
            "observation": obs,
            "action_mask": info["action_mask"].view(bool),
            "done": over[:, None],
            "terminated": over[:, None].copy(),
            **more,
        }
        for key, dtype in self._dtypes.items():
            arrays[key] = info[key].astype(dtype).reshape(len(obs), -1)
        tensors = {key: torch.from_numpy(array) for key, array in arrays.items()}
        self._latest_mask[:] = [tensors["action_mask"]]
        self.full_action_spec["action"].update_mask(tensors["action_mask"])
        return TensorDict(tensors, self.batch_size, self.device)

    def close(self, **kwargs: Any) -> None:
        self.native.close()
        super().close(**kwargs)


def _as_numpy(dtype: torch.dtype) -> np.dtype[Any]:
    return torch.empty(0, dtype=dtype).numpy().dtype
