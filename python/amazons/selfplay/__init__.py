"""AlphaZero's self-play for any network. It needs the ``selfplay`` extra."""

from ._generate import generate
from ._load import count, load
from ._replay import Replay

__all__ = ["Replay", "count", "generate", "load"]
