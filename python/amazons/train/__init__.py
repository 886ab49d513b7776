"""Trainers. All but `advantages` need the ``train`` extra, and import PyTorch when first used."""

import importlib
from typing import TYPE_CHECKING, Any

from .._support.extras import needs
from ._advantages import advantages

if TYPE_CHECKING:
    from .._networks.export import export
    from .._networks.network import Network
    from .._nn.evaluation import Evaluation
    from .._nn.patterns import PatternEvaluation
    from ._alphazero import alphazero
    from ._ppo import ppo
    from ._td import td

__all__ = [
    "Evaluation",
    "Network",
    "PatternEvaluation",
    "advantages",
    "alphazero",
    "export",
    "ppo",
    "td",
]

_NEED_TORCH = {
    "Evaluation": ".._nn.evaluation",
    "Network": ".._networks.network",
    "PatternEvaluation": ".._nn.patterns",
    "alphazero": "._alphazero",
    "export": ".._networks.export",
    "ppo": "._ppo",
    "td": "._td",
}


def __getattr__(name: str) -> Any:
    if name not in _NEED_TORCH:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    with needs("train"):
        return getattr(importlib.import_module(_NEED_TORCH[name], __name__), name)
