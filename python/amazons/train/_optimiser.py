"""The AlphaZero trainer's optimiser: Muon for the residual blocks, and AdamW for the rest."""

import torch
from torch import Tensor

from .._nn.network import Network

_MOMENTUM = 0.9
_WEIGHT_DECAY = 0.02
# Muon's constants (Jordan and others, 2024): five rounds of this odd polynomial bring all the
# singular values of a matrix near 1.
_POLYNOMIAL = 3.4445, -4.775, 2.0315
# The size of AdamW's steps, which Muon's are scaled to match so that one rate serves both.
_STEP_SIZE = 0.2


class Optimiser:
    """It learned faster than AdamW alone. PyTorch's own Muon takes no convolutions."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._kernels = [p for p in network.blocks.parameters() if p.ndim == 4]
        rest = [p for p in network.parameters() if all(p is not k for k in self._kernels)]
        self._adam = torch.optim.AdamW(rest, betas=(0.9, 0.99), weight_decay=_WEIGHT_DECAY)
        self._momentum = torch.zeros(())

    def descend(self, loss: Tensor, rate: float) -> None:
        self._network.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(self._network.parameters(), 1.0)
        self._adam.param_groups[0]["lr"] = rate
        self._adam.step()
        self._muon_step(rate)

    @torch.no_grad()
    def _muon_step(self, rate: float) -> None:
        slopes = torch.stack([k.grad.flatten(1) for k in self._kernels if k.grad is not None])
        self._momentum = slopes + _MOMENTUM * self._momentum
        steps = _orthogonal(slopes + _MOMENTUM * self._momentum) * slopes.shape[2] ** 0.5
        for kernel, step in zip(self._kernels, steps, strict=True):
            kernel.sub_(_STEP_SIZE * step.view_as(kernel) + _WEIGHT_DECAY * kernel, alpha=rate)


def _orthogonal(x: Tensor) -> Tensor:
    """Each of a stack of wide matrices, made nearly orthogonal."""
    a, b, c = _POLYNOMIAL
    x = x / (torch.linalg.matrix_norm(x, keepdim=True) + 1e-9)
    for _ in range(5):
        square = x @ x.mT
        x = a * x + (b * square + c * square @ square) @ x
    return x
