"""AlphaZero with a network of your own: a small transformer over the squares.

Run it with `python examples/own_alphazero.py`.
"""

import argparse
from typing import Any

import amazons
import torch
from torch import Tensor, nn

SETUP = "6x6"


class Transformer(nn.Module):
    def __init__(self, planes: int, squares: int, width: int = 32) -> None:
        super().__init__()
        self.embed = nn.Conv2d(planes, width, 3, padding=1)
        self.places = nn.Parameter(0.1 * torch.randn(squares, width))
        self.layer = nn.TransformerEncoderLayer(width, 2, 2 * width, dropout=0, batch_first=True)
        self.logits, self.value = nn.Linear(width, 1), nn.Linear(width, 1)

    def forward(self, obs: Tensor) -> tuple[Tensor, Tensor]:
        """A logit for each square, and the value for the side to act."""
        x = self.layer(self.embed(obs).relu().flatten(2).mT + self.places)
        return self.logits(x).squeeze(2), self.value(x.mean(1)).tanh()


def report(row: dict[str, Any], model: nn.Module) -> None:
    print(f"generation {row['generation']}: policy loss {row['policy_loss'] or 'unknown'}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=500_000)
    parser.add_argument("--out", default="runs/transformer")
    parser.add_argument("--resume", action="store_true")
    args = parser.parse_args()

    torch.manual_seed(0)
    planes, height, width = amazons.Board(SETUP).observation(territory=True).shape
    network = amazons.train.alphazero(
        SETUP,
        network=Transformer(planes, height * width),
        learning_rate=3e-3,
        imitation=0.5,
        games=64,
        callback=report,
        progress=False,
        **vars(args),
    )
    agent = amazons.agents.Neural(network, simulations=16)
    print(amazons.match(agent, "random", games=40, setup=SETUP, seed=0))
