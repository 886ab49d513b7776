"""Whole rollouts under `jax.jit` and `lax.scan`, with the environment behind a callback.

Run it with `python examples/jax_scan.py`.
"""

from typing import Any

import amazons
import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental import io_callback

BOARDS, HORIZON = 256, 300
envs = amazons.VectorEnv(BOARDS, "6x6", opponent="random", side="random")


def step(actions: jax.Array) -> tuple[Any, Any, Any]:
    obs, reward, _, _, info = envs.step(np.asarray(actions))
    return obs, info["action_mask"], reward


def policy(obs: jax.Array) -> jax.Array:
    """Your network goes here. This one likes squares with many empty neighbours."""
    empty = obs[:, 3].astype(jnp.float32)
    room = jax.lax.reduce_window(empty, 0.0, jax.lax.add, (1, 3, 3), (1, 1, 1), "SAME")
    logits: jax.Array = room.reshape(BOARDS, -1)
    return logits


@jax.jit
def rollout(seen: tuple[jax.Array, jax.Array], key: jax.Array) -> tuple[Any, jax.Array]:
    def act(seen: tuple[jax.Array, jax.Array], key: jax.Array) -> tuple[Any, jax.Array]:
        obs, mask = seen
        actions = jax.random.categorical(key, jnp.where(mask, policy(obs), -jnp.inf))
        # The environment has a state, so the calls must keep their order.
        like = obs, mask, jnp.zeros(BOARDS, jnp.float32)
        obs, mask, reward = io_callback(step, like, actions, ordered=True)
        return (obs, mask), reward

    return jax.lax.scan(act, seen, jax.random.split(key, HORIZON))


if __name__ == "__main__":
    obs, info = envs.reset(seed=0)
    _, rewards = rollout((obs, info["action_mask"]), jax.random.key(0))
    print(f"The policy against random: {(rewards > 0).sum()}-{(rewards < 0).sum()}")
