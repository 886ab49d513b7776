"""From a PyTorch module to an ONNX file."""

import contextlib
import dataclasses
import io
import json
import logging
import os
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from .._support import checks
from .._support.extras import needs
from .._support.files import StrPath, replacing, writable
from .._values.board import Board, playable
from .._values.color import Color
from . import onnx
from .driving import answer_of
from .model import Model, as_model
from .modules import ModuleNetwork, copy_of, unwrapped
from .spec import ENCODING, Spec, sample_observations

# Of any output, as a share of the largest, between the file and the module.
_MOST_ERROR = 1e-3
# Sizes that no likely board has, on which to try whether a module takes any.
_OTHER_SIZES = (7, 9), (5, 3)


class _PolicyAndValue(nn.Module):
    def __init__(self, module: nn.Module) -> None:
        super().__init__()
        self.module = module

    def forward(self, obs: Tensor) -> tuple[Tensor, ...]:
        answer = self.module(obs)
        logits, *others = answer if isinstance(answer, (tuple, list)) else [answer]
        has_value = bool(others) and others[0].shape[1:] in ((), (1,))
        return (logits, others[0].flatten()) if has_value else (logits,)


def export(
    network: nn.Module | StrPath,
    path: StrPath,
    setup: Board | str | None = None,
    *,
    misere: bool | None = None,
    teams: bool | None = None,
    first: Color | str | None = None,
    territory: checks.Territory | None = None,
) -> None:
    """Write a network as ONNX, which plays without PyTorch and without its class.

    The file takes any batch, and any size of board if the module does. It is checked against the
    module before it is written. This needs the ``onnx`` extra, and PyTorch 2.9 or later.

    Args:
        network: A module as for `Neural`, or a checkpoint's path.
        path: It must end in ``.onnx``.
        setup, misere, teams, first: The game that it plays, as for `Board`. The default is the
            size and variant that it was trained for, or else the standard board.
        territory: As for `Neural`.
    """
    if not os.fspath(path).lower().endswith(".onnx"):
        raise ValueError(f"the path must end in .onnx, not {os.fspath(path)!r}")
    writable(path)
    model = as_model(network, territory)
    if not isinstance(model.backend, ModuleNetwork):
        raise checks.wrong_type("network", "a PyTorch module or a checkpoint's path", network)
    if not isinstance(setup, Board):
        misere = model.spec.misere if misere is None else misere
        teams = (model.spec.teams or None) if teams is None else teams
    start = Board(setup or model.spec.example(), misere=misere, teams=teams, first=first)
    content = as_onnx(model, playable(start))
    with replacing(path) as file:
        file.write(content)


def as_onnx(model: Model, start: Board) -> bytes:
    """The model is a module's."""
    with needs("onnx"):
        import onnxruntime  # noqa: F401
        import onnxscript  # noqa: F401
    if torch.__version__ < "2.9":
        raise ValueError("exporting needs PyTorch 2.9 or later: pip install --upgrade torch")

    territory = model.reader(start).territory
    spec = model.spec.trained_on([start], territory)
    spec = dataclasses.replace(spec, sizes=model.spec.sizes or spec.sizes)
    module = _PolicyAndValue(copy_of(unwrapped(model.backend.source))).cpu().float().eval()
    own = sample_observations(start, territory)
    examples = (
        Spec(territory, start.misere, start.teams, (size,)).example() for size in _OTHER_SIZES
    )
    others = [sample_observations(board, territory)[:3] for board in examples]
    any_size = all(_can_read(module, obs) for obs in others)
    about = onnx.FORMAT.stamped(**ENCODING.stamped(planes=len(own[0]), **spec.metadata()))
    try:
        content = _traced(module, others[0] if any_size else own, any_size, about)
        networks = ModuleNetwork(module), onnx.OnnxNetwork(content, "the exported network")
        for obs in [own, own[:1], *others * any_size]:
            answers = (answer_of(network, obs, needs_value=False) for network in networks)
            for ours, theirs in zip(*answers, strict=True):
                scale = np.abs(ours[np.isfinite(ours)]).max(initial=1)
                if not np.allclose(ours, theirs, rtol=0, atol=_MOST_ERROR * scale):
                    raise ValueError("the file's outputs would differ from the module's")
    except Exception as error:
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        name = type(module.module).__name__
        raise ValueError(f"{name} cannot be exported to ONNX: {cause}") from error
    return content


def _can_read(module: nn.Module, obs: NDArray[np.uint8]) -> bool:
    try:
        return bool(answer_of(ModuleNetwork(module), obs, False).logits.shape[1] == obs[0, 0].size)
    except (RuntimeError, TypeError, ValueError):
        return False


def _traced(module: nn.Module, obs: NDArray[np.uint8], any_size: bool, about: Any) -> bytes:
    axes = {0: "batch"} | ({2: "height", 3: "width"} if any_size else {})
    with _quietly():
        program: Any = torch.onnx.export(
            module,
            (torch.from_numpy(obs).float(),),
            input_names=["obs"],
            output_names=["logits", "value"][: len(ModuleNetwork(module)(obs))],
            dynamic_shapes=(axes,),
            dynamo=True,
            verbose=False,
        )
    model = program.model_proto
    # The exporter notes each node's source file, whose path is no business of whoever gets this.
    for node in model.graph.node:
        del node.metadata_props[:]
    model.metadata_props.add(key=onnx.KEY, value=json.dumps(about))
    return bytes(model.SerializeToString())


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    """The exporter warns of much that has nothing to do with the module."""
    level = logging.root.manager.disable
    logging.disable(logging.CRITICAL)
    try:
        with warnings.catch_warnings(), contextlib.redirect_stderr(io.StringIO()):
            warnings.simplefilter("ignore")
            yield
    finally:
        logging.disable(level)
