"""`Model`, the one type of a learned model, and `as_model`, which makes it from any argument."""

from __future__ import annotations

import copy
import dataclasses
import os
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from .. import _core
from .._support import checks
from .._support.checks import Territory
from .._support.extras import needs
from .._support.files import StrPath
from .._values.board import Board
from .backends import Backend, FunctionNetwork, NativeWeights, Policy, PolicyNetwork
from .checkpoints import checked_metadata
from .driving import Evaluate, answer_of
from .modules import LoadedNetwork, ModuleNetwork, as_device, is_module, unwrapped
from .onnx import OnnxNetwork
from .spec import TERRITORIES, Spec, sample_observations
from .trained import CHECKPOINTS

# Ten times the largest that `train.Evaluation` writes.
_LARGEST_EVALUATION = 32 << 20
# About how many of the engine's own nodes cost as much as one evaluation by a network.
_NODES_PER_EVALUATION = 150


class Reader(NamedTuple):
    """A network as it is called for one kind of board, and the planes that it wants."""

    evaluate: Evaluate
    territory: Territory


@dataclasses.dataclass(eq=False)
class Model:
    """An evaluation that the core runs natively, or a network on the observation planes.

    `name` is ``None`` for the default evaluation. `territory` is what the caller has named.
    """

    name: str | None
    backend: NativeWeights | Backend
    territory: Territory | None = None
    _readers: dict[object, Reader] = dataclasses.field(default_factory=dict, repr=False)

    @property
    def is_network(self) -> bool:
        return not isinstance(self.backend, NativeWeights)

    @property
    def spec(self) -> Spec:
        return Spec() if isinstance(self.backend, NativeWeights) else self.backend.spec

    @property
    def concurrency(self) -> int:
        """The searches that are worth running at a time. A network has threads of its own."""
        return 1 if self.is_network else _core.CORES

    def nodes_costing(self, nodes: int) -> int:
        """Its nodes that take about as long as so many of the default evaluation's."""
        return nodes // _NODES_PER_EVALUATION if self.is_network else nodes

    def contents(self) -> Iterator[bytes]:
        """Its weights, to tell it from another of the same name."""
        return self.backend.contents()

    def check(self, board: Board) -> None:
        """Raises if it cannot play this board, and warns once of a size that it has not learned."""
        if self.is_network:
            self.reader(board)
        else:
            self.native().check(board._history)

    def placed(self, threads: int | None, device: str | None = None) -> Model:
        """The same model, on at most so many threads, and on a device if it can choose one."""
        backend = self.backend
        if isinstance(backend, ModuleNetwork):
            module = backend.source.to(as_device(device)) if device else backend.source
            backend = ModuleNetwork(module, threads, backend.bfloat16)
        elif isinstance(backend, OnnxNetwork):
            backend = copy.copy(backend.on(device))
            backend.threads = threads
        return Model(self.name, backend, self.territory)

    def native(self) -> _core.Evaluator:
        if not isinstance(self.backend, NativeWeights):
            raise ValueError(f"{self.name} is a network, and only an evaluation can be used here")
        try:
            return self.backend.evaluator
        except ValueError as error:
            raise ValueError(f"cannot use the evaluation {self.name}: {error}") from None

    def reader(self, board: Board) -> Reader:
        if isinstance(self.backend, NativeWeights):
            raise ValueError(f"{self.name} is an evaluation, and only a network can be used here")
        spec, name = self.backend.spec, "the network" if self.name == "network" else str(self.name)
        if (
            key := (board.height, board.width, board.teams, board.misere, spec)
        ) not in self._readers:
            spec.check_variant(board, name)
            if getattr(self.backend, "only_size", None) not in (None, key[:2]):
                raise ValueError(f"{name} is for another size than {board.width}x{board.height}")
            self._readers[key] = Reader(self.backend, self._planes(self.backend, board))
            if warning := spec.size_warning(board, name):
                warnings.warn(warning, stacklevel=2)
        return self._readers[key]

    def _planes(self, network: Backend, board: Board) -> Territory:
        """Those that it was trained on, or else those named, or else the only ones that fit."""
        known = self.territory if network.spec.territory is None else network.spec.territory
        if isinstance(network, FunctionNetwork):
            return known or False
        outputs, errors = {}, []
        for territory in TERRITORIES if known is None else [known]:
            obs = sample_observations(board, territory)
            try:
                outputs[territory] = np.column_stack(answer_of(network, obs, needs_value=False))
            except RuntimeError as error:
                errors.append(f"with observations of {obs.shape[1:]} it raised {error.__cause__!r}")
        if not outputs:
            raise ValueError(f"{self.name} cannot read this board: {'; '.join(errors)}")
        (first, usual), *others = outputs.items()
        if not all(one.shape == usual.shape and np.allclose(one, usual) for _, one in others):
            kinds = " and ".join(map(repr, outputs))
            raise ValueError(
                f"{self.name} answers differently for territory={kinds}, and does not say which it "
                "was trained on: name them with territory=, as in Neural(module, territory=...)"
            )
        return first


