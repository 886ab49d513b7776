"""Message passing along a queen's lines."""

import torch
from torch import Tensor, nn

from .._support import checks
from .._support.pickles import exported

# A square sees about seven others in the middle game, and has up to eight neighbours.
_FAR_SCALE, _NEAR_SCALE = 0.15, 0.3
# The distances up to which `floods` tells how far each side is from a square.
FLOOD_STEPS = 5
FLOOD_FEATURES = 1 + 4 * FLOOD_STEPS


@exported("amazons.train")
class GraphLayer(nn.Module):
    """A residual layer that passes messages along queen moves and between neighbours.

    Each square sends one message to the squares that it sees, and another to its neighbours, and
    sums those that it receives. A small MLP mixes those sums with its own channels and with the
    board's mean. So one layer is one move of the game, on a board of any size, and it commutes with
    the board's rotations and reflections.

    Args:
        channels: Of its input and its output. At least 2.
    """

    def __init__(self, channels: int) -> None:
        super().__init__()
        channels = checks.integer("channels", channels, 2, 4096)
        self.send = nn.Linear(channels, channels)
        self.mix = nn.Linear(2 * channels, 2 * channels)
        self.board = nn.Linear(channels, 2 * channels)
        self.out = nn.Linear(2 * channels, channels)

    def forward(self, x: Tensor, sight: Tensor) -> Tensor:
        """From ``(batch, squares, channels)`` and ``arrays.sight(obs)`` to the same shape."""
        if x.ndim != 3 or x.shape[2] != self.board.in_features or sight.shape[1] != x.shape[1]:
            raise ValueError(
                f"GraphLayer takes (batch, squares, {self.board.in_features}) and (batch, squares, "
                f"squares), not {(*x.shape,)} and {(*sight.shape,)}"
            )
        far, near = self.send(x).relu_().tensor_split(2, 2)
        seen = sight.to(x.dtype) @ (_FAR_SCALE * far)
        touched = (_NEAR_SCALE * (sight[:1] > 1)).to(x.dtype) @ near
        hidden = self.mix(torch.cat([x, seen, touched], 2))
        hidden += self.board(x.mean(1, keepdim=True))
        mixed: Tensor = x + self.out(hidden.relu_())
        return mixed


def floods(planes: Tensor, sight: Tensor) -> Tensor:
    """Messages that need no weights: each square's mobility, and whether each side can reach it in
    each number of queen moves, and of king moves. `planes` is ``(batch, planes, squares)``."""
    empty, touching = planes[:, 3:4], (sight[0] > 1).to(sight.dtype)
    by_queen = by_king = planes[:, :2]
    found = [0.1 * (empty @ sight)]
    for _ in range(FLOOD_STEPS):
        by_queen = torch.maximum(by_queen, torch.minimum(by_queen @ sight, empty))
        by_king = torch.maximum(by_king, torch.minimum(by_king @ touching, empty))
        found += [by_queen, by_king]
    return torch.cat(found, 1)
