"""Self-play with a JAX network: generate games, learn from them, and go round again.

It needs `pip install jax`. Run it with `python examples/jax_selfplay.py`.
"""

import argparse
import functools
import tempfile
from typing import Any

import amazons
import jax
import jax.numpy as jnp

SETUP, BATCH, CHANNELS, LEARNING_RATE = "6x6", 128, 16, 0.1
Weights = dict[str, jax.Array]


@jax.jit
def network(weights: Weights, obs: jax.Array) -> tuple[jax.Array, jax.Array]:
    """A logit for each square, and the value for the side to act."""
    x = jax.nn.relu(jax.lax.conv(obs.astype(jnp.float32), weights["trunk"], (1, 1), "SAME"))
    squares = x.reshape(len(x), CHANNELS, -1)
    return weights["logits"] @ squares, jnp.tanh(squares.mean(2) @ weights["value"])


def loss(weights: Weights, batch: Any) -> jax.Array:
    logits, value = network(weights, batch.obs)
    chances = jax.nn.log_softmax(jnp.where(batch.mask, logits, -1e9))
    return jnp.mean(jnp.square(value - batch.value) - (batch.policy * chances).sum(1))


@jax.jit
def update(weights: Weights, batch: Any) -> Weights:
    slopes = jax.grad(loss)(weights, batch)
    return {name: weights[name] - LEARNING_RATE * slopes[name] for name in weights}


def learn(rounds: int, games: int) -> Weights:
    planes = len(amazons.Board(SETUP).observation(territory=True))
    trunk = 0.1 * jax.random.normal(jax.random.key(0), (CHANNELS, planes, 3, 3))
    weights = {"trunk": trunk, "logits": jnp.zeros(CHANNELS), "value": jnp.zeros(CHANNELS)}
    for number in range(rounds):
        # The engine plays the first games, which gives the network a quick start.
        evaluate = functools.partial(network, weights) if number else "search:nodes=500"
        with tempfile.TemporaryDirectory() as out:
            amazons.selfplay.generate(
                evaluate,
                setup=SETUP,
                games=games,
                simulations=16,
                opening_turns=3,
                territory=True,
                batch_size=BATCH,
                pad=True,  # Every call has the same shape, so JAX compiles once.
                seed=number,
                out=out,
            )
            for batch in amazons.selfplay.load(out, batch_size=BATCH, territory=True, seed=number):
                if len(batch.obs) == BATCH:
                    weights = update(weights, batch)
    return weights


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=10)
    parser.add_argument("--games", type=int, default=512, help="in each round")
    evaluate = functools.partial(network, learn(**vars(parser.parse_args())))
    agent = amazons.agents.Neural(evaluate, territory=True)
    print(amazons.match(agent, "random", games=20, setup=SETUP, seed=0))
