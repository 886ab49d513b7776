"""AlphaZero with one more loss: a head that predicts the final margin in territory.

Run it with `python examples/extra_loss.py`.
"""

import argparse
from typing import Any

import amazons
from amazons import arrays, train
from torch import Tensor, nn

SETUP = "6x6"


class WithMargin(nn.Module):
    def __init__(self, planes: int = 7, channels: int = 32) -> None:
        super().__init__()
        self.embed, self.heads = nn.Linear(planes, channels), nn.Linear(channels, 3)
        self.layers = nn.ModuleList(train.GraphLayer(channels) for _ in range(3))

    def forward(self, obs: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The logits and the value come first. Only the loss looks at what follows."""
        x, sight = self.embed(obs.flatten(2).mT), arrays.sight(obs)
        for layer in self.layers:
            x = layer(x, sight)
        logits, value, margin = self.heads(x).unbind(2)
        return logits, value.mean(1).tanh(), margin.mean(1)


def loss(model: nn.Module, batch: Any) -> dict[str, Tensor]:
    """The trainer minimises the sum, and logs each term."""
    outputs = model(batch.obs)
    margin = batch.ownership.sum((1, 2)) / 10
    usual = train.alphazero_loss(lambda obs: outputs, batch)
    return usual | {"margin_loss": (outputs[2] - margin).square().mean()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=100_000)
    steps = parser.parse_args().steps
    train.alphazero(SETUP, network=WithMargin, loss=loss, steps=steps, out="runs/margin")
    print(amazons.compare({"margin": "runs/margin"}, y="margin_loss"))
    print(amazons.match("runs/margin:simulations=16", "random", games=40, setup=SETUP, seed=0))
