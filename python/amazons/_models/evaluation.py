"""The module of the architecture ``counts``."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from .. import _core
from .._support import checks
from .._support.files import StrPath
from .._support.pickles import exported
from .._values.board import Board
from .model import as_model
from .modules import seeded
from .native_module import Fixed, NativeModule
from .samples import Samples
from .whitening import whitening, whitening_with_arrow

_FEATURES = len(_core.FEATURES)
_CONTESTED, _MOBILITY = map(_core.FEATURES.index, ["contested", "our_queen_1"])
_MOST_LAYERS, _MOST_UNITS = 4, 512
_ARROW_UNITS = 32


class _Lead(nn.Module):
    """Estimates a lead in squares: a linear term, plus hidden layers of rectified units."""

    input: Fixed
    hidden: nn.ModuleList
    output: nn.Linear | Fixed
    linear: nn.Linear | Fixed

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
        self.input = Fixed(*whitening_with_arrow())
        inputs = len(self.input.bias)
        first = nn.Linear(inputs, _ARROW_UNITS, device="cpu").requires_grad_(False)
        self.hidden = nn.ModuleList([Fixed(first.weight.numpy(), first.bias.numpy())])
        self.output, self.linear = (Fixed(np.zeros((1, n)), [0]) for n in (_ARROW_UNITS, inputs))

    def learnable(self) -> list[Tensor]:
        return [*self.hidden.buffers(), *self.output.buffers(), *self.linear.buffers()]


@exported("amazons.train")
class Evaluation(_Lead, NativeModule):
    """A PyTorch module from `Positions.features` to values, which the engine can run natively.

    Train it with any loss and optimiser, and hand it over as ``evaluation=``. It suits every board
    size, with or without teams.

    Args:
        hidden: The units of its hidden layer, or of each of up to four. Each has at most 512.
        misere: The rule of winning that it is for.
        seed: Decides its random weights.
    """

    architecture = "counts"

    def __init__(
        self, hidden: int | Sequence[int] = 32, misere: bool = False, seed: int | None = None
    ) -> None:
        super().__init__()
        self._sizes, self.misere = layer_sizes(hidden), checks.flag("misere", misere)
        widths = [_FEATURES, *self._sizes]
        self.input = Fixed(*whitening())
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
        return self._of(self._lead(features), features)

    _native_forward = forward

    def _of(self, lead: Tensor, features: Tensor) -> Tensor:
        return self._value(lead, features[..., _CONTESTED], features[..., _MOBILITY])

    def _before_arrow(self, features: Tensor) -> Tensor:
        """`forward` for the side that waits for an arrow, with gradients for `_arrow` alone."""
        with torch.no_grad():
            lead = self._lead(features[..., :_FEATURES])
        return self._of(lead + self._arrow._lead(features), features)

    def learnable(self) -> list[Tensor]:
        return [*self.parameters(), *self._arrow.learnable()]

    def values(self, between_turns: Samples, before_arrow: Samples) -> Tensor:
        between = _core.td_inputs(between_turns.tobytes(), _FEATURES)
        waiting = _core.td_inputs(before_arrow.tobytes(), _FEATURES + _core.ARROW_FEATURES)
        features = torch.from_numpy(waiting).to(self.linear.weight)
        return torch.cat([self(between), self._before_arrow(features)])

    def _tensors(self) -> dict[str, Tensor]:
        return {
            _stored_name(name, self.misere): tensor
            for name, tensor in self.state_dict().items()
            if not name.startswith("_arrow.") or self._arrow.linear.weight.any()
        }

    @staticmethod
    def load(path: StrPath, *, misere: bool | None = None) -> Evaluation:
        """Read a saved evaluation, or the values of ``"classic"`` for a variant."""
        model = as_model(path if isinstance(path, str) else Path(path))
        if (native := model.native()).architecture != Evaluation.architecture:
            raise ValueError(f"{path} is a PatternEvaluation: read it with PatternEvaluation.load")
        tensors = safetensors.torch.load((content := b"".join(model.contents())) or _core.CLASSIC)
        if misere is None:
            misere = _stored_name("linear.bias", False) not in tensors
        model.check(Board(misere=misere))
        biases = (_stored_name(f"hidden.{depth}.bias", misere) for depth in itertools.count())
        sizes = [len(tensors[name]) for name in itertools.takewhile(tensors.__contains__, biases)]
        module = Evaluation(sizes, misere, seed=0)
        state = {
            name: tensors.get(_stored_name(name, misere), own)
            for name, own in module.state_dict().items()
        }
        if not content:
            _rebase(state)
        try:
            module.load_state_dict(state)
        except RuntimeError as error:
            raise ValueError(f"cannot load the evaluation {path}: {error}") from None
        module.calibrate(native.sharpness)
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
