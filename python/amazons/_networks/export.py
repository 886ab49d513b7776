"""From a PyTorch module to an ONNX file."""

import contextlib
import copy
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

from .. import _core
from .._support import checks
from .._support.checks import Territory
from .._support.extras import needs
from .._support.files import StrPath, replacing, writable
from .._values.board import Board, playable
from .._values.color import Color
from . import onnx
from .driving import answer_of
from .model import load
from .modules import ModuleEvaluator, evaluator_for, unwrapped
from .network import Network

# Of any output, as a share of the largest, between the file and the module.
_MOST_ERROR = 1e-3
# Sizes that no likely board has, on which to try whether a module takes any.
_OTHER_SIZES = (7, 9), (5, 3)


class _TwoOutputs(nn.Module):
    def __init__(self, module: nn.Module) -> None:
        super().__init__()
        self.module = module

    def forward(self, obs: Tensor) -> tuple[Tensor, Tensor]:
        logits, value, *_ = self.module(obs)
        return logits, value.flatten()


def export(
    network: nn.Module | StrPath,
    path: StrPath,
    setup: Board | str | None = None,
    *,
    misere: bool | None = None,
    teams: bool | None = None,
    first: Color | str | None = None,
) -> None:
    """Write a network as ONNX, which plays without PyTorch and without its class.

    The file takes any batch, and any size of board if the module does. It is checked against the
    module before it is written. This needs the ``onnx`` extra, and PyTorch 2.9 or later.

    Args:
        network: A module as for `Neural`, or a checkpoint's path.
        path: It must end in ``.onnx``.
        setup, misere, teams, first: The game that it plays, as for `Board`. The default is a
            `Network`'s own size and variant, and for another module the standard board.
    """
    if not os.fspath(path).lower().endswith(".onnx"):
        raise ValueError(f"the path must end in .onnx, not {os.fspath(path)!r}")
    writable(path)
    module = unwrapped(
        load(os.fspath(network)) if isinstance(network, (str, os.PathLike)) else network
    )
    if not isinstance(module, nn.Module):
        raise checks.wrong_type("network", "a PyTorch module or a checkpoint's path", network)
    if setup is None:
        setup = module._example() if isinstance(module, Network) else "standard"
    start = playable(Board(setup, misere=misere, teams=teams, first=first))
    content = as_onnx(module, start, evaluator_for(module, start, True)[1])
    with replacing(path) as file:
        file.write(content)


def as_onnx(module: nn.Module, start: Board, territory: Territory) -> bytes:
    with needs("onnx"):
        import onnxruntime  # noqa: F401
        import onnxscript  # noqa: F401
    if torch.__version__ < "2.9":
        raise ValueError("exporting needs PyTorch 2.9 or later: pip install --upgrade torch")

    name, module = type(module).__name__, _TwoOutputs(copy.deepcopy(module)).cpu().float().eval()
    own = _observations(start, territory)
    others = [np.resize(own, (3, len(own[0]), *size)) for size in _OTHER_SIZES]
    any_size = all(_can_read(module, obs) for obs in others)
    about: dict[str, Any] = {
        "version": onnx.VERSION,
        "encoding": _core.ENCODING_VERSION,
        "planes": len(own[0]),
    }
    about |= {"territory": territory, "misere": start.misere, "teams": start.teams}
    try:
        content = _traced(module, others[0] if any_size else own, any_size, about)
        exported = onnx.OnnxNetwork(content, "the exported network")
        for obs in [own, own[:1], *others * any_size]:
            pairs = zip(
                answer_of(ModuleEvaluator(module), obs), answer_of(exported, obs), strict=True
            )
            for ours, theirs in pairs:
                scale = np.abs(ours[np.isfinite(ours)]).max(initial=1)
                if not np.allclose(ours, theirs, rtol=0, atol=_MOST_ERROR * scale):
                    raise ValueError("the file's outputs would differ from the module's")
    except Exception as error:
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        raise ValueError(f"{name} cannot be exported to ONNX: {cause}") from error
    return content


def _observations(start: Board, territory: Territory) -> NDArray[np.uint8]:
    """Of the start and of some random turns from it."""
    history, rng, found = start._history, _core.Rng(0, 0), []
    for _ in range(5):
        found.append(history.observation(territory))
        if move := _core.Player.random().choose(history, rng):
            history = history.after(move)
    return np.stack(found)


def _can_read(module: nn.Module, obs: NDArray[np.uint8]) -> bool:
    try:
        return bool(answer_of(ModuleEvaluator(module), obs)[0].shape[1] == obs[0, 0].size)
    except (RuntimeError, TypeError, ValueError):
        return False


def _traced(module: nn.Module, obs: NDArray[np.uint8], any_size: bool, about: Any) -> bytes:
    axes = {0: "batch"} | ({2: "height", 3: "width"} if any_size else {})
    with _quietly():
        program: Any = torch.onnx.export(
            module,
            (torch.from_numpy(obs).float(),),
            input_names=["obs"],
            output_names=["logits", "value"],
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
