"""The optimiser of PPO and AlphaZero, and the file of any optimiser's state."""

from pathlib import Path

import safetensors.torch
import torch
from torch import Tensor, nn

from .._networks.checkpoints import as_file
from .._networks.modules import unwrapped
from .._networks.network import Network
from .._support.files import replacing

_MOMENTUM = 0.9
_WEIGHT_DECAY = 0.02
# Muon's constants (Jordan and others, 2024): five rounds of this odd polynomial bring all the
# singular values of a matrix near 1.
_POLYNOMIAL = 3.4445, -4.775, 2.0315
# The size of AdamW's steps, which Muon's are scaled to match so that one rate serves both.
_STEP_SIZE = 0.2


def foreach(module: nn.Module) -> bool | None:
    """It is quicker on a CPU too, where PyTorch would not choose it. Elsewhere PyTorch decides."""
    return all(tensor.is_cpu for tensor in module.parameters()) or None


class Optimiser(torch.optim.AdamW):
    """Muon for the residual blocks of a `Network`, and AdamW for the rest, or for another module.

    It learned faster than AdamW alone. PyTorch's own Muon takes no convolutions.
    """

    def __init__(self, module: nn.Module) -> None:
        self._tensors = [tensor for tensor in module.parameters() if tensor.requires_grad]
        blocks = inner.blocks.parameters() if type(inner := unwrapped(module)) is Network else []
        kernels = [tensor for tensor in blocks if tensor.ndim == 4 and tensor.requires_grad]
        rest = [tensor for tensor in self._tensors if all(tensor is not k for k in kernels)]
        groups = [{"params": rest}, {"params": kernels}]
        super().__init__(
            groups, betas=(0.9, 0.99), weight_decay=_WEIGHT_DECAY, foreach=foreach(module)
        )

    def descend(self, loss: Tensor, rate: float) -> None:
        self.zero_grad()
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(self._tensors, 1.0, foreach=self.defaults["foreach"])
        if kernels := self.param_groups[1]["params"]:
            self._muon_step(kernels, rate)
        self.param_groups[0]["lr"] = rate
        self.step()

    @torch.no_grad()
    def _muon_step(self, kernels: list[Tensor], rate: float) -> None:
        slopes = torch.stack([k.grad.flatten(1) for k in kernels if k.grad is not None])
        state = self.state[kernels[0]]
        state["momentum"] = slopes + _MOMENTUM * state.get("momentum", 0)
        steps = _orthogonal(slopes + _MOMENTUM * state["momentum"]) * slopes.shape[2] ** 0.5
        for kernel, step in zip(kernels, steps, strict=True):
            kernel.sub_(_STEP_SIZE * step.view_as(kernel) + _WEIGHT_DECAY * kernel, alpha=rate)
            # AdamW passes over a tensor without a gradient.
            kernel.grad = None


def _orthogonal(x: Tensor) -> Tensor:
    """Each of a stack of wide matrices, made nearly orthogonal."""
    a, b, c = _POLYNOMIAL
    x = x / (torch.linalg.matrix_norm(x, keepdim=True) + 1e-9)
    for _ in range(5):
        square = x @ x.mT
        x = a * x + (b * square + c * square @ square) @ x
    return x


def _tensors(optimiser: torch.optim.Optimizer) -> list[Tensor]:
    return [tensor for group in optimiser.param_groups for tensor in group["params"]]


def save_state(optimiser: torch.optim.Optimizer, path: Path) -> None:
    states = enumerate(optimiser.state.get(tensor, {}) for tensor in _tensors(optimiser))
    flat = {f"{index}.{name}": value for index, state in states for name, value in state.items()}
    # Before the first step there is none, and older safetensors cannot read an empty file.
    if flat:
        with replacing(path) as file:
            file.write(as_file(flat, {"kind": "optimiser"}))


def load_state(optimiser: torch.optim.Optimizer, path: Path) -> None:
    try:
        flat, tensors = safetensors.torch.load(path.read_bytes()), _tensors(optimiser)
        for key, value in flat.items():
            index, name = key.split(".")
            tensor = tensors[int(index)]
            optimiser.state[tensor][name] = value if name == "step" else value.to(tensor.device)
    except (safetensors.SafetensorError, ValueError, IndexError) as error:
        raise ValueError(
            f"{path} is damaged: delete it to go on with a new optimiser ({error})"
        ) from None
