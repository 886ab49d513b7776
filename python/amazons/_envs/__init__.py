"""The Gymnasium environments. Importing them registers ``Amazons-v0``."""

from typing import Any

import gymnasium
from gymnasium.vector import AutoresetMode

from .single import Env
from .vector import VectorEnv

__all__ = ["Env", "VectorEnv"]


def _make_vec(num_envs: int, **options: Any) -> VectorEnv:
    # Gymnasium's vector wrappers refuse any other mode.
    return VectorEnv(num_envs, **{"autoreset_mode": AutoresetMode.NEXT_STEP, **options})


gymnasium.register(
    "Amazons-v0",
    entry_point="amazons:Env",
    vector_entry_point=f"{__name__}:_make_vec",
    # Gymnasium's checker and wrappers step without looking at the mask.
    kwargs={"on_illegal": "lose"},
)