class HasModel:
    """The base of the agents that play by a model."""

    model: Model


ModelLike = StrPath | Callable[..., Any] | Policy | HasModel | Model | None


def as_model(given: Any, territory: Any = None, device: Any = None) -> Model:
    """From a name, a file, a run's folder, a module, a function, a `Policy` or an agent.

    A network is not copied, and an evaluation is. With a `device`, a module is moved there.
    """
    territory = None if territory is None else checks.territory(territory)
    if isinstance(given, HasModel):
        given = given.model
    if isinstance(given, Model):
        is_same = device is None and territory in (None, given.territory)
        if is_same or isinstance(given.backend, NativeWeights):
            return given
        planes = given.territory if territory is None else territory
        return dataclasses.replace(as_model(given.backend.source, planes, device), name=given.name)
    if given is None or (isinstance(given, str) and given == "classic"):
        return Model(given, NativeWeights(given))
    if isinstance(given, (str, os.PathLike)):
        return _from_file(os.fspath(given), territory, device)
    if isinstance(given, type) or not (callable(given) or hasattr(given, "act")):
        kinds = '"classic", a path, a module, a function or an agent'
        raise checks.wrong_type("a network or an evaluation", kinds, given)
    if hasattr(given, "evaluation_file"):
        return _checked(Model("module", NativeWeights(given.evaluation_file())))
    if isinstance(given, OnnxNetwork):
        return Model("network", given.on(device), territory)
    name = getattr(given, "__name__", type(unwrapped(given)).__name__)
    if is_module(given) and not (hasattr(given, "act") and _lacks_forward(given)):
        backend = ModuleNetwork(given if device is None else given.to(as_device(device)))
        return Model("network" if name == "Network" else name, backend, territory)
    if hasattr(given, "act"):
        return Model(name, PolicyNetwork(given), territory)
    return Model(getattr(given, "__name__", "network"), FunctionNetwork(given), territory)


def model_file(path: str) -> str:
    """The file that a path, a run's folder or a trained network's name stands for."""
    if path in CHECKPOINTS or not os.path.isdir(path):
        return str(CHECKPOINTS.get(path, path))
    files = (Path(path, name) for name in ("model.onnx", "model.safetensors"))
    if not (found := next(filter(Path.is_file, files), None)):
        raise FileNotFoundError(f"there is no model in the folder {path}")
    return str(found)


def _from_file(name: str, territory: Territory | None, device: Any) -> Model:
    if not os.path.isfile(path := model_file(name)):
        known = ", ".join(["classic", *CHECKPOINTS])
        raise FileNotFoundError(f"there is no model {name!r}: give a file, or one of {known}")
    if path.lower().endswith(".onnx"):
        return Model(name, OnnxNetwork.read(path, str(device or "cpu")), territory)
    content = Path(path).read_bytes() if os.path.getsize(path) <= _LARGEST_EVALUATION else b""
    if _core.is_evaluation(content):
        return _checked(Model(path, NativeWeights(content)))
    checked_metadata(path)
    with needs("train"):
        from .network import Network

    return Model(name, LoadedNetwork(Network.load(path, device or "cpu")), territory)


def _checked(model: Model) -> Model:
    model.native()
    return model


def _lacks_forward(module: Any) -> bool:
    return getattr(module.forward, "__name__", "") == "_forward_unimplemented"
