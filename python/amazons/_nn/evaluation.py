"""The module that the engine runs natively, and its file."""

from __future__ import annotations

import contextlib
import itertools
import json
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor, nn

from .. import _core
from .._analysis.evaluators import as_weights
from .._analysis.positions import Positions
from .._networks.network import seeded
from .._support import checks
from .._support.files import StrPath, replacing
from .._support.pickles import exported
from .._values.board import Board
from .whitening import whitening, whitening_with_arrow

_FEATURES = len(Positions.FEATURES)
_CONTESTED, _MOBILITY = map(Positions.FEATURES.index, ["contested", "our_queen_1"])
_MOST_LAYERS, _MOST_UNITS = 4, 512
_ARROW_UNITS = 32


class _Fixed(nn.Module):
    """A linear layer whose tensors are not parameters, so a user's optimiser leaves them be."""

    weight: Tensor
    bias: Tensor

    def __init__(self, weight: ArrayLike, bias: ArrayLike) -> None:
        super().__init__()
        self.register_buffer("weight", torch.tensor(weight, dtype=torch.float32))
        self.register_buffer("bias", torch.tensor(bias, dtype=torch.float32))

    def forward(self, inputs: Tensor) -> Tensor:
        return nn.functional.linear(inputs, self.weight, self.bias)


class _Lead(nn.Module):
    """Estimates a lead in squares: a linear term, plus hidden layers of rectified units."""

    input: _Fixed
    hidden: nn.ModuleList
    output: nn.Linear | _Fixed
    linear: nn.Linear | _Fixed

    def _lead(self, features: Tensor) -> Tensor:
        inputs = units = self.input(features)
        for layer in self.hidden:
            units = layer(units).relu()
        lead: Tensor = self.linear(inputs) + self.output(units)
        return lead.squeeze(-1)


class _Arrow(_Lead):
    """What the best arrow adds to a lead, once an amazon has moved. Only `td` learns it.

    While it is still zero it stays out of the file, and the engine ranks those moves without it.
    """

    def __init__(self) -> None:
        super().__init__()
        self.input = _Fixed(*whitening_with_arrow())
        inputs = len(self.input.bias)
        first = nn.Linear(inputs, _ARROW_UNITS, device="cpu").requires_grad_(False)
        self.hidden = nn.ModuleList([_Fixed(first.weight.numpy(), first.bias.numpy())])
        self.output, self.linear = (_Fixed(np.zeros((1, n)), [0]) for n in (_ARROW_UNITS, inputs))

    def learnable(self) -> list[Tensor]:
        return [*self.hidden.buffers(), *self.output.buffers(), *self.linear.buffers()]


