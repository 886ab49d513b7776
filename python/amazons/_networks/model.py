"""A network of any kind, as the searches call it."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .._support import checks
from .._support.extras import needs
from .._trained import CHECKPOINTS
from .._values.board import Board
from .driving import Evaluate
from .modules import as_array, evaluator_for, is_module, unwrapped
from .onnx import OnnxNetwork


def model_file(path: str) -> str:
    """The path itself, or for a run's folder the file that plays."""
    if path in CHECKPOINTS or not os.path.isdir(path):
        return path
    files = (Path(path, name) for name in ("model.onnx", "model.safetensors"))
    if not (found := next(filter(Path.is_file, files), None)):
        raise FileNotFoundError(f"there is no model in the folder {path}")
    return str(found)


def load(path: str, device: str = "cpu") -> Any:
    """The network that a file, a run's folder or a trained one's name stands for."""
    if (path := model_file(path)).lower().endswith(".onnx"):
        return OnnxNetwork.read(path, device)
    with needs("train"):
        from .network import Network

    return Network.load(path, device)


class Model:
    """A module, an ONNX network or a function, with its name. It is not copied."""

    def __init__(
        self, network: Any, territory: checks.Territory = False, device: str = "cpu"
    ) -> None:
        self.territory, kind = checks.territory(territory), type(unwrapped(network)).__name__
        is_own = is_module(network) and kind != "Network"
        self.name: str = getattr(network, "__name__", kind if is_own else "network")
        if isinstance(network, (str, os.PathLike)):
            self.name, network = os.fspath(network), load(os.fspath(network), device)
        if not callable(network) or isinstance(network, type):
            raise checks.wrong_type("network", "a path, a module or a function", network)
        self.network = network
        self._ways: dict[object, tuple[Evaluate, checks.Territory]] = {}

    def for_board(self, board: Board) -> tuple[Evaluate, checks.Territory]:
        """The function to call, and the planes that it wants of this board."""
        if (kind := kind_of(board)) not in self._ways:
            self._ways[kind] = evaluator_for(self.network, board, self.territory)
        return self._ways[kind]

    def contents(self) -> Iterator[bytes]:
        """Its weights, if it has any to show."""
        if isinstance(self.network, OnnxNetwork):
            yield self.network.content
        elif is_module(self.network):
            from torch.nn.parameter import is_lazy

            tensors = *self.network.parameters(), *self.network.buffers()
            yield from (as_array(tensor).tobytes() for tensor in tensors if not is_lazy(tensor))


def kind_of(board: Board) -> tuple[int, int, bool, bool]:
    return board.height, board.width, board.teams, board.misere
