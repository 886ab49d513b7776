"""What each choice of the AlphaZero trainer is worth, by changing one at a time.

Each run gets the same processor time on one core, on 6x6, and then plays `Greedy`.
Usage: python benches/alphazero_ablation.py [CHANGE ...]
"""

import functools
import sys
import tempfile
import time
import types
from typing import Any
from unittest import mock

import amazons
import torch
from amazons import selfplay
from amazons.train import Network, _alphazero

SECONDS, GAMES = 75, 400
heads = Network._heads


def without_territory(network: Network, obs: torch.Tensor) -> Any:
    return heads(network, torch.cat([obs[:, :-4], torch.zeros_like(obs[:, -4:])], 1))


def without_pooling(network: Network, obs: torch.Tensor) -> Any:
    with mock.patch.object(network.overview, "forward", torch.zeros_like):
        return heads(network, obs)


CHANGES = {
    "none": (_alphazero, "REUSE", _alphazero.REUSE),
    "no-territory": (Network, "_heads", without_territory),
    "no-symmetries": (selfplay, "load", functools.partial(selfplay.load, augment=False)),
    "no-openings": (_alphazero, "OPENING_TURNS", 0),
    "no-ownership": (_alphazero, "OWNERSHIP_WEIGHT", 0),
    "no-pooling": (Network, "_heads", without_pooling),
    "result-only": (_alphazero, "SEARCH_SHARE", 0),
    "half-width": (_alphazero, "CHANNELS", _alphazero.CHANNELS // 2),
    "float32": (_alphazero, "BFLOAT16", False),
    "adamw-only": (_alphazero, "MUON", False),
}


def score(change: str) -> float:
    with (
        tempfile.TemporaryDirectory() as out,
        mock.patch.object(*CHANGES[change]),
        mock.patch.object(_alphazero, "time", types.SimpleNamespace(monotonic=time.process_time)),
        mock.patch.object(_alphazero, "_RATINGS", 0),
    ):
        network = amazons.train.alphazero(out=out, minutes=SECONDS / 60, progress=False)
        agent = amazons.agents.Neural(network, simulations=16)
        return amazons.match(
            agent, "greedy", games=GAMES, setup="6x6", seed=0, progress=False
        ).score


if __name__ == "__main__":
    torch.set_num_threads(1)
    for name in sys.argv[1:] or CHANGES:
        print(f"{name}: {score(name):.1%} of {GAMES} games", flush=True)
