"""Things that choose moves."""

from ._protocol import RESIGN, Agent
from ._random import Random

__all__ = ["RESIGN", "Agent", "Random"]
