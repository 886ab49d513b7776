"""AlphaZero's self-play for any network. It needs the ``selfplay`` extra."""

from ._generate import generate
from ._load import load

__all__ = ["generate", "load"]
