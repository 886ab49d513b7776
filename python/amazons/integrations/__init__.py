"""Adapters for training libraries. Each needs the extra of its name, and loads when first used."""

import importlib
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from . import pettingzoo, ray, sb3, torchrl

__all__ = ["pettingzoo", "ray", "sb3", "torchrl"]


def __getattr__(name: str) -> ModuleType:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return importlib.import_module(f".{name}", __name__)
