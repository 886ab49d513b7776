"""Trainers, and the parts that they are made of.

All but `advantages` need the ``train`` extra, and import PyTorch when they are first used.
"""

import importlib
from typing import TYPE_CHECKING, Any

from .._support.extras import needs
from ._advantages import advantages

if TYPE_CHECKING:
    from .._models.evaluation import Evaluation
    from .._models.export import export
    from .._models.graph import GraphLayer
    from .._models.network import Network
    from .._models.patterns import PatternEvaluation
    from ._actors import Actors
    from ._alphazero import alphazero, alphazero_loss
    from ._arguments import trainer
    from ._learner import Learner
    from ._muon import Muon
    from ._ppo import ppo, ppo_loss
    from ._td import td
    from ._training import Training

__all__ = [
    "Actors",
    "Evaluation",
    "GraphLayer",
    "Learner",
    "Muon",
    "Network",
    "PatternEvaluation",
    "Training",
    "advantages",
    "alphazero",
    "alphazero_loss",
    "export",
    "ppo",
    "ppo_loss",
    "td",
    "trainer",
]

_NEED_TORCH = {
    "Actors": "._actors",
    "Evaluation": ".._models.evaluation",
    "GraphLayer": ".._models.graph",
    "Learner": "._learner",
    "Muon": "._muon",
    "Network": ".._models.network",
    "PatternEvaluation": ".._models.patterns",
    "Training": "._training",
    "alphazero": "._alphazero",
    "alphazero_loss": "._alphazero",
    "export": ".._models.export",
    "ppo": "._ppo",
    "ppo_loss": "._ppo",
    "td": "._td",
    "trainer": "._arguments",
}


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _NEED_TORCH:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        with needs("train"):
            return getattr(importlib.import_module(_NEED_TORCH[name], __name__), name)
