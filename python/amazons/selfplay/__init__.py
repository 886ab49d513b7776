"""AlphaZero's self-play for any network. It needs the ``selfplay`` extra."""

from ._generate import generate
from ._load import count, load

__all__ = ["count", "generate", "load"]
