"""What the modules that the engine runs natively have in common."""

import json
import zlib
from typing import ClassVar

import safetensors.torch
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from .. import _core
from .._support.files import StrPath, replacing
from .model import as_model
from .samples import Samples


class Fixed(nn.Module):
    """A linear layer whose tensors are not parameters, so a user's optimiser leaves them be."""

    weight: Tensor
    bias: Tensor

    def __init__(self, weight: ArrayLike, bias: ArrayLike) -> None:
        super().__init__()
        self.register_buffer("weight", torch.tensor(weight, dtype=torch.float32))
        self.register_buffer("bias", torch.tensor(bias, dtype=torch.float32))

    def forward(self, inputs: Tensor) -> Tensor:
        return nn.functional.linear(inputs, self.weight, self.bias)


class NativeModule(nn.Module):
    """The base of `Evaluation` and `PatternEvaluation`."""

    architecture: ClassVar[str]
    # The `forward` that the core computes.
    _native_forward: ClassVar[object]
    misere: bool
    _calibration = 1.0, 0

    def _tensors(self) -> dict[str, Tensor]:
        """Those of its file."""
        raise NotImplementedError

    def learnable(self) -> list[Tensor]:
        """Its parameters, and any tensors that only `values` depends on."""
        return list(self.parameters())

    def values(self, between_turns: Samples, before_arrow: Samples) -> Tensor:
        """The values of two arrays of samples from `Actors.td_games`, end to end."""
        raise NotImplementedError

    def _value(self, lead: Tensor, contested: Tensor, mobility: Tensor) -> Tensor:
        # A square of lead counts for less, the more is still contested.
        value = lead * torch.rsqrt(0.5 + 0.25 * contested + lead * lead)
        return torch.where(mobility == 0, 1.0 if self.misere else -1.0, value)

    @property
    def _sharpness(self) -> float:
        """By how much the engine's scores are sharper than its values.

        That belongs to the weights that were calibrated. Any other loss may have taught the scores
        themselves, so changed weights are taken at their word.
        """
        sharpness, digest = self._calibration
        return sharpness if digest == self._digest() else 1.0

    def calibrate(self, sharpness: float) -> None:
        """Have the engine report tanh(sharpness * atanh(value)), until the weights change."""
        self._calibration = sharpness, self._digest()

    def _digest(self) -> int:
        weights = nn.utils.parameters_to_vector(self.parameters()).detach()
        return zlib.crc32(weights.to("cpu", torch.float32).numpy().tobytes())

    def evaluation_file(self, **more: object) -> bytes:
        if type(self).forward is not type(self)._native_forward:
            raise TypeError(
                f"the engine cannot run {type(self).__name__}, which has its own forward"
            )
        about = {
            "kind": "evaluation",
            "version": _core.EVALUATION_VERSION,
            "architecture": self.architecture,
            "features": _core.FEATURES_VERSION,
            "misere": self.misere,
            "sharpness": self._sharpness,
            **more,
        }
        tensors = {
            name: tensor.detach().to("cpu", torch.float32).contiguous()
            for name, tensor in self._tensors().items()
        }
        return safetensors.torch.save(tensors, {"amazons": json.dumps(about)})

    def save(self, path: StrPath) -> None:
        """Write a safetensors file, which plays without PyTorch. It is written in one step."""
        content = b"".join(as_model(self).contents())
        with replacing(path) as file:
            file.write(content)
