"""The network that the trainers use, and its checkpoint."""

from __future__ import annotations

import json
from typing import Any

import safetensors
import safetensors.torch
import torch
from torch import Tensor, nn
from torch.nn import functional

from .. import _checks
from .._core import ENCODING_VERSION
from .._files import StrPath, replacing
from .._stored import exported

CHECKPOINT_VERSION = 1


@exported("amazons.train")
class Network(nn.Module):
    """A small residual network with a logit for each square, and a value.

    Args:
        shape: Of one observation: planes, height and width.
        channels: The width of the trunk.
        blocks: Residual blocks, of two 3x3 convolutions each.
    """

    def __init__(self, shape: tuple[int, ...], *, channels: int = 32, blocks: int = 1) -> None:
        super().__init__()
        if len(shape) != 3:
            raise ValueError(f"shape must be (planes, height, width), not {shape}")
        self.shape = tuple(_checks.integer("shape", size, most=128) for size in shape)
        channels = _checks.integer("channels", channels, most=4096)

        def convolution(inputs: int = channels) -> nn.Module:
            return nn.Conv2d(inputs, channels, 3, padding=1)

        self.stem = convolution(self.shape[0])
        self.blocks = nn.ModuleList(
            nn.Sequential(convolution(), nn.ReLU(inplace=True), convolution())
            for _ in range(_checks.integer("blocks", blocks, 0, 256))
        )
        self.policy = nn.Linear(channels, 1)
        self.value = nn.Sequential(nn.Linear(channels, 64), nn.ReLU(), nn.Linear(64, 1), nn.Tanh())
        # An untrained network then plays uniformly.
        nn.init.zeros_(self.policy.weight)

    def forward(self, obs: Tensor) -> tuple[Tensor, Tensor]:
        """From ``(batch, *shape)`` to unmasked logits ``(batch, squares)`` and values ``(batch,)``.

        A value is the expected result for the side to act, from -1 to 1.
        """
        # With channels last, small convolutions run much faster on a CPU.
        x = obs.to(self.policy.weight.dtype, memory_format=torch.channels_last)
        x = functional.relu(self.stem(x), inplace=True)
        for block in self.blocks:
            x = functional.relu(block(x) + x, inplace=True)
        squares = x.permute(0, 2, 3, 1).flatten(1, 2)
        return self.policy(squares).squeeze(2), self.value(squares.mean(1)).squeeze(1)

    def save(self, path: StrPath) -> None:
        """Write a safetensors checkpoint, replacing any file there in one step."""
        about = {
            "version": CHECKPOINT_VERSION,
            "encoding": ENCODING_VERSION,
            "network": {
                "shape": self.shape,
                "channels": self.policy.in_features,
                "blocks": len(self.blocks),
            },
        }
        weights = {name: tensor.cpu().contiguous() for name, tensor in self.state_dict().items()}
        with replacing(path) as file:
            file.write(safetensors.torch.save(weights, {"amazons": json.dumps(about)}))

    @staticmethod
    def load(path: StrPath) -> Network:
        """Read a checkpoint onto the CPU. Nothing is unpickled."""
        try:
            with safetensors.safe_open(path, "pt") as file:
                about: dict[str, Any] = json.loads((file.metadata() or {})["amazons"])
            if about["version"] > CHECKPOINT_VERSION or about["encoding"] != ENCODING_VERSION:
                raise ValueError("a later release wrote it, so upgrade amazons")
            with torch.device("meta"):
                network = Network(**about["network"])
            network.load_state_dict(safetensors.torch.load_file(path), assign=True)
        except (
            safetensors.SafetensorError,
            KeyError,
            TypeError,
            ValueError,
            RuntimeError,
        ) as error:
            why = "it is not from amazons" if isinstance(error, KeyError) else error
            raise ValueError(f"cannot load the checkpoint {path}: {why}") from error
        return network


def masked(logits: Tensor, mask: Tensor) -> Tensor:
    """Log-probabilities of the legal actions. A finite floor keeps ``p * log(p)`` a number."""
    return logits.masked_fill(mask == 0, -1e9).log_softmax(1)


def as_device(name: str | torch.device) -> torch.device:
    try:
        device = torch.device(name)
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        reason = str(error).partition("\n")[0]
        raise ValueError(f"PyTorch cannot use the device {str(name)!r}: {reason}") from error
    return device
