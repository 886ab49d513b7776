"""The module that a trainer's arguments ask for, and a true account of it."""

import contextlib
import hashlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from torch import nn

from .._models.evaluation import Evaluation
from .._models.model import as_model, model_file
from .._models.modules import as_device, device_of, evaluating, seeded, set_spec, spec_of, unwrapped
from .._models.native_module import NativeModule
from .._models.network import Network
from .._models.patterns import PatternEvaluation
from .._models.spec import PLANES
from .._models.trained import CHECKPOINTS
from .._support import checks
from .._values.board import Board

# The arguments that describe a new model, and that a given one has already settled.
SHAPE = "architecture", "channels", "blocks", "hidden"


def origin(given: Any) -> dict[str, Any] | None:
    """How ``settings.json`` names the model that a run began from."""
    if isinstance(given, (str, os.PathLike)):
        name = os.fspath(given)
        if name == "classic":
            return {"file": name}
        file = name if name in CHECKPOINTS else os.path.abspath(weights_file(name))
        return {"file": file, "sha256": digest(file)}
    if given is None or isinstance(given, nn.Module):
        return given if given is None else {"module": type(unwrapped(given)).__name__}
    return {"factory": getattr(given, "__qualname__", type(given).__name__)}


def weights_file(name: str) -> str:
    return str(own) if (own := Path(name, "model.safetensors")).is_file() else model_file(name)


def digest(name: str) -> str | None:
    path = Path(model_file(name))
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else None


def network_for(
    arguments: Mapping[str, Any], setups: list[Board], new: Mapping[str, Any]
) -> tuple[nn.Module, dict[str, Any]]:
    """The module on its device, and its real shape. `new` has the defaults for a new one."""
    given, territory = arguments["network"], arguments["territory"]
    territory = None if territory is None else checks.territory(territory)
    with seeded(arguments["seed"]):
        if given is None:
            sizes = {
                name: new[name] if arguments[name] is None else arguments[name] for name in new
            }
            module: Any = Network(setups[0].observation(sizes.pop("territory")).shape, **sizes)
        elif isinstance(given, (str, os.PathLike)):
            module = Network.load(weights_file(os.fspath(given)))
        else:
            module = given if isinstance(given, nn.Module) or not callable(given) else given()
        if not isinstance(module, nn.Module):
            raise checks.wrong_type(
                "network", "a PyTorch module, what makes one, or a path", module
            )

        inner, shape = (
            unwrapped(module),
            dict[str, Any](architecture=None, channels=None, blocks=None),
        )
        if isinstance(inner, Network):
            shape = {
                name: value for name, value in inner.blueprint()["network"].items() if name in SHAPE
            }
            territory = _planes(inner, setups[0], territory, may_widen=module is not given)
        elif territory is None:
            territory = spec_of(inner).territory
        _check_shape(arguments, shape, "network")
        if arguments["device"] is not None:
            module.to(as_device(arguments["device"]))
        territory = _usual_planes(module, setups[0]) if territory is None else territory
        for board in setups:
            _check_outputs(module, board, territory)
    set_spec(module, spec_of(module).trained_on(setups, territory))
    return module, shape | {"territory": territory}


def _planes(network: Network, board: Board, wanted: Any, may_widen: bool) -> checks.Territory:
    own, teams = PLANES.get(network.shape[0], (None, None))
    if own is None or teams != board.teams:
        counts = " or ".join(str(count) for count, kind in PLANES.items() if kind[1] == board.teams)
        raise ValueError(
            f"the network is for another variant: it takes {network.shape[0]} planes, and this "
            f"board's observations have {counts}"
        )
    if (
        wanted is not None
        and may_widen
        and (planes := len(board.observation(wanted))) > network.shape[0]
    ):
        network._widen(planes)
        return checks.territory(wanted)
    if wanted not in (None, own) and own != "lookahead":
        raise ValueError(
            f"the network reads the planes of territory={own}, not of territory={wanted!r}"
        )
    return own


def _usual_planes(module: nn.Module, board: Board) -> checks.Territory:
    """For a module of the user's: the territory planes, unless it can read only one other kind."""
    fitting = []
    for territory in True, False, "lookahead":
        with contextlib.suppress(ValueError):
            _check_outputs(module, board, checks.territory(territory))
            fitting.append(checks.territory(territory))
        if True in fitting:
            break
    return fitting[0] if len(fitting) == 1 else True


def _check_shape(arguments: Mapping[str, Any], shape: Mapping[str, Any], what: str) -> None:
    for name, real in shape.items():
        asked = arguments[name]
        if asked is not None and (tuple(asked) if isinstance(asked, list) else asked) != real:
            raise ValueError(f"{name}= is for a new {what}: the one given has {real or 'its own'}")


def _check_outputs(module: nn.Module, board: Board, territory: checks.Territory) -> None:
    obs = torch.from_numpy(board.observation(territory)).expand(2, -1, -1, -1).float()
    name, area = type(unwrapped(module)).__name__, board.width * board.height
    try:
        with evaluating(module), torch.no_grad():
            answer = module(obs.to(device_of(module)))
    except (RuntimeError, ValueError, TypeError, AssertionError, IndexError) as error:
        raise ValueError(
            f"{name} cannot read the {board.width}x{board.height} board's observations of "
            f"{(*obs.shape[1:],)}, which are those of territory={territory!r}: {error}"
        ) from error
    parts = answer if isinstance(answer, (tuple, list)) else [answer]
    shapes = [tuple(getattr(part, "shape", ())) for part in parts]
    if next(module.parameters(), None) is not None and shapes[:2] not in (
        [(2, area), (2,)],
        [(2, area), (2, 1)],
    ):
        raise ValueError(
            f"{name} must return logits (batch, {area}) and values (batch,). For a batch of 2 on "
            f"{board.width}x{board.height} it gave {', '.join(map(str, shapes))}"
        )


def evaluation_for(
    arguments: Mapping[str, Any], setups: list[Board], new: Mapping[str, Any]
) -> tuple[nn.Module, dict[str, Any]]:
    """As `network_for`, for an evaluation that the engine runs."""
    given, misere, seed = arguments["evaluation"], setups[0].misere, arguments["seed"]
    if given is None:
        usual = "counts" if arguments["hidden"] else new["architecture"]
        is_counts = (arguments["architecture"] or usual) == "counts"
        module = (
            Evaluation(arguments["hidden"] or 32, misere, seed)
            if is_counts
            else PatternEvaluation(misere, seed)
        )
    elif isinstance(given, (str, os.PathLike)):
        is_counts = as_model(given).native().architecture == "counts"
        module = (Evaluation if is_counts else PatternEvaluation).load(given, misere=misere)
    else:
        with seeded(seed):
            module = given if isinstance(given, nn.Module) or not callable(given) else given()
    if not isinstance(module, NativeModule):
        raise checks.wrong_type(
            "evaluation", "an Evaluation, a PatternEvaluation or a path", module
        )
    shape = {"architecture": module.architecture, "hidden": getattr(module, "_sizes", None)}
    _check_shape(arguments, shape, "evaluation")
    if arguments["device"] is not None:
        module.to(as_device(arguments["device"]))
    as_model(module).check(setups[0])
    return module, shape
