"""The trainers' optimiser."""

import collections
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

from .._models.modules import unwrapped
from .._models.network import Network
from .._support.pickles import exported

_MOMENTUM = 0.9
# Five Newton-Schulz iterations of this odd polynomial bring all singular values near 1.
_POLYNOMIAL = 3.4445, -4.775, 2.0315
# The root mean square of AdamW's steps. Muon's are scaled to match, so that one rate serves both.
_STEP_SIZE = 0.2
_NARROWEST = 8


@exported("amazons.train")
class Muon(torch.optim.AdamW):
    """Muon (Jordan and others, 2024) for a module's hidden layers, and AdamW for its other tensors.

    A hidden layer is a linear or convolutional one that is neither the first nor the last, and has
    at least 8 inputs and outputs. Unlike PyTorch's own Muon, this takes convolutions.

    Args:
        module: Its trainable parameters are optimised. It may also be those parameters, in order,
            and then each with two or more axes counts as a layer.
        lr: One rate serves both methods.
        weight_decay: Decoupled, as in AdamW.
    """

    def __init__(
        self, module: nn.Module | Iterable[Tensor], lr: float = 0.008, weight_decay: float = 0.02
    ) -> None:
        if isinstance(module, nn.Module):
            given, layers = list[Tensor](module.parameters()), _hidden_weights(unwrapped(module))
        else:
            given = list(module)
            layers = [tensor for tensor in given if tensor.ndim > 1][1:-1]
        hidden = {id(weight) for weight in layers if min(weight.shape[:2]) >= _NARROWEST}
        tensors = [tensor for tensor in given if tensor.requires_grad]
        groups = [
            {"params": [t for t in tensors if (id(t) in hidden) == muon]} for muon in (False, True)
        ]
        # It is quicker on a CPU too, where PyTorch would not choose it.
        foreach = all(tensor.is_cpu for tensor in tensors) or None
        super().__init__(groups, lr, (0.9, 0.99), weight_decay=weight_decay, foreach=foreach)

    def step(self, closure: Any = None) -> Any:
        """Update all the parameters that have a gradient."""
        loss, group = closure() if closure else None, self.param_groups[1]
        # Matrices of one shape are orthogonalised together.
        alike = collections.defaultdict(list)
        for tensor in (tensor for tensor in group["params"] if tensor.grad is not None):
            alike[tensor.shape, tensor.device].append(tensor)
        for tensors in alike.values():
            self._muon_step(tensors, group["lr"], group["weight_decay"])
        for tensor in self.param_groups[0]["params"]:
            if "exp_avg" not in self.state.get(tensor, ["exp_avg"]):
                del self.state[tensor]
        hidden, group["params"] = group["params"], []
        try:
            super().step()
        finally:
            group["params"] = hidden
        return loss

    @torch.no_grad()
    def _muon_step(self, tensors: list[Any], rate: float, decay: float) -> None:
        gradients = torch.stack([tensor.grad.flatten(1) for tensor in tensors]).float()
        zero = torch.zeros_like(gradients[0])
        momenta = torch.stack([self.state[tensor].get("momentum", zero) for tensor in tensors])
        momenta = momenta.mul_(_MOMENTUM).add_(gradients)
        steps = _orthogonal(gradients.add_(momenta, alpha=_MOMENTUM))
        size = _STEP_SIZE * max(steps.shape[1:]) ** 0.5
        for tensor, momentum, step in zip(tensors, momenta, steps, strict=True):
            self.state[tensor] = {"momentum": momentum, "step": torch.zeros(())}
            tensor.mul_(1 - rate * decay).sub_(step.reshape_as(tensor), alpha=rate * size)


def _hidden_weights(module: nn.Module) -> list[Tensor]:
    trunk = module.blocks if isinstance(module, Network) else module
    layers = [part for part in trunk.modules() if isinstance(part, (nn.Linear, nn.Conv2d))]
    hidden = layers if trunk is not module else layers[1:-1]
    return [layer.weight for layer in hidden]


def _orthogonal(x: Tensor) -> Tensor:
    """Each of a stack of matrices, made nearly orthogonal."""
    if x.shape[1] > x.shape[2]:
        return _orthogonal(x.mT).mT
    a, b, c = _POLYNOMIAL
    x = x / (torch.linalg.matrix_norm(x, keepdim=True) + 1e-9)
    for _ in range(5):
        square = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(square, square, square, beta=b, alpha=c), x, beta=a)
    return x
