"""The lookahead planes of observations that lack them, as an operator that PyTorch can trace."""

import torch
from torch import Tensor

from .. import _core

# The planes of an observation that has them, without teams and with.
PLANES = 23, 26


@torch.library.custom_op("amazons::with_lookahead", mutates_args=())
def with_lookahead(obs: Tensor, planes: int, misere: bool) -> Tensor:
    marks = (obs != 0).to("cpu", torch.uint8).contiguous().numpy()
    return torch.from_numpy(_core.with_lookahead(marks, planes == PLANES[1], misere)).to(obs.device)


@with_lookahead.register_fake
def _shape_alone(obs: Tensor, planes: int, misere: bool) -> Tensor:
    return obs.new_empty((obs.shape[0], planes, *obs.shape[2:]), dtype=torch.uint8)
