"""The module of the architecture ``patterns``. It rounds as src/eval/patterns/layers.rs does."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor, nn
from torch.nn import functional

from .. import _core
from .._support import checks
from .._support.files import StrPath
from .._support.pickles import exported
from .._values.board import Board
from .model import as_model
from .modules import seeded
from .native_module import Fixed, NativeModule
from .samples import Samples
from .trained import EVALUATIONS
from .whitening import pattern_whitenings

_OF_BOARD, _OF_AMAZON, _PATTERNS, _MOBILITY, _CONTESTED = _core.PATTERN_SIZES
_WIDTH, _THIRD = 32, 16
# The bits after the point: of a weight, and of the inputs of the second and the third layer.
_WEIGHT_BITS, _SECOND_BITS, _THIRD_BITS = 12, 6, 8


def _fixed(numbers: Tensor, bits: int, whole: Callable[[Tensor], Tensor], most: int) -> Tensor:
    """As the core's integers hold them. The gradient passes as if nothing had been rounded."""
    with torch.no_grad():
        error = whole(numbers * 2**bits).clamp_(-most, most).mul_(2.0**-bits).sub_(numbers)
    return numbers + error


def _rounded(weights: Tensor, most: int = 2**31 - 1) -> Tensor:
    return _fixed(weights, _WEIGHT_BITS, torch.round, most)


def _inputs(units: Tensor, bits: int) -> Tensor:
    return _fixed(units, bits, torch.floor, 2**15 - 1)


def _layer(inputs: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    return functional.linear(inputs, _rounded(weight, 2**15 - 1), _rounded(bias))


@exported("amazons.train")
class PatternEvaluation(NativeModule):
    """An evaluation that reads the squares around each amazon, and that the engine runs natively.

    It takes `Positions` or `Positions.patterns`, and is otherwise used as `Evaluation` is. It
    is the architecture of the engine's own, and the default of `td`.

    Args:
        misere: The rule of winning that it is for.
        seed: Decides its random weights.
    """

    architecture = "patterns"

    def __init__(self, misere: bool = False, seed: int | None = None) -> None:
        super().__init__()
        self.misere = checks.flag("misere", misere)
        self.board_input, self.amazon_input = (Fixed(*one) for one in pattern_whitenings())
        with contextlib.nullcontext() if seed is None else seeded(checks.seed(seed)):
            self.amazon = nn.Linear(_OF_AMAZON, _WIDTH)
            # Row 0 stands for no amazon, and is not used.
            self.rings = nn.Parameter(torch.zeros(1 + _PATTERNS, _WIDTH))
            self.board = nn.Linear(_OF_BOARD + 2 * _WIDTH, _WIDTH)
            self.third = nn.Linear(_WIDTH, _THIRD)
            # Between turns, and before an arrow, which only `td` teaches.
            self.output = nn.Linear(_THIRD, 2)
        self.register_buffer("_knows_arrows", torch.zeros(1, 1))

    def forward(self, patterns: Any) -> Tensor:
        """From positions, or their patterns ``(..., P)``, to values ``(...)`` from -1 to 1.

        A value is the expected result for the side to move, and is exact if the game is over.
        """
        rows = torch.as_tensor(patterns.patterns() if hasattr(patterns, "patterns") else patterns)
        length = rows.shape[-1] - _OF_BOARD if rows.ndim else -1
        if length < 0 or length % (2 + 2 * _OF_AMAZON):
            raise ValueError(f"{tuple(rows.shape)} is not a shape that Positions.patterns() gives")
        flat = rows.reshape(-1, rows.shape[-1]).to(self.rings.device)
        return self._read(flat, len(flat)).reshape(rows.shape[:-1])

    _native_forward = forward

    def _read(self, rows: Tensor, whole: int) -> Tensor:
        """All but the first `whole` rows await an arrow."""
        (of_amazon, of_board), count = self._folded(), len(rows)
        counts = rows[:, :_OF_BOARD].to(self.rings.dtype)
        # With every board's first amazons together, and so on, their sum runs over whole blocks.
        pairs = torch.unflatten(rows[:, _OF_BOARD:], 1, (-1, 2 + 2 * _OF_AMAZON)).transpose(0, 1)
        amazons = pairs.reshape(-1, 1 + _OF_AMAZON)
        # Where there is no amazon, no unit is active.
        rings = torch.cat([self.rings[:1].detach() - 1e9, _rounded(self.rings[1:])])
        units = _layer(amazons[:, 1:].to(rings.dtype), *of_amazon)
        units = units.add_(rings.index_select(0, amazons[:, 0].long())).relu_()
        sides = _inputs(units.view(len(pairs), count, 2 * _WIDTH).sum(0), _SECOND_BITS)
        second = _layer(torch.cat([counts, sides], 1), *of_board)
        third = _layer(_inputs(second.relu(), _THIRD_BITS), self.third.weight, self.third.bias)
        heads = self.output(third.relu())
        lead = 2 * (second[:, 0] + torch.cat([heads[:whole, 0], heads[whole:, 1]]))
        return self._value(lead, counts[:, _CONTESTED], counts[:, _MOBILITY])

    def _folded(self) -> tuple[tuple[Tensor, Tensor], tuple[Tensor, Tensor]]:
        """The weights and biases of the first two layers, as they read raw counts."""
        own, sides = self.board.weight[:, :_OF_BOARD], self.board.weight[:, _OF_BOARD:]
        first, second, amazon = self.amazon_input, self.board_input, self.amazon.weight
        return (
            (amazon @ first.weight, self.amazon.bias + amazon @ first.bias),
            (torch.cat([own @ second.weight, sides / 2], 1), self.board.bias + own @ second.bias),
        )

    def values(self, between_turns: Samples, before_arrow: Samples) -> Tensor:
        self.get_buffer("_knows_arrows").fill_(1)
        rows = torch.from_numpy(
            _core.td_inputs(between_turns.tobytes() + before_arrow.tobytes(), None)
        )
        return self._read(rows.to(self.rings.device), len(between_turns))

    def _tensors(self) -> dict[str, Tensor]:
        tensors = dict(self.state_dict())
        for name, (weight, bias) in zip(("amazon", "board"), self._folded(), strict=True):
            tensors |= {f"folded.{name}.weight": weight, f"folded.{name}.bias": bias}
        return tensors

    @staticmethod
    def load(path: StrPath | None = None, *, misere: bool | None = None) -> PatternEvaluation:
        """Read a saved one, or without a path the engine's own for a variant."""
        path = EVALUATIONS[bool(misere)] if path is None else path
        model = as_model(path if isinstance(path, str) else Path(path))
        if (native := model.native()).architecture != PatternEvaluation.architecture:
            raise ValueError(f"{path} is no PatternEvaluation: read it with Evaluation.load")
        module = PatternEvaluation(native.is_for_misere if misere is None else misere, 0)
        model.check(Board(misere=module.misere))
        tensors = safetensors.torch.load(b"".join(model.contents()))
        try:
            module.load_state_dict({n: t for n, t in tensors.items() if not n.startswith("folded")})
        except RuntimeError as error:
            raise ValueError(f"cannot load the evaluation {path}: {error}") from None
        module.calibrate(native.sharpness)
        return module
