"""Gumbel search by mctx, under `jax.jit`. Its tree holds `States` as arrays.

Run it with `python examples/mctx_gumbel.py`, after `pip install mctx`.
"""

import argparse
import functools
from typing import Any

import amazons
import jax
import jax.numpy as jnp
import mctx
import numpy as np
from amazons import Board, Move, States

SETUP, BATCH = "6x6", 64


def network(obs: jax.Array, mask: jax.Array) -> tuple[jax.Array, jax.Array]:
    """Uniform logits, and the lead in territory as the value. Your own would go here."""
    lead = (obs[:, 7] - obs[:, 8]).sum((1, 2))
    return jnp.where(mask, 0.0, -1e9), jnp.tanh(lead / 8)


def arrays_of(states: States) -> tuple[np.ndarray, ...]:
    return states.to_array(), states.observations(True, np.float32), states.masks()


def step(words: Any, action: Any) -> tuple[np.ndarray, ...]:
    states, reward, discount = States.from_array(words, SETUP).step(np.asarray(action))
    return *arrays_of(states), reward, discount


def recurrent_fn(params: None, key: jax.Array, action: jax.Array, words: jax.Array) -> Any:
    """The discount is already -1 where the side to act changes, which is what mctx needs."""
    like = *arrays_of(States([SETUP] * BATCH)), *np.zeros((2, BATCH), np.float32)
    words, obs, mask, reward, discount = jax.pure_callback(step, like, words, action)
    logits, value = network(obs, mask)
    output = mctx.RecurrentFnOutput(
        reward=reward, discount=discount, prior_logits=logits, value=value
    )
    return output, words


@functools.partial(jax.jit, static_argnums=0)
def search(simulations: int, key: jax.Array, words: Any, obs: Any, mask: Any) -> Any:
    logits, value = network(obs, mask)
    root = mctx.RootFnOutput(prior_logits=logits, value=value, embedding=words)
    return mctx.gumbel_muzero_policy(
        None, key, root, recurrent_fn, simulations, invalid_actions=1 - mask
    ).action


class Gumbel:
    """An agent. `match` hands it the boards of many games at once."""

    def __init__(self, simulations: int) -> None:
        self.simulations, self.key = simulations, jax.random.key(0)

    def select_many(self, boards: list[Board]) -> np.ndarray:
        # Every batch has one size, so the search is compiled once.
        states, actions = States(boards)[np.arange(BATCH) % len(boards)], []
        for _ in "amazon", "destination", "arrow":
            self.key, key = jax.random.split(self.key)
            actions.append(np.asarray(search(self.simulations, key, *arrays_of(states))))
            states = states.step(actions[-1])[0]
        return np.stack(actions, 1)[: len(boards)]

    def select(self, board: Board, clock: object = None) -> Move:
        return board.decode(self.select_many([board])[0])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--simulations", type=int, default=128)
    agent = Gumbel(parser.parse_args().simulations)
    print(amazons.match(agent, "greedy:moves=16", games=BATCH, setup=SETUP, seed=0))