@exported("amazons.train")
class Evaluation(_Lead):
    """A PyTorch module from `Positions.features` to values, which the engine can run natively.

    Train it with any loss and optimiser, and hand it over as ``evaluation=``. It suits every board
    size, with or without teams.

    Args:
        hidden: The units of its hidden layer, or of each of up to four. Each has at most 512.
        misere: The rule of winning that it is for.
        seed: Decides its random weights.
    """

    _calibration = 1.0, 0

    def __init__(
        self, hidden: int | Sequence[int] = 32, misere: bool = False, seed: int | None = None
    ) -> None:
        super().__init__()
        self._sizes, self.misere = layer_sizes(hidden), checks.flag("misere", misere)
        widths = [_FEATURES, *self._sizes]
        self.input = _Fixed(*whitening())
        with contextlib.nullcontext() if seed is None else seeded(checks.seed(seed)):
            self.hidden = nn.ModuleList(nn.Linear(*pair) for pair in itertools.pairwise(widths))
            self.output, self.linear = nn.Linear(widths[-1], 1), nn.Linear(_FEATURES, 1)
            self._arrow = _Arrow()

    def forward(self, features: Tensor | NDArray[np.float32]) -> Tensor:
        """From features ``(..., F)``, a tensor or an array, to values ``(...)`` from -1 to 1.

        A value is the expected result for the side to move, and is exact if the game is over.
        """
        features = torch.as_tensor(features).to(self.linear.weight)
        if features.shape[-1:] != (_FEATURES,):
            raise ValueError(f"features must be (..., {_FEATURES}), not {tuple(features.shape)}")
        return self._value(self._lead(features), features)

    @property
    def _sharpness(self) -> float:
        """By how much the engine's scores are sharper than its values.

        That belongs to the weights that were calibrated. Any other loss may have taught the scores
        themselves, so changed weights are taken at their word.
        """
        sharpness, digest = self._calibration
        return sharpness if digest == self._digest() else 1.0

    def _calibrate(self, sharpness: float) -> None:
        self._calibration = sharpness, self._digest()

    def _digest(self) -> int:
        weights = nn.utils.parameters_to_vector(self.parameters()).detach()
        return zlib.crc32(weights.to("cpu", torch.float32).numpy().tobytes())

    def _before_arrow(self, features: Tensor) -> Tensor:
        """`forward` for the side that waits for an arrow, with gradients for `_arrow` alone."""
        with torch.no_grad():
            lead = self._lead(features[..., :_FEATURES])
        return self._value(lead + self._arrow._lead(features), features)

    def _value(self, lead: Tensor, features: Tensor) -> Tensor:
        # A square of lead counts for less, the more is still contested.
        value = lead * torch.rsqrt(0.5 + 0.25 * features[..., _CONTESTED] + lead * lead)
        return torch.where(features[..., _MOBILITY] == 0, 1.0 if self.misere else -1.0, value)

    def _evaluation_file(self, **more: object) -> bytes:
        if type(self).forward is not Evaluation.forward:
            raise TypeError(
                f"the engine cannot run {type(self).__name__}, which has its own forward"
            )
        about = {
            "kind": "evaluation",
            "version": _core.EVALUATION_VERSION,
            "architecture": "counts",
            "features": _core.FEATURES_VERSION,
            "sharpness": self._sharpness,
            **more,
        }
        tensors = {
            _stored_name(name, self.misere): tensor.to("cpu", torch.float32).contiguous()
            for name, tensor in self.state_dict().items()
            if not name.startswith("_arrow.") or self._arrow.linear.weight.any()
        }
        return safetensors.torch.save(tensors, {"amazons": json.dumps(about)})

    def save(self, path: StrPath) -> None:
        """Write a safetensors file, which plays without PyTorch. It is written in one step."""
        content = as_weights(self).content
        with replacing(path) as file:
            file.write(content or b"")

    @staticmethod
    def load(path: StrPath, *, misere: bool | None = None) -> Evaluation:
        """Read a saved evaluation, or the values of ``"classic"`` for a variant."""
        weights = as_weights(path if isinstance(path, str) else Path(path))
        tensors = safetensors.torch.load(weights.content or _core.CLASSIC)
        if misere is None:
            misere = _stored_name("linear.bias", False) not in tensors
        weights.for_position(Board(misere=misere)._history)
        biases = (_stored_name(f"hidden.{depth}.bias", misere) for depth in itertools.count())
        sizes = [len(tensors[name]) for name in itertools.takewhile(tensors.__contains__, biases)]
        module = Evaluation(sizes, misere, seed=0)
        state = {
            name: tensors.get(_stored_name(name, misere), own)
            for name, own in module.state_dict().items()
        }
        if not weights.content:
            _rebase(state)
        try:
            module.load_state_dict(state)
        except RuntimeError as error:
            raise ValueError(f"cannot load the evaluation {path}: {error}") from None
        module._calibrate(weights.native.sharpness)
        return module


def _rebase(classic: dict[str, Tensor]) -> None:
    """Make the weights of ``classic``, which read raw features, read whitened ones."""
    classic["output.bias"] = torch.zeros(1)
    for layer in "hidden.0", "linear":
        raw = classic[f"{layer}.weight"][:, :_FEATURES].double()
        classic[f"{layer}.weight"] = weight = raw @ classic["input.weight"].double().inverse()
        classic[f"{layer}.bias"] = (
            classic[f"{layer}.bias"] - weight @ classic["input.bias"].double()
        )


def layer_sizes(hidden: int | Sequence[int]) -> tuple[int, ...]:
    sizes = hidden if isinstance(hidden, (list, tuple)) else [hidden]
    if not 0 < len(sizes) <= _MOST_LAYERS:
        raise ValueError(f"hidden must have from 1 to {_MOST_LAYERS} layers, not {len(sizes)}")
    return tuple(checks.integer("hidden", size, most=_MOST_UNITS) for size in sizes)


def _stored_name(name: str, misere: bool) -> str:
    inner = name[1:] if name.startswith("_arrow.") else f"between_turns.{name}"
    return f"{'misere' if misere else 'normal'}.{inner}"
